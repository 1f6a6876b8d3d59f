"""The knowledge engineer's loop: start a curation, get suggestions, check it and preview it."""
