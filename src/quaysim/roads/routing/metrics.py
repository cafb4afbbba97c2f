"""What a route can be the best by."""

import math

MEASURES = ("length", "time", "free_flow")
WAYS_TO_ROUTE = (*MEASURES, "direct")

# What is minimised, the speed that is never exceeded, and the speed on edges that have none of their own.
Metric = tuple[str, float, float]
BY_LENGTH: Metric = ("length", math.inf, math.inf)
