"""What a model consists of: the user's code, the values that it refers to, and the files that it reads."""
