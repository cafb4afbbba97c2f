"""The links at which items come into being."""
