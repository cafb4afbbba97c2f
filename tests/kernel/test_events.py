import pytest

import quaysim as qs


def test_listeners_hear_their_chosen_types_in_order_of_subscription():
    events, heard = qs.Events(), []
    for name, types in {"all": (), "numbers": (int, float), "text": (str,)}.items():
        events.subscribe(lambda event, name=name: heard.append((name, event)), *types)
    events.emit(True)
    events.emit("x")
    assert heard == [("all", True), ("numbers", True), ("all", "x"), ("text", "x")]


def test_changes_made_during_a_dispatch_apply_after_it():
    events, leaving, joining = qs.Events(), [], []

    def swap(_):
        events.unsubscribe(swap)
        events.unsubscribe(leaving.append)
        events.subscribe(joining.append)

    events.subscribe(swap)
    events.subscribe(leaving.append)
    events.emit(1)
    events.emit(2)
    assert (leaving, joining) == ([1], [2])


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("subscribe", [3], "a function"),
        ("subscribe", [print, "x"], "classes"),
        ("unsubscribe", [print], "not subscribed"),
    ],
)
def test_a_wrong_subscription_is_refused(method, arguments, message):
    with pytest.raises(qs.ModelError, match=message):
        getattr(qs.Events(), method)(*arguments)
