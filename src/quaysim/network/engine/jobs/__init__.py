"""The cores whose work on an item holds claims, and so may have to pause."""
