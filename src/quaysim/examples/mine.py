"""Haul trucks in a mine: shovels and trucks break down, and a rule sends each empty truck to a shovel."""

from typing import Annotated, Literal

import quaysim as qs

MINUTES_AWAY = (5, 8, 12)
TONNES = 220


@qs.scenario(time_unit="min", until="30d", warmup="12h")
def mine(
    sim: qs.Simulator,
    trucks: Annotated[int, qs.Parameter("Haul trucks")] = 12,
    dispatch: Annotated[Literal["fixed", "soonest"], qs.Parameter("How each truck's shovel is chosen")] = "soonest",
) -> None:
    """With "fixed", each truck keeps to one shovel. With "soonest", it goes where it expects to be loaded first."""

    def failing(every: str, repair: str) -> qs.Breakdowns:
        return qs.Breakdowns(every=qs.exponential(mean=every), repair=qs.exponential(mean=repair))

    shovels = [sim.add(qs.Pool(f"Shovel {i + 1}", 1, breakdowns=failing("20h", "90min"))) for i in range(3)]
    fleet = sim.add(qs.Pool("Trucks", trucks, breakdowns=failing("60h", "3h")))
    crusher, tonnes = sim.add(qs.Pool("Crusher", 2)), sim.counter("Ore", "t")
    loading, tipping = qs.gamma(mean=4, std=1), qs.gamma(mean=1.5, std=0.5)
    bound_for = [0] * len(shovels)

    def minutes_until_loaded(shovel: int) -> float:
        return max(MINUTES_AWAY[shovel], 4 * bound_for[shovel])

    def cycle(number: int) -> qs.ProcessBody[None]:
        # While the truck or the shovel that it holds is broken down, its durations stand still.
        with fleet.claim() as truck:
            yield truck
            choices = range(len(shovels))
            shovel = number % len(shovels) if dispatch == "fixed" else min(choices, key=minutes_until_loaded)
            bound_for[shovel] += 1
            yield MINUTES_AWAY[shovel]
            with shovels[shovel].claim() as turn:
                yield turn
                yield loading
            bound_for[shovel] -= 1
            yield 1.6 * MINUTES_AWAY[shovel]
            with crusher.claim() as turn:
                yield turn
                yield tipping
            tonnes.add(TONNES)

    def driver(number: int) -> qs.ProcessBody[None]:
        while True:
            yield sim.process(cycle(number), "Cycles")

    for number in range(trucks):
        sim.process(driver(number))
    sim.name_items("cycle")
    sim.key_figure("Ore crushed", "Ore")
    sim.key_figure("Cycle time", "Cycles")
