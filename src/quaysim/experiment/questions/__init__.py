"""Questions that are answered by experiment: what limits, how much fits, and whether the model is true."""
