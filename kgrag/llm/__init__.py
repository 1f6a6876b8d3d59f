"""Language models: back ends, prompts, and the check of their replies against the graph."""
