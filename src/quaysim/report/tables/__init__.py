"""The table of a run's figures, as text and as HTML."""
