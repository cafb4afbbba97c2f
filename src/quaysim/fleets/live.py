"""How a fleet's vehicles look on the map, and what is said of them."""

from collections.abc import Iterator

from quaysim.fleets.engine.jobs import FleetJob
from quaysim.fleets.engine.timesheet import WAITING_TO_LOAD
from quaysim.fleets.motion.controller import MotionController
from quaysim.fleets.vehicles import DrivingItem, FleetVehicle
from quaysim.resources.engine.claims import WAITING
from quaysim.scene.live import Details, Look, Shape

# The shape for each state, and whether it is filled.
_LOOKS: dict[str, tuple[Shape, bool]] = {
    "driving empty": ("arrow", False),
    "driving loaded": ("arrow", True),
    "loading": ("circle", False),
    "unloading": ("circle", True),
    "waiting": ("square", False),
    "blocked": ("square", True),
    "held up": ("diamond", True),
    "parking": ("arrow", False),
    "driving to charge": ("arrow", False),
    "waiting to charge": ("house", False),
    "charging": ("house", True),
    "idle": ("diamond", False),
    "off duty": ("cross", False),
    "down": ("cross", True),
}
# Who is in the way of one that is held up is for the road model to say.
_WAITS_FOR = {"blocked": "room for its item", "waiting to charge": "a charger", "idle": "a job", "down": "repair"}


def look_of(vehicle: FleetVehicle) -> Look:
    core, state = vehicle._core, vehicle.state
    since = core.context.controller.held_up_since(core) if state == "held up" else core.account.since
    waits_for = _WAITS_FOR.get(state, "")
    if state == "waiting" and core.job is not None:
        waits_for = f"{_lacking(core.job)} to be {'loaded' if core.account.state == WAITING_TO_LOAD else 'unloaded'}"
    facts: dict[str, object] = {} if core.job is None else {"item": core.job.item}
    if core.goal is not None:
        facts["bound for"] = core.goal.position
    if (charge := vehicle.charge) is not None:
        facts["battery"] = f"{charge:.0%}"
    job = "" if core.job is None else core.job.client.label
    # An idle battery's accounts are also brought up to date in between, so that `since` may be later than the state.
    is_known = state != "idle" or charge is None
    details = Details(state, job, waits_for, core.context.calendar.scale.number(since) if is_known else None, facts)
    shape, is_filled = _LOOKS[state]
    return Look(vehicle.roads.marker_id(vehicle), shape, state, is_filled, details=details)


def _lacking(job: FleetJob) -> str:
    """The resources that its handling waits for."""
    claim = job.handling_claim() if job.operation is None else job.operation.waiting
    need, awaited = None if claim is None else claim.first, []
    while need is not None:
        awaited += [need] * (need.state == WAITING)
        need = need.sibling
    lacking = [need for need in awaited if not need.resource.fits(need)] if len(awaited) > 1 else []
    return "".join(f"{need.resource.label}, " for need in lacking or awaited).strip() or "its turn"


def looks_of_items(controller: MotionController) -> Iterator[Look]:
    """Of the items that drive."""
    for driver in controller.drivers:
        if driver is not None and driver.body is not None and isinstance(driver.entity, DrivingItem):
            since = controller.held_up_since(driver)
            state = "held up" if since >= 0 else "blocked" if driver.goal is None else "driving"
            moment = controller.calendar.scale.number(since) if since >= 0 else None
            details = Details(state, since=moment, facts={"item": driver.entity.item})
            shape, is_filled = _LOOKS.get(state, ("arrow", True))
            yield Look(driver.body.order, shape, state, is_filled, details=details)
