"""Values that follow the calendar."""
