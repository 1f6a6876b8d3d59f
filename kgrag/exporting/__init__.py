"""Writes a graph out for other programs."""
