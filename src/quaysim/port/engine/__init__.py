"""The compiled halves of the parts of a port."""
