"""Devices and messages."""
