"""Users' own SPARQL queries: checked, run and written out."""
