"""Finding routes."""
