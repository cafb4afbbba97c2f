"""Fleets: the one place where networks and roads meet."""
