"""The checks that tell when a run's figures may mislead."""
