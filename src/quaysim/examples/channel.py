"""A channel too narrow for ships to meet, which they pass in convoys, one direction at a time."""

from typing import Annotated, Any, Literal

import quaysim as qs


@qs.scenario(time_unit="min", until="365d")
def channel(
    sim: qs.Simulator,
    ships_per_day: Annotated[float, qs.Parameter("Ships that come in, and later go out", unit="ships/d")] = 20,
    convoy: Annotated[int, qs.Parameter("Size of a complete convoy", unit="ships")] = 3,
    longest_wait: Annotated[float, qs.Parameter("Wait after which a convoy is ready anyway", unit="min")] = 90,
    transit: Annotated[float, qs.Parameter("Time for a passage", unit="min")] = 75,
) -> None:
    fairway = qs.Fairway("Channel", depth=15, one_way=True, headway=8)

    def pass_through(way: Literal["in", "out"], ships: qs.Flow[Any, Any]) -> qs.Flow[Any, qs.Push]:
        return (
            ships.then_batch(f"Form up {way}", convoy, timeout=longest_wait)
            .then_unbatch(f"Line up {way}")
            .then_queue(f"Wait {way}")
            .then_sail(f"Channel {way}", fairway, way, time=transit, draught=12)
        )

    ships = pass_through("in", sim.add_model(qs.Network()).arrivals("Ships", rate=ships_per_day, per="d"))
    pass_through("out", ships.then_delay("In port", qs.gamma(mean="20h", std="8h"))).then_sink("At sea")

    sim.name_items("ship")
    sim.key_figure("Time from sea to sea", "At sea", unit="h")
    sim.key_figure("Inbound wait for the channel", "Wait in")
