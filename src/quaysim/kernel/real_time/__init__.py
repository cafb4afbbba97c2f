"""Runs that keep to the wall clock."""
