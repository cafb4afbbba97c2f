"""What a model says about itself for drawing: its diagram and its live state."""
