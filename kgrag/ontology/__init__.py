"""The RDF vocabulary, and the curation that ships with it."""
