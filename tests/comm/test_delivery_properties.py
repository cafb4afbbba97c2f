import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs

USERS = 6
places = st.none() | st.tuples(st.integers(0, 6), st.integers(0, 6))
ranges = st.sampled_from([0, 2, 5, math.inf])
actions = st.one_of(
    st.tuples(st.just("broadcast"), ranges),
    st.tuples(st.just("send"), st.integers(1, USERS - 1)),
    st.tuples(st.just("move"), places),
    st.tuples(st.sampled_from(["read", "toggle", "churn", "tick"]), st.none()),
)


class Radio(qs.CommUser):
    """It also keeps the queues that a plain reading of the rules gives it."""

    def __init__(self, position, reach, reliability=1):
        self.position, self.range, self.reliability = position, reach, reliability
        self.outbox, self.inbox = [], []


def deliver_by_brute_force(registered):
    for sender in registered:
        outbox, sender.outbox = sender.outbox, []
        for contents, to, reach in outbox:
            if reach < math.inf and sender.position is None:
                sender.outbox.append((contents, to, reach))
                continue
            for other in registered:
                is_meant = other is not sender and to in (None, other)
                is_near = reach == math.inf or (other.position and math.dist(sender.position, other.position) <= reach)
                if is_meant and is_near and sender.reliability * other.reliability:
                    other.inbox.append((sender, contents))


def check_and_read(user):
    assert user.device.unread == len(user.inbox)
    assert [tuple(message) for message in user.device.read()] == user.inbox
    assert [(message.contents, message.to, message.range) for message in user.device.outbox] == user.outbox
    user.inbox = []


@settings(max_examples=80)
@given(
    st.lists(st.tuples(places, ranges, st.sampled_from([1, 1, 1, 1, 0])), min_size=USERS, max_size=USERS),
    st.lists(st.tuples(st.integers(0, USERS - 1), actions), min_size=20, max_size=60),
)
def test_delivery_matches_brute_force(setups, script):
    sim = qs.Simulator()
    sim.add_model(qs.Comm())
    users = [sim.register(Radio(*setup)) for setup in setups]
    registered = list(users)
    for number, (who, (action, argument)) in enumerate([*script, (0, ("tick", None))]):
        user = users[who]
        if action == "tick":
            sim.step()
            deliver_by_brute_force(registered)
        elif action == "move":
            user.position = argument
        elif action == "read":
            check_and_read(user)
        elif action == "churn":
            for _ in range(30):
                sim.unregister(sim.register(Radio(None, 0)))
        elif user not in registered:
            registered.append(sim.register(user))
        elif action == "toggle":
            sim.unregister(user)
            registered.remove(user)
        elif action == "send":
            to = users[(who + argument) % USERS]
            user.device.send(number, to)
            user.outbox.append((number, to, user.range))
        else:
            user.device.broadcast(number, min(argument, user.range))
            user.outbox.append((number, None, min(argument, user.range)))
    for user in users:
        check_and_read(user)


def test_losses_do_not_depend_on_how_the_index_is_laid_out():
    def who_hears(reach, seed):
        sim = qs.Simulator(seed=seed)
        sim.add_model(qs.Comm())
        users = [sim.register(Radio(place, reach, 0.7)) for place in np.random.default_rng(0).random((60, 2)).tolist()]
        for number, user in enumerate(users):
            user.device.broadcast(number)
        sim.step()
        return [[message.contents for message in user.device.read()] for user in users]

    # Both ranges cover the unit square, but only a limited one goes through the index.
    assert who_hears(2, seed=1) == who_hears(math.inf, seed=1) != who_hears(2, seed=2)
