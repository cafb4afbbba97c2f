"""How a fleet's vehicles look on the map."""

from quaysim.fleets.vehicles import FleetVehicle
from quaysim.scene.live import Look, Shape

# The shape for each state, and whether it is filled.
_LOOKS: dict[str, tuple[Shape, bool]] = {
    "driving empty": ("arrow", False),
    "driving loaded": ("arrow", True),
    "loading": ("circle", False),
    "unloading": ("circle", True),
    "waiting": ("square", False),
    "blocked": ("square", True),
    "held up": ("square", True),
    "parking": ("arrow", False),
    "driving to charge": ("arrow", False),
    "waiting to charge": ("house", False),
    "charging": ("house", True),
    "idle": ("diamond", False),
    "off duty": ("cross", False),
    "down": ("cross", True),
}


def look_of(vehicle: FleetVehicle) -> Look:
    shape, is_filled = _LOOKS[vehicle.state]
    return Look(vehicle.roads.marker_id(vehicle), shape, vehicle.state, is_filled)
