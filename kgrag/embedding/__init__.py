"""RDF2Vec: weighted walks, and the vectors learnt from them."""
