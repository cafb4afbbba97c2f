"""The loop that runs processes. Compiled."""
