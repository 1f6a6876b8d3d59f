"""Text as words, and names as keys."""
