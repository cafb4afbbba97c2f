"""What vehicles use, of charge or of fuel."""

import math
from typing import Final, final

# In kWh. A battery that is short by no more than this is taken to have enough.
ROUNDING: Final = 1e-9


@final
class Consumption:
    """The same for all vehicles of a fleet. Rates are per unit of the roads' distance, and per microsecond."""

    def __init__(self, empty: float, loaded: float, standing: float) -> None:
        self.empty: Final = empty
        self.loaded: Final = loaded
        self.standing: Final = standing
        # For a battery, in kWh. Fuel never runs out.
        self.capacity = 0.0
        self.least = -math.inf
        self.charge_below = -math.inf
        self.top_up_below = -math.inf
        self.charge_to = 0.0

    def set_battery(self, capacity: float, charge_below: float, top_up_below: float, charge_to: float) -> None:
        """The marks are shares of the capacity."""
        self.capacity, self.least, self.charge_to = capacity, -ROUNDING, charge_to * capacity
        self.charge_below, self.top_up_below = charge_below * capacity - ROUNDING, top_up_below * capacity - ROUNDING
