"""Queue networks."""
