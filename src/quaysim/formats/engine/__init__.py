"""The parts of the readers and writers that are compiled."""
