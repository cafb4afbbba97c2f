"""Parcels, and the vehicles that pick them up and deliver them."""
