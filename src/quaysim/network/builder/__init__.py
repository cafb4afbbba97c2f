"""From the flows that a user writes to a running engine."""
