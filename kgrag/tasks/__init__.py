"""The three tasks, answered from the graph alone."""
