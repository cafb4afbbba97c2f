"""Durations, dates, time zones and windows, and how they become the clock's microseconds."""
