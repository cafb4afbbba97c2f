"""The chains of calls between links: their order, their loops, and where they must be broken."""

from collections.abc import Callable

from quaysim.kernel.errors import ModelError
from quaysim.network.engine.link import Link

Ways = Callable[[Link], list[Link]]


def asked_by(link: Link) -> list[Link]:
    """The links that `accepts` may reach from this one."""
    return [] if link.is_stop() else link.ways_on()


def handed_to(link: Link) -> list[Link]:
    """The links that a `put` may reach from this one."""
    return link.ways_on() if not link.pauses and (link.can_pause() or not link.is_stop()) else []


def downstream_first(links: list[Link], ways: Ways) -> list[Link] | None:
    """Each link after those that it leads to, or None if they make a loop. `graphlib` takes 20 times as long."""
    senders: dict[Link, list[Link]] = {}
    unplaced: dict[Link, int] = {}
    for link in links:
        onward = ways(link)
        unplaced[link] = len(onward)
        senders.setdefault(link, [])
        for way in onward:
            senders.setdefault(way, []).append(link)
    order = [link for link in senders if not unplaced.get(link, 0)]
    for link in order:
        for sender in senders[link]:
            unplaced[sender] -= 1
            if unplaced[sender] == 0:
                order.append(sender)
    return order if len(order) == len(senders) else None


def longest_chain(order: list[Link], most: int) -> int:
    """Of links that ask each other."""
    length: dict[Link, int] = {}
    for link in order:
        length[link] = _one_more(length, asked_by(link))
        if length[link] > most:
            raise ModelError(f"Thousands of nodes in a row after {link.label!r} hold no items. Put a queue among them.")
    return max(length.values(), default=0)


def break_chains(order: list[Link], most: int) -> None:
    """Have a queue pause wherever more than so many links would hand an item on by nested calls."""
    depth: dict[Link, int] = {}
    for link in order:
        depth[link] = _one_more(depth, handed_to(link))
        if depth[link] > most and link.can_pause():
            link.pauses, depth[link] = True, 1


def check_paths(order: list[Link], most: int) -> None:
    """Where the way on depends on the item, each path to it may have to be tried."""
    paths: dict[Link, int] = {}
    for link in order:
        paths[link] = 1 if link.is_stop() or not link.depends_on_item else sum(paths[way] for way in link.ways_on())
        if paths[link] > most:
            raise ModelError(
                f"The forks and joins after {link.label!r} make too many paths to try for each item. Put a queue with"
                " room among them."
            )


def start_links(links: list[Link], order: list[Link]) -> None:
    """Stops first, in the order in which they were added: that settles ties between arrivals."""
    for link in [link for link in links if link.is_stop()] + [link for link in order if not link.is_stop()]:
        link.start()


def _one_more(lengths: dict[Link, int], ways: list[Link]) -> int:
    longest = 0
    for way in ways:
        longest = max(longest, lengths[way])
    return longest + 1
