"""The web server, and what keeps other users away from it."""
