"""The live view of a model in a browser, and its server."""
