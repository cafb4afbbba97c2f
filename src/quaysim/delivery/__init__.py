"""Pickup and delivery."""
