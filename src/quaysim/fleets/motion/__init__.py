"""How fleets move their vehicles on each kind of road. Compiled."""
