"""Meters that record a run, and the figures that they give as plain data."""
