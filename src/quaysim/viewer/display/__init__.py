"""What the page shows, packed as plain data."""
