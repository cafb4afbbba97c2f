"""What nodes are given: when items come, what they need, and what carries them."""
