"""The compiled cores of fleets and of traffic control."""
