"""What a fleet's vehicles run on."""

import math
from dataclasses import KW_ONLY, dataclass

from quaysim.fleets.engine.chargers import MICROS_IN_AN_HOUR
from quaysim.fleets.engine.energy import Consumption
from quaysim.kernel.checks import check_kind, is_number
from quaysim.kernel.errors import ModelError, located
from quaysim.roads.graphs.roadway import positive


@dataclass(frozen=True)
class Battery:
    """The battery of each vehicle of a fleet, with its usable `kwh`. It starts full.

    A vehicle uses `per_km` kWh a kilometre, or `per_km_loaded` with a load, and draws `idle_kw` whenever it stands on
    duty. Below the share `charge_below` it takes no new job until it has charged to `charge_to`.

    With `top_up_below`, a vehicle that has less than that share and finds no next job charges too. It stays free for
    jobs, and gives its charger up to one that must charge.
    """

    kwh: float
    _: KW_ONLY
    per_km: float
    per_km_loaded: float | None = None
    idle_kw: float = 0
    charge_below: float = 0.25
    charge_to: float = 1
    top_up_below: float | None = None

    def __post_init__(self) -> None:
        with located("Battery"):
            positive("kwh", self.kwh)
            _check_rates(self, "idle_kw")
            for name in ("charge_below", "charge_to", *["top_up_below"] * (self.top_up_below is not None)):
                share = getattr(self, name)
                if not (is_number(share) and 0 <= share <= 1):
                    raise ModelError(f"{name} is a share from 0 to 1, such as 0.25 for 25%, not {share!r:.200}.")
            if self.charge_to < self.charge_below + 0.001:
                raise ModelError(f"charge_to must be above charge_below, which is {self.charge_below}.")
            if self.top_up_below is not None and not self.charge_below < self.top_up_below < self.charge_to:
                raise ModelError(f"top_up_below must lie between {self.charge_below} and {self.charge_to}.")

    def _consumption(self, km_per_unit: float) -> Consumption:
        consumption = _consumption(self, self.idle_kw, km_per_unit)
        marks = self.kwh, self.charge_below, self.top_up_below or 0, self.charge_to
        consumption.set_battery(*map(float, marks))
        return consumption


@dataclass(frozen=True, kw_only=True)
class Fuel:
    """What each vehicle of a fleet burns, in `unit`. Tanks never run dry.

    That is `per_km` a kilometre, or `per_km_loaded` with a load, and `idle_per_hour` whenever it stands on duty.
    """

    per_km: float
    per_km_loaded: float | None = None
    idle_per_hour: float = 0
    unit: str = "l"

    def __post_init__(self) -> None:
        with located("Fuel"):
            _check_rates(self, "idle_per_hour")
            check_kind("unit", self.unit, str, "a text such as 'l' or 'kg'")

    def _consumption(self, km_per_unit: float) -> Consumption:
        return _consumption(self, self.idle_per_hour, km_per_unit)


def _check_rates(source: Battery | Fuel, idle: str) -> None:
    if source.per_km_loaded is None:
        object.__setattr__(source, "per_km_loaded", source.per_km)
    for name in ("per_km", "per_km_loaded", idle):
        rate = getattr(source, name)
        if not (is_number(rate) and 0 <= rate < math.inf):
            raise ModelError(f"{name} must be a finite number of at least zero, not {rate!r:.200}.")


def _consumption(source: Battery | Fuel, per_hour: float, km_per_unit: float) -> Consumption:
    empty, loaded = float(source.per_km), float(source.per_km_loaded or 0)
    return Consumption(empty * km_per_unit, loaded * km_per_unit, float(per_hour) / MICROS_IN_AN_HOUR)
