"""What every node is made of, whether it is built in or written by a user."""
