"""Fitting distributions to observations."""
