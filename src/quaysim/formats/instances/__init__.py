"""Published pickup-and-delivery instances."""
