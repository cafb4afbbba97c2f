"""What is worked out once about the links of a network, so that the engine need not find it out for each item."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from quaysim.network.engine.auditor import Auditor
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.holding.cargo import LoadFilter
from quaysim.network.engine.holding.delay import Delay
from quaysim.network.engine.holding.outbox import Handoff, Outbox
from quaysim.network.engine.holding.queue import Queue
from quaysim.network.engine.holding.waiting import WaitingRoom
from quaysim.network.engine.ledger import Ledger
from quaysim.network.engine.link import Link, first_obstacle, links_before
from quaysim.network.engine.mapping import MapCore, Split, SplitOutlet
from quaysim.network.engine.regions.admission import Admission
from quaysim.network.engine.regions.group import Exit
from quaysim.network.engine.regions.shortage import Shortage
from quaysim.network.engine.routing.fork import FixedFork, ForkCore, ForkOutlet
from quaysim.network.engine.routing.join import JoinCore, JoinInlet
from quaysim.network.engine.routing.match import MatchCore
from quaysim.network.engine.routing.puller import Puller
from quaysim.network.engine.scripted import ScriptOutlet
from quaysim.network.engine.stores import Fifo
from quaysim.network.engine.wait_index import WaitIndex
from quaysim.network.engine.worker import Worker
from quaysim.resources.engine.causes import Cause
from quaysim.resources.engine.claims import ResourceCore

_FEWEST_SHARING_A_SHORTAGE = 8


def survey(order: Sequence[Link]) -> None:
    """`order` has each link after those that it asks."""
    for link in order:
        if isinstance(link, Admission):
            _look_before_admission(link)
        elif isinstance(link, MatchCore):
            _look_before_match(link)
        elif isinstance(link, LoadFilter):
            _look_before_load(link)
    for link in reversed(order):
        link.survey_senders()
    for link in order:
        link.survey()
    for link in order:
        if type(link) is ForkCore:
            _find_like_admissions(link)
        elif isinstance(link, Worker):
            _find_sorter(link)
    admissions = [link for link in order if isinstance(link, Admission)]
    # A claim on one of these may wait its turn behind one that lacks something else.
    coupled = {resource for link in admissions if len(link.resources) > 1 for resource in link.resources}
    for admission in admissions:
        _simplify(admission, admission.resources[0] in coupled)
    _share_shortages(admissions)
    _open_ledgers(order, coupled)


def _announces_items(link: Link) -> bool:
    """Whether it tells those after it of each item that waits, and holds none up of its own accord."""
    is_holder = isinstance(link, Holder) and not isinstance(link, Handoff)
    return is_holder or type(link) in (Link, Exit, ForkCore, ForkOutlet, JoinCore, JoinInlet)


def _look_before_admission(admission: Admission) -> None:
    before, wanted = links_before(admission), set(admission.resources)
    admission.hears_all = all(map(_announces_items, before))
    for link in before:
        other = link.lender if isinstance(link, Exit) else link
        if isinstance(other, Admission) and not wanted.isdisjoint(other.resources):
            admission.has_credit = True
            other.has_credit = other.has_credit or other is link
    if admission.has_credit:
        admission.items.creditors.append(admission)


def _simplify(admission: Admission, is_coupled: bool) -> None:
    before, step = admission.prev, admission.next
    if type(before) is Queue and step.always_open and not is_coupled:
        admission.serve_head_of(before)
    way_out = step.next
    if isinstance(step, Delay) and isinstance(way_out, Exit) and way_out.lender is admission and way_out.always_open:
        admission.time_by_step(way_out)


def _share_shortages(admissions: list[Admission]) -> None:
    claimants: dict[ResourceCore, list[Admission]] = defaultdict(list)
    for admission in admissions:
        for resource in admission.resources:
            claimants[resource].append(admission)
    for pool, sharing in claimants.items():
        amount = sharing[0].requirements[0].amount
        are_alike = all(each.is_anonymous and each.requirements[0].amount == amount for each in sharing)
        if are_alike and len(sharing) >= _FEWEST_SHARING_A_SHORTAGE:
            shortage = Shortage(pool, amount)
            for admission in sharing:
                admission.shortage = shortage


def _look_before_match(match: MatchCore) -> None:
    """A pair can be combined ahead of time only if nothing can part it any more."""
    sides = links_before(match.side)
    mains = [match.prev, *([] if match.prev.is_stop() else links_before(match.prev))]
    match.supplies = [link for link in sides if isinstance(link, Holder)]
    match.follows_split = any(isinstance(link, SplitOutlet) for link in mains)
    if isinstance(match.next, Handoff) and match.combines():
        keeps_order = all(isinstance(link.store, Fifo) for link in mains if isinstance(link, Queue))
        match.next.hides_value = match.is_keyed() or not (keeps_order and all(map(_has_one_way, (*mains, *sides))))
        match.next.hides_value_if_overtaken = True


def _has_one_way(link: Link) -> bool:
    if isinstance(link, WaitingRoom):
        return not link.can_be_left()
    return not (
        isinstance(link, ForkCore | JoinCore | MatchCore | ScriptOutlet | Split) or getattr(link, "sifts", False)
    )


def _look_before_load(load_filter: LoadFilter) -> None:
    before = links_before(load_filter)
    holders = [link for link in before if isinstance(link, Holder)]
    if len(holders) == 1 and isinstance(holders[0], Queue) and holders[0].store.is_ranked:
        is_heard = all(_announces_items(link) or isinstance(link, MapCore) for link in before)
        load_filter.load.index = WaitIndex(load_filter) if is_heard else None


def _find_like_admissions(fork: ForkCore) -> None:
    admissions = [way for way in fork.targets if isinstance(way, Admission) and not way.selects]
    designs = {tuple((each.resource, each.amount) for each in admission.requirements) for admission in admissions}
    if len(admissions) == len(fork.targets) and len(designs) == 1:
        fork.like_admissions = admissions


def _find_sorter(worker: Worker) -> None:
    way = worker.next
    while type(way) in (Link, Exit):
        way = way.next
    if isinstance(way, FixedFork) and way.depends_on_item and not any(lane.selects for lane in way.targets):
        worker.sorter = way


# Causes of waiting.

Causes = list[Cause] | None
"""What an item that is refused always lacks, or None if that depends on the moment."""


def _open_ledgers(order: Sequence[Link], coupled: set[ResourceCore]) -> None:
    causes: dict[Link, Causes] = {}
    for link in order:
        is_coupled = isinstance(link, Admission) and link.resources[0] in coupled
        causes[link] = [] if link.always_open else None if is_coupled else _causes_of(link, causes)
    for holder in order:
        if isinstance(holder, Holder) and holder.next is not holder and not holder.next.always_open:
            _open_ledger(holder, causes[holder.next])


def _causes_of(link: Link, known: dict[Link, Causes]) -> Causes:
    own: Causes = list(link.conditions) if len(link.conditions) <= 1 else None
    if link.is_stop() or isinstance(link, Puller):
        return own
    if type(link) is not ForkCore:
        return _the_same([own, *(known[way] for way in link.ways_on())])
    lanes = [known[way] for lane, way in enumerate(link.targets) if link.lanes.is_usable(lane) and not way.dead_end]
    if not lanes or None in lanes or len({len(lane or ()) for lane in lanes}) > 1:
        return None
    return list(dict.fromkeys(cause for lane in lanes for cause in lane or ()))


def _the_same(alternatives: Iterable[Causes]) -> Causes:
    found: list[Cause] = []
    for causes in alternatives:
        if causes is None or (causes and found and causes != found):
            return None
        found = causes or found
    return found


def _open_ledger(holder: Holder, causes: Causes) -> None:
    way = holder.next
    # The meters of such a holder include time that is no wait, or items that are still in its node, so it needs a
    # ledger.
    is_shared = isinstance(holder, Outbox) or (isinstance(holder, WaitingRoom) and holder.way_out is not None)
    if not causes:
        follows_each = way.overtakes or (way.selects and isinstance(holder, Worker) and holder.has_servers)
        holder.ledger = Auditor(holder, follows_each, Cause(holder, first_obstacle(way)))
    elif is_shared or (way.depends_on_item and any(isinstance(each.owner, ResourceCore) for each in causes)):
        holder.ledger = Ledger(holder, causes)
    else:  # the time in its own meters is all waiting, for these causes
        holder.fixed_causes = causes
