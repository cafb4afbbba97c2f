"""What can be told about a network from outside its engine."""
