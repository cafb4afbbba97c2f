"""Generators that say what one thing does, over timers and claims; and decisions."""
