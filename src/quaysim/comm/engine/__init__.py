"""The compiled core of messaging."""
