"""Solvers, which plan the routes of a fleet, and the dispatcher that runs them."""
