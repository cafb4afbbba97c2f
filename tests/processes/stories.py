"""Small processes that the tests share."""

import quaysim as qs


def job(sim, pool, start, work, amount=1, **options):
    """Returns when it began and ended its work."""
    yield start
    with pool.claim(amount, **options) as claim:
        yield claim
        began = sim.now
        yield work
    return began, sim.now


def later(delay, function):
    yield delay
    return function()


def outcome(body, **options):
    """What the process `body(sim)` returns."""
    sim = qs.Simulator(**options)
    process = sim.process(body(sim))
    sim.run()
    assert not process.is_alive
    return process.value
