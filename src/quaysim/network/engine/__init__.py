"""The compiled cores of the nodes. Users' code never sees them; docs/architecture.md explains how they work."""
