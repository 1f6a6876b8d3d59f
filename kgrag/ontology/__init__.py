"""The RDF vocabulary, and the curation that is written in it."""
