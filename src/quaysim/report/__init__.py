"""Results laid out for people, made from plain data."""
