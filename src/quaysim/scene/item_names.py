"""What a model calls its items."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

# What stands in quotes is a user's own text, such as a label.
_QUOTED_OR_ITEM = re.compile(r"""(?<!\w)(['"])(?:\\.|[^\\])*?\1|\bitems?\b""")


class ItemName(NamedTuple):
    """The word for one item, and for several."""

    one: str = "item"
    many: str = "items"

    def counted(self, number: float) -> str:
        """Such as "1 truck" or "1,200 trucks"."""
        return f"{number:,.0f} {self.one if number == 1 else self.many}"

    def put_into(self, sentence: str) -> str:
        """The sentence with this name in place of "item" and "items"."""
        words = dict(zip(ItemName(), self, strict=True))
        return _QUOTED_OR_ITEM.sub(lambda found: words.get(found[0], found[0]), sentence)


def plural_of(noun: str) -> str:
    """By the regular rules of English."""
    return re.sub("(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s")


def passed_on(given: Mapping[str, ItemName], steps: Iterable[tuple[str, str]]) -> dict[str, ItemName]:
    """Each name holds for the parts that follow, up to one that has its own. Where two names meet, neither holds."""
    following: dict[str, list[str]] = {}
    for source, target in steps:
        following.setdefault(source, []).append(target)
    reached: dict[str, set[ItemName]] = {}
    pending = list(given.items())
    for path, name in pending:
        if name not in reached.setdefault(path, set()):
            reached[path].add(name)
            pending += [(target, name) for target in following.get(path, ()) if target not in given]
    return {path: names.pop() if len(names) == 1 else ItemName() for path, names in reached.items()}
