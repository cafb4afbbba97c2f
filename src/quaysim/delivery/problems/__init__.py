"""Pickup-and-delivery problems as plain data, and what plays them in a simulator."""
