"""What the runs of an experiment show."""
