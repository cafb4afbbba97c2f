"""What work waits for. It knows no link, item or vehicle."""
