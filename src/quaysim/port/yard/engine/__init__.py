"""The cores of a yard. Compiled."""
