"""Joins the stages to answer inputs from an open graph."""
