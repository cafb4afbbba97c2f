"""Graphs of roads, and the ways to make them."""
