"""A distribution where a function of the item is wanted."""

import pytest
from scipy import stats

import quaysim as qs

COIN = qs.choice({0: 1, 1: 1})
ITEMS = 1000


def trucks(replication=0, item=None):
    sim = qs.Simulator(replication=replication)
    return sim, sim.add_model(qs.Network()).arrivals("Trucks", every=1, limit=ITEMS, item=item)


@pytest.mark.parametrize("coin", [COIN, stats.bernoulli(0.5)])
@pytest.mark.parametrize("item", [None, 7, "reefer"])
def test_two_forks_and_a_map_toss_coins_of_their_own_in_each_replication(coin, item):
    def three_heads(replication):
        sim, flow = trucks(replication, item)
        for name in ("First", "Second"):
            tails, flow = flow.then_fork(name, 2, by=coin)
            tails.then_sink(f"{name} tails")
        tails, heads = flow.then_map("Toss", coin).then_fork("Third", 2, by=lambda side: side)
        tails.then_sink("Third tails")
        heads.then_sink("Heads")
        return sim.run()["Heads"].entered

    counts = [three_heads(replication) for replication in range(4)]
    assert len(set(counts)) > 1
    assert stats.binomtest(sum(counts), 4 * ITEMS, 1 / 8).pvalue > 1e-4


def test_a_queue_draws_each_priority_from_the_seed():
    def order(replication):
        sim, flow = trucks(replication)
        served = []
        flow = flow.then_queue("Queue", priority=qs.uniform(0, 1)).then_service("Gate", 10)
        flow.then_map("Note", served.append).then_sink("Gone")
        sim.run()
        return served

    assert order(0) == order(0) != order(1)
    assert sorted(order(0)) == sorted(order(1))


@pytest.mark.parametrize(
    "build",
    [
        lambda flow: flow.then_service("Gate", 1, priority=COIN),
        lambda flow: flow.then_batch("Train", 3, key=COIN),
        lambda flow: flow.then_sink("Gone").split_by(COIN),
    ],
)
def test_elsewhere_it_is_refused(build):
    with pytest.raises(qs.ModelError, match="must be a function, not the distribution choice"):
        build(trucks()[1])
