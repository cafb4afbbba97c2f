"""The compiled meters, which record a run as it goes."""
