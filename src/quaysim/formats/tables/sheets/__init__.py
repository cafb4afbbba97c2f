"""From a file to its cells, under their column names."""
