"""A berth study from the Port of Barcelona's raw call list: python benchmarks/barcelona.py barcelona_2021.csv"""

import sys
from operator import itemgetter

import quaysim as qs

name, length, draught = itemgetter("VAIXELLNOM"), itemgetter("ESLORA_METRES"), itemgetter("CALAT_METRES")


def read_calls(path):
    log = qs.read_log(path, time="ETAUTC")
    return log.filter(VAIXELLTIPUS="Portacontenidors", TERMINALNOM="TERMINAL CATALUNYA SA")


def moves(ship):  # the list has none, so assume 30 an hour for each 100 m of ship
    return (ship["ETDUTC"] - ship["ETAUTC"]).total_seconds() / 3600 * 0.3 * length(ship)


@qs.scenario(time_unit="h")
def study(sim, calls, metres=1200, cranes=11, tugs=4):
    quay = qs.Quay("Quay", metres, margin=20, depths={0: 12, metres / 4: 17})
    rail = qs.QuayCranes("Cranes", quay, cranes, rate=28, per="h", speed="45 m/min")
    approach = qs.Fairway("Approach", depth=16, tide=qs.Tide(range=3), clearance=0.5)
    towage = {qs.Pool("Tugs", tugs): lambda ship: 1 + (length(ship) > 250)}
    passage = {"time": 1, "draught": draught, "needs": towage, "name": name}

    def call(ships):
        berthed = ships.then_queue("Wait to enter").then_sail("In", approach, "in", **passage)
        return berthed.then_crane_work("Work", rail, moves=moves, most=lambda ship: 1 + length(ship) // 80)

    ships = sim.add_model(qs.Network()).arrivals("Ships", log=calls).then_queue("Anchorage")
    ready = ships.then_subnetwork("Call", call, needs=quay.berth(length, draught, name=name))
    ready.then_sail("Out", approach, "out", **passage).then_sink("Sailed")


if __name__ == "__main__":
    result = study(calls=read_calls(sys.argv[1])).run()
    print(result)
    result.report("barcelona.html")
