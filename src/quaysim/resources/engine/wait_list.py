"""The one kind of waiting line: in order of priority, and then of waiting.

It is a linked list, as most entries join at the back and leave at the front. A line that is searched from end to end
gets a tree as its index: a treap, in which each node also knows the least size below it.
"""

from typing import Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.core import UNLIMITED, Core

_MOST_STEPS_WITHOUT_INDEX: Final[i64] = 16


class Entry:
    def __init__(self) -> None:
        # The lowest goes first. None goes after all others.
        self.priority: object = None
        self.ticket: i64 = 0
        # A search can pass over the entries above some size.
        self.size: i64 = 0
        self.before: Entry | None = None
        self.after: Entry | None = None
        self.node: TreeNode | None = None


@final
class TreeNode:
    def __init__(self, entry: Entry, weight: i64) -> None:
        self.entry: Final = entry
        self.weight: Final = weight
        self.least: i64 = entry.size
        self.parent: TreeNode | None = None
        self.left: TreeNode | None = None
        self.right: TreeNode | None = None

    def update(self) -> None:
        least, left, right = self.entry.size, self.left, self.right
        if left is not None and left.least < least:
            least = left.least
        if right is not None and right.least < least:
            least = right.least
        self.least = least

    def first_within(self, limit: i64) -> Entry:
        """There is one, as `least` is within the limit."""
        node = self
        while True:
            left, right = node.left, node.right
            if left is not None and left.least <= limit:
                node = left
            elif node.entry.size <= limit or right is None:
                return node.entry
            else:
                node = right


@final
class WaitList:
    def __init__(self, owner: Core) -> None:
        self.first: Entry | None = None
        self.last: Entry | None = None
        self.length: i64 = 0
        # How many entries have the size 0.
        self.sizeless: i64 = 0
        # It rises with each change.
        self.version: i64 = 0
        self._owner: Final = owner
        self._root: TreeNode | None = None
        self._random: i64 = 1

    def precedes(self, first: Entry, second: Entry) -> bool:
        if first.priority is not second.priority:
            if self.is_more_urgent(first, second):
                return True
            if self.is_more_urgent(second, first):
                return False
        return first.ticket < second.ticket

    def is_more_urgent(self, first: Entry, second: Entry) -> bool:
        return first.priority is not None and (
            second.priority is None or self._owner.is_lower(first.priority, second.priority)
        )

    def add(self, entry: Entry) -> None:
        before = self.last
        if before is None:
            self.first = self.last = entry
        elif not self.precedes(entry, before):
            entry.before = before
            before.after = self.last = entry
        else:
            self._insert(entry, self._place_for(entry))
        self.length += 1
        self.version += 1
        self.sizeless += i64(entry.size == 0)
        if self._root is not None:
            self._index(entry)

    def remove(self, entry: Entry) -> None:
        before, after = entry.before, entry.after
        if before is None:
            self.first = after
        else:
            before.after, entry.before = after, None
        if after is None:
            self.last = before
        else:
            after.before, entry.after = before, None
        self.length -= 1
        self.version += 1
        self.sizeless -= i64(entry.size == 0)
        if entry.node is not None:
            self._drop(entry.node)

    def next_within(self, entry: Entry | None, limit: i64) -> Entry | None:
        """The first entry behind this one, or else of all, whose size is at most the limit."""
        if limit == 0 and self.sizeless == 0:
            return None
        steps: i64 = 0
        entry = self.first if entry is None else entry.after
        while entry is not None and entry.size > limit:
            if self._root is not None or steps == _MOST_STEPS_WITHOUT_INDEX:
                return self._search(entry, limit)
            entry, steps = entry.after, steps + 1
        return entry

    def listed(self) -> list[Entry]:
        entries: list[Entry] = []
        entry = self.next_within(None, UNLIMITED)
        while entry is not None:
            entries.append(entry)
            entry = entry.after
        return entries

    def _place_for(self, entry: Entry) -> Entry:
        """The first entry that it precedes. It precedes the last."""
        place, steps = self.last, 0
        assert place is not None
        while self._root is None and steps < _MOST_STEPS_WITHOUT_INDEX:
            if place.before is None or not self.precedes(entry, place.before):
                return place
            place, steps = place.before, steps + 1
        node: TreeNode | None = self._indexed()
        while node is not None:
            if self.precedes(entry, node.entry):
                place, node = node.entry, node.left
            else:
                node = node.right
        return place

    def _insert(self, entry: Entry, after: Entry) -> None:
        before = after.before
        entry.before, entry.after, after.before = before, after, entry
        if before is None:
            self.first = entry
        else:
            before.after = entry

    # The index.

    def _indexed(self) -> TreeNode:
        if self._root is None:
            for entry in self.listed():
                self._index(entry)
        assert self._root is not None
        return self._root

    def _search(self, entry: Entry, limit: i64) -> Entry | None:
        self._indexed()
        node = entry.node
        while node is not None:
            if node.entry.size <= limit:
                return node.entry
            if node.right is not None and node.right.least <= limit:
                return node.right.first_within(limit)
            while node.parent is not None and node.parent.right is node:
                node = node.parent
            node = node.parent
        return None

    def _index(self, entry: Entry) -> None:
        """Hang an entry that is in the list into the tree. One of its two neighbours there has room for it."""
        self._random = self._random * 48_271 % 2_147_483_647
        node = entry.node = TreeNode(entry, self._random)
        before = None if entry.before is None else entry.before.node
        after = None if entry.after is None else entry.after.node
        if before is not None and before.right is None:
            before.right, node.parent = node, before
        elif after is not None:
            after.left, node.parent = node, after
        else:
            self._root = node
        while node.parent is not None and node.parent.weight < node.weight:
            self._lift(node, node.parent)
        _update_from(node.parent)

    def _drop(self, node: TreeNode) -> None:
        while node.left is not None and node.right is not None:
            self._lift(node.left if node.left.weight > node.right.weight else node.right, node)
        self._replace(node, node.left or node.right)
        _update_from(node.parent)
        node.entry.node = None

    def _lift(self, node: TreeNode, parent: TreeNode) -> None:
        self._replace(parent, node)
        if parent.left is node:
            moved = parent.left = node.right
            node.right = parent
        else:
            moved = parent.right = node.left
            node.left = parent
        if moved is not None:
            moved.parent = parent
        parent.parent = node
        parent.update()
        node.update()

    def _replace(self, old: TreeNode, new: TreeNode | None) -> None:
        parent = old.parent
        if new is not None:
            new.parent = parent
        if parent is None:
            self._root = new
        elif parent.left is old:
            parent.left = new
        else:
            parent.right = new


def _update_from(node: TreeNode | None) -> None:
    while node is not None:
        node.update()
        node = node.parent
