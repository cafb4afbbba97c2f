"""Which parts of a network have had no more items since their logs ended."""

from collections.abc import Iterable, Iterator, Sequence

from quaysim.kernel.clock import TimeModel
from quaysim.kernel.model import Model
from quaysim.network.base.node import Node
from quaysim.network.engine.sources.arrival import Arrival
from quaysim.network.nodes.sources import Arrivals, SourceNode
from quaysim.scene.description import Link
from quaysim.stats.diagnosis.dilution import log_ended
from quaysim.stats.warnings import ResultWarning

# A shorter silence could be one more gap of the log.
_MEAN_GAPS_OF_SILENCE = 5


def ended_logs(nodes: Iterable[Node], clock: TimeModel, models: Sequence[Model]) -> Iterator[ResultWarning]:
    """A log whose rows all come at time 0 is a batch of work, and covers no period."""
    now, warmup = clock.calendar.now, clock.calendar.measured_from
    ends, others = {}, set()
    for source in (node for node in nodes if isinstance(node, SourceNode)):
        core = source._wiring.core
        if not (isinstance(source, Arrivals) and isinstance(core, Arrival) and core.is_exhausted):
            others.add(source.path)
        elif source.timing.is_log and (now - core.ended_at) * core.emitted > _MEAN_GAPS_OF_SILENCE * core.ended_at > 0:
            ends[source.path] = core.ended_at
        elif core.ended_at:
            others.add(source.path)
    if ends and now > warmup:
        links = [link for model in models for link in model.describe() if isinstance(link, Link)]
        paths = _reached(set(ends), links) - _reached(others, links)
        parts = [part for model in models for part in model.report()]
        paths |= {part.group for part in parts if part.path in paths}
        fed, number = [part for part in parts if part.path in paths], clock.scale.number
        yield from log_ended(
            list(ends), fed, number(warmup), number(max(ends.values())), number(now), clock.scale.symbol
        )


def _reached(sources: set[str], links: list[Link]) -> set[str]:
    """The parts that their items pass through or use."""
    import networkx

    graph = networkx.DiGraph((link.source, link.target) for link in links)
    return {path for layer in networkx.bfs_layers(graph, list(sources & set(graph))) for path in layer}
