"""The compiled heart of a run: the calendar, and what goes on it."""
