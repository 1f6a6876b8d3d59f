"""The paper's context: linked, neighbouring and similar nodes, put into words."""
