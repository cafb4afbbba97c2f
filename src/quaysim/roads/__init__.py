"""Points, graphs, routing and the road models."""
