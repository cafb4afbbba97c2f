"""From a simulator's models to its result and its site plan."""
