"""The commands of `quaysim`, which `app.py` lists."""
