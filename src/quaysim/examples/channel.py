"""A channel too narrow for ships to meet, which they pass in convoys, one direction at a time."""

from functools import partial
from typing import Any

import quaysim as qs

OPPOSITE = {"in": "out", "out": "in"}


@qs.scenario(time_unit="min", until="365d")
def channel(
    sim: qs.Simulator, ships_per_day: float = 20, convoy: int = 3, longest_wait: float = 90, transit: float = 75
) -> None:
    network = sim.add_model(qs.Network())
    direction = network.add(qs.Level("Direction", "free"))
    turned_at = 0.0

    def may_enter(way: str, _: object, current: str) -> bool:
        """All convoys that waited for the turn go. A later one follows only if none waits at the other end."""
        is_wanted = sim.now > turned_at and network[f"Wait {OPPOSITE[way]}"].inside
        return current == "free" or (current == way and not is_wanted)

    def take_turn(way: str, _: object) -> None:
        direction.set(way)

    def hand_over(way: str, _: object) -> None:
        nonlocal turned_at
        if not network[f"Channel {way}"].inside:
            turned_at = sim.now
            direction.set(OPPOSITE[way] if network[f"Wait {OPPOSITE[way]}"].inside else "free")

    def pass_through(way: str, ships: qs.Flow[Any, Any]) -> qs.Flow[Any, qs.Pull]:
        convoys = (
            ships.then_batch(f"Form up {way}", convoy, timeout=longest_wait)
            .then_gate(f"Wait {way}", direction, partial(may_enter, way))
            .then_delay(f"Channel {way}", lambda ships: transit + 8 * (len(ships) - 1))
        )
        convoys.node.on_enter(partial(take_turn, way))
        convoys.node.on_leave(partial(hand_over, way))
        return convoys.then_unbatch(f"Disperse {way}")

    ships = pass_through("in", network.arrivals("Ships", rate=ships_per_day, per="d"))
    pass_through("out", ships.then_delay("In port", qs.gamma(mean="20h", std="8h"))).then_sink("At sea")

    sim.name_items("ship")
    sim.name_items("convoy", at=["Wait in", "Wait out"])
    sim.name_items("ship", at=["In port", "At sea"])
    sim.key_figure("Time from sea to sea", "At sea", unit="h")
    sim.key_figure("Inbound wait for the channel", "Wait in")
