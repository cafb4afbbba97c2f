"""A model's diagram."""
