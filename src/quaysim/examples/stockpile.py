"""A bulk terminal: trains fill a stockpile, and ships wait until their cargo is on it."""

import quaysim as qs

TRAIN_TONNES = 8_000


@qs.scenario(time_unit="h", until="730d")
def stockpile(
    sim: qs.Simulator, room: float = 400_000, tonnes_per_day: float = 40_000, loader_tonnes_per_hour: float = 3_500
) -> None:
    network = sim.add_model(qs.Network())
    stock = network.add(qs.Level("Stockpile", room / 2, unit="t"))

    # The mine sends a tenth more than the ships take, and calls off a train that has waited for half a day.
    tippler = (
        network.arrivals("Trains", every=qs.erlang(mean=24 * TRAIN_TONNES / (1.1 * tonnes_per_day), k=4))
        .then_gate("Sidings", stock, lambda _, tonnes: tonnes + TRAIN_TONNES <= room, patience=12)
        .then_service("Tippler", qs.triangular(1.5, 2, 3))
    )
    tippler.node.on_leave(lambda _: stock.add(TRAIN_TONNES))
    tippler.then_sink("Emptied")

    cargoes = qs.choice({40_000: 2, 75_000: 2, 170_000: 1})
    loader = (
        network.arrivals("Ships", every=qs.erlang(mean=24 * 80_000 / tonnes_per_day, k=2), item=cargoes)
        .then_gate("Anchorage", stock, lambda cargo, tonnes: cargo <= tonnes)
        .then_service(
            "Loader",
            lambda cargo: 3 + cargo / loader_tonnes_per_hour,
            breakdowns=qs.Breakdowns(every=qs.exponential(mean=60), repair=qs.lognormal(mean=3, std=3)),
        )
    )
    loader.node.on_enter(lambda cargo: stock.add(-cargo))
    network["Anchorage"].split_by(lambda cargo: f"{cargo:,} t")
    loader.then_sink("Sailed")

    sim.name_items("train", at="Trains")
    sim.name_items("ship", at="Ships")
    sim.key_figure("Ships' wait for cargo", "Anchorage")
    sim.key_figure("Trains called off", "Sidings", "lost")
    sim.key_figure("Mean stock", "Stockpile")
