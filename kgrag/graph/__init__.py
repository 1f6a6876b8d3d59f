"""From listings to counted nodes and edges, and from those to RDF."""
