"""The simulator, scenarios and results: where the parts are put together."""
