"""The nodes as users see them. Each builds its compiled cores when the simulator starts."""
