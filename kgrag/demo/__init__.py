"""A synthetic shop, and the paper's three examples."""
