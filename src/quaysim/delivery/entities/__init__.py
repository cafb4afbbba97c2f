"""Parcels, what holds them, and what the model keeps about each."""
