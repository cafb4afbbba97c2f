"""A lock with two chambers, which packs ships from both sides and turns round empty when that pays."""

from typing import Annotated

import quaysim as qs


@qs.scenario(time_unit="min", until="60d")
def lock(
    sim: qs.Simulator,
    per_hour: Annotated[float, qs.Parameter("Ships from each side", unit="ships/h")] = 2.5,
    chambers: Annotated[int, qs.Parameter("Chambers side by side")] = 2,
    metres: Annotated[float, qs.Parameter("Length of a chamber", unit="m")] = 270,
    turn_for: Annotated[int, qs.Parameter("Ships on the far side for which a chamber turns empty")] = 1,
) -> None:
    waiting: list[list[tuple[float, qs.Trigger]]] = [[], []]
    count, empty_turns = sim.level("Ships waiting"), sim.counter("Empty turns")
    packed, rng = sim.tally("Share of a chamber taken"), sim.random("lengths")
    lies_at = [number % 2 for number in range(chambers)]  # or is on its way to

    def ship(side: int) -> qs.ProcessBody[None]:
        called = qs.Trigger("A chamber")
        waiting[side].append((min(rng.choice([40, 85, 110, 135]), metres), called))
        count.add(1)
        yield (yield called)  # a chamber calls it, and gives it the lockage to wait for

    def ships(side: int) -> qs.ProcessBody[None]:
        while True:
            yield qs.exponential(mean=60 / per_hour)
            sim.process(ship(side), "Ships")

    def has_work(side: int) -> bool:
        return bool(waiting[side]) or (len(waiting[1 - side]) >= turn_for and 1 - side not in lies_at)

    def lockage(ships: int) -> qs.ProcessBody[None]:
        yield 12 + 4 * ships  # gates and water, and each ship's way in and out

    def chamber(number: int) -> qs.ProcessBody[None]:
        while True:
            yield count.until(lambda _: has_work(lies_at[number]))
            line, room, taken = waiting[lies_at[number]], metres, []
            for length, called in list(line):  # a short ship may pass one that does not fit
                if length <= room:
                    room -= length
                    taken.append(called)
                    line.remove((length, called))
            lies_at[number] = 1 - lies_at[number]
            count.add(-len(taken))
            packed.add(1 - room / metres)
            empty_turns.add(0 if taken else 1)
            turn = sim.process(lockage(len(taken)), "Lockages")
            for called in taken:
                called.fire(turn)
            yield turn

    for body in (*map(ships, range(2)), *map(chamber, range(chambers))):
        sim.process(body)
    sim.name_items("ship", at="Ships")
    sim.key_figure("Time through the lock", "Ships")
