"""Numbers, findings and other sentences."""
