"""The graph folder: immutable versions, and the files inside them."""
