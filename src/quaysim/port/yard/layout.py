"""The blocks of a yard as users describe and see them."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from quaysim.kernel.checks import is_number, whole_number
from quaysim.kernel.errors import ModelError, UnknownNameError, located, suggest
from quaysim.port.yard.engine.blocks import BlockCore

BAY_METRES = 6.5
MOST_BLOCKS = 2_000
MOST_PILES = 2_000_000
_MOST = {"bays": 100_000, "rows": 100, "tiers": 30}


@dataclass(eq=False)
class Block:
    """One block of a `qs.Yard`. Sizes that are left out are the yard's.

    With `takes`, it is kept for these kinds of box. `at` is its middle on the site plan, as `(x, y)` or a node of the
    road map: by default the node that has its name, if there is one. Its bays run in the direction `angle`, in degrees
    anticlockwise from east.
    """

    name: str
    _: KW_ONLY
    bays: int | None = None
    rows: int | None = None
    tiers: int | None = None
    cranes: int | None = None
    takes: Iterable[Hashable] | str | None = None
    at: Hashable = None
    angle: float = 0.0
    _core: BlockCore | None = field(default=None, init=False, repr=False)

    @property
    def teu(self) -> int:
        """How many TEU stand in it now."""
        return 0 if self._core is None else int(self._core.teu.value)

    @property
    def moves(self) -> int:
        """How many moves are in hand, wait for a crane, or are on their way to it."""
        return 0 if self._core is None else int(self._core.moves)


class YardPile(NamedTuple):
    """A pile that a stacking rule of your own may choose. Bays and rows count from 0."""

    bay: int
    row: int
    boxes: list[Any]
    """From the ground up."""


class BlockDesign(NamedTuple):
    """A block's settings, checked and complete."""

    shape: tuple[int, int, int]
    cranes: int
    kinds: tuple[Hashable, ...]


def listed_blocks(blocks: Any) -> list[Block]:
    if not isinstance(blocks, Iterable) or isinstance(blocks, str):
        return [Block(f"Block {number + 1}") for number in range(whole_number("blocks", blocks, 1, MOST_BLOCKS))]
    listed = [block for _, block in zip(range(MOST_BLOCKS + 1), blocks, strict=False)]
    if not (0 < len(listed) <= MOST_BLOCKS and all(isinstance(block, Block) for block in listed)):
        raise ModelError(f"blocks is a number or a list of qs.Block, from 1 to {MOST_BLOCKS:,}, not {listed!r:.200}.")
    names: set[str] = set()
    for block in listed:
        if not isinstance(block.name, str) or not block.name.strip() or block.name in names:
            raise ModelError(f"each block needs a name of its own, such as 'A1', and {block.name!r:.200} is none.")
        names.add(block.name)
    return listed


def number_of(block: Block | str | int, blocks: Sequence[Block]) -> int:
    if not isinstance(block, Block | str):
        return whole_number("block", block, -len(blocks), len(blocks) - 1)
    for number, each in enumerate(blocks):
        if each is block or each.name == block:
            return number
    raise UnknownNameError(f"The yard has no block {block!r:.200}. {suggest(block, [each.name for each in blocks])}")


def block_design(block: Block, usual: dict[str, Any], has_both_lengths: bool) -> BlockDesign:
    """`usual` has the yard's bays, rows, tiers and cranes."""
    sizes = {}
    for name, value in usual.items():
        own = getattr(block, name)
        if own is None and value is None:
            raise ModelError(f"it needs {name}=, for the whole yard or for each qs.Block.")
        least = 2 if name == "bays" and has_both_lengths else 1
        if own is None:
            sizes[name] = whole_number(name, value, least, _MOST.get(name, 100))
        else:
            with located(repr(block.name)):
                sizes[name] = whole_number(name, own, least, _MOST.get(name, 100))
    if sizes["cranes"] > sizes["bays"]:
        raise ModelError(f"{block.name!r} has {sizes['cranes']} cranes, and each needs a bay. Give it more bays.")
    if not (is_number(block.angle) and math.isfinite(block.angle)):
        raise ModelError(f"{block.name!r}: angle= is in degrees, such as 90, and cannot be {block.angle!r:.200}.")
    return BlockDesign((sizes["bays"], sizes["rows"], sizes["tiers"]), sizes["cranes"], _kinds(block))


def _kinds(block: Block) -> tuple[Hashable, ...]:
    takes: Any = block.takes
    if takes is None:
        return (None,)
    kinds = tuple(takes) if isinstance(takes, Iterable) and not isinstance(takes, str) else (takes,)
    if not kinds or not all(isinstance(kind, Hashable) for kind in kinds):
        raise ModelError(f"{block.name!r}: takes= is a kind of box or a list of kinds, not {takes!r:.200}.")
    return tuple(dict.fromkeys(kinds))
