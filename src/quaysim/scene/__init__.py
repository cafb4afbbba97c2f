"""What a model says about itself for drawing: its diagram, its live state and its site plan."""
