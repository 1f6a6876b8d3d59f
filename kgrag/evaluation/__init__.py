"""Measures the answers on held-out listings."""
