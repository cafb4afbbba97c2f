"""A node's figures, split by a key of the item."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import Calendar
from quaysim.network.engine.link import Link, Watcher
from quaysim.stats.engine.meters import LevelMeter, TimeMeter

MOST_KEYS: Final = 1000


@final
class Share:
    """The meters for the items with one key."""

    def __init__(self, calendar: Calendar) -> None:
        self.level: Final = LevelMeter(calendar)
        self.times: Final = TimeMeter(calendar)
        self.blocked_times: Final = TimeMeter(calendar)
        self.lost: i64 = 0


@final
class ShareStay:
    def __init__(self, share: Share, since: i64) -> None:
        self.share: Final = share
        self.since: Final = since
        self.blocked_since: i64 = -1


@final
class KeySplitter(Watcher):
    def __init__(self, link: Link, key: Callable[[Any], object], from_birth: bool) -> None:
        self.shares: Final[dict[object, Share]] = {}
        self._link: Final = link
        self._key: Final = key
        self._from_birth: Final = from_birth
        self._stays: Final[dict[int, ShareStay]] = {}

    def see(self, event: str, item: i64, other: i64) -> None:
        link = self._link
        now = link.calendar.now
        if event == "enter" or event == "emit":
            share = self._share_of(item)
            share.level.change(now, 1)
            self._stays[item] = ShareStay(share, link.items.born[item] if self._from_birth else now)
            return
        stay = self._stays.get(item)
        if stay is None:
            return
        if event == "block":
            stay.blocked_since = now
        elif event == "leave" or event == "lose":
            del self._stays[item]
            stay.share.level.change(now, -1)
            if event == "lose":
                stay.share.lost += 1
                return
            stay.share.times.record(now - stay.since)
            if stay.blocked_since >= 0:
                stay.share.blocked_times.record(now - stay.blocked_since)

    def _share_of(self, item: i64) -> Share:
        link = self._link
        key = link.call(self._key, link.items.value(item))
        try:
            share = self.shares.get(key)
        except TypeError:
            raise link.failure(f"figures cannot be split by {key!r:.200}. Use text, a number or a tuple.") from None
        if share is None:
            if len(self.shares) == MOST_KEYS:
                raise link.failure(f"split_by has given over {MOST_KEYS:,} keys. Put the items into fewer classes.")
            share = self.shares[key] = Share(link.calendar)
        return share
