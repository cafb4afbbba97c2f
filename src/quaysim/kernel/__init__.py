"""The clock, the models that share it, and randomness."""
