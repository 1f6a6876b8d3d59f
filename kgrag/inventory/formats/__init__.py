"""Formats of file, each read as rows. Those that people upload can also be written back."""
