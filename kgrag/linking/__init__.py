"""From text to its category, and to the nodes that it mentions."""
