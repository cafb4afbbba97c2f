"""The parts of the road models that are compiled."""
