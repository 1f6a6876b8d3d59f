"""From users' files to listings."""
