"""An index of numbered points, for finding those near a place without looking at all of them."""

import math
from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i32, i64

from quaysim.kernel.engine.backlog import zeros

_NONE: Final[i64] = -1
_POINTS_PER_CELL: Final = 1.5
# A few stray points must not stretch the grid, so this share at each border may fall into its outer cells.
_STRAYS: Final[i64] = 64


@final
class CellGrid:
    """A grid with a linked list of points in each cell. It lays itself out again when it no longer fits them."""

    def __init__(self) -> None:
        self.xs = vec[float]()
        self.ys = vec[float]()
        # The numbers of the points that the last `search` found, up to its count.
        self.found = zeros(16)
        self._cell = vec[i64]()
        self._next = vec[i64]()
        self._previous = vec[i64]()
        self._first = vec[i64]([_NONE])
        self._left = 0.0
        self._bottom = 0.0
        self._per_unit = 0.0
        self._columns: i64 = 1
        self._rows: i64 = 1
        self.count: i64 = 0
        # Work that a better layout might have saved, and how much of it to put up with.
        self._waste: i64 = 0
        self._patience: i64 = 4
        # For `search_disc`: the points cell by cell, and where each cell's begin.
        self._is_packed = False
        self._packed = vec[i32]()
        self._starts = vec[i32]()

    def place(self, point: i64, x: float, y: float) -> None:
        """Add a point or move it."""
        if point >= len(self.xs):
            more = point + 1 + len(self.xs) // 2
            self.xs = extend(self.xs, vec[float]([0.0] * more))
            self.ys = extend(self.ys, vec[float]([0.0] * more))
            self._cell = extend(self._cell, vec[i64]([_NONE] * more))
            self._next = extend(self._next, zeros(more))
            self._previous = extend(self._previous, zeros(more))
        self.xs[point] = x
        self.ys[point] = y
        cell = self._row_of(y) * self._columns + self._column_of(x)
        if cell != self._cell[point]:
            self.remove(point)
            self._link(point, cell)

    def remove(self, point: i64) -> None:
        if point >= len(self._cell) or self._cell[point] == _NONE:
            return
        before, after = self._previous[point], self._next[point]
        if before == _NONE:
            self._first[self._cell[point]] = after
        else:
            self._next[before] = after
        if after != _NONE:
            self._previous[after] = before
        self._cell[point] = _NONE
        self._is_packed = False
        self.count -= 1

    def search(self, left: float, bottom: float, right: float, top: float) -> i64:
        """Put the points in a rectangle, borders included, into `found` in no set order, and return their count."""
        self._lay_out_if_due()
        xs, ys, following = self.xs, self.ys, self._next
        first_column, last_column = self._column_of(left), self._column_of(right)
        count: i64 = 0
        work: i64 = 0
        for row in range(self._row_of(bottom), self._row_of(top) + 1):
            for cell in range(row * self._columns + first_column, row * self._columns + last_column + 1):
                point = self._first[cell]
                work += 1
                while point != _NONE:
                    work += 1
                    if left <= xs[point] <= right and bottom <= ys[point] <= top:
                        if count == len(self.found):
                            self.found = append(self.found, point)
                        else:
                            self.found[count] = point
                        count += 1
                    point = following[point]
        self.note_work(work, count)
        return count

    def search_disc(self, x: float, y: float, radius: float, other_than: i64, found: vec[i64]) -> i64:
        """Put the points in a disc, border included, into `found`, which has room for all, and return their count.

        It is quicker than `search` where many searches come between two moves.
        """
        self._lay_out_if_due()
        if not self._is_packed:
            self._pack()
        # The square is a little larger, so that rounding at its border loses nothing.
        half = radius * (1.0 + 1e-9)
        xs, ys, packed, starts = self.xs, self.ys, self._packed, self._starts
        first_column, last_column = self._column_of(x - half), self._column_of(x + half)
        count: i64 = 0
        work: i64 = 0
        for row in range(self._row_of(y - half), self._row_of(y + half) + 1):
            start = i64(starts[row * self._columns + first_column])
            end = i64(starts[row * self._columns + last_column + 1])
            work += end - start + 1
            for i in range(start, end):
                point = i64(packed[i])
                across, up = xs[point] - x, ys[point] - y
                # Counted without a branch, which the processor would often guess wrong.
                found[count] = point
                count += i64((math.sqrt(across * across + up * up) <= radius) & (point != other_than))
        self.note_work(work, count)
        return count

    def note_work(self, work: i64, wanted: i64) -> None:
        """It has taken `work` steps to find `wanted` points."""
        self._waste += max(work - 4 * wanted - 32, 0)

    def spacing(self) -> float:
        """About how far apart the points are, or 0 if that is not known."""
        return 1.0 / self._per_unit if self._per_unit > 0.0 else 0.0

    def _column_of(self, x: float) -> i64:
        return _within((x - self._left) * self._per_unit, self._columns)

    def _row_of(self, y: float) -> i64:
        return _within((y - self._bottom) * self._per_unit, self._rows)

    def _link(self, point: i64, cell: i64) -> None:
        after = self._first[cell]
        self._cell[point] = cell
        self._previous[point] = _NONE
        self._next[point] = after
        self._first[cell] = point
        if after != _NONE:
            self._previous[after] = point
        self._is_packed = False
        self.count += 1

    def _pack(self) -> None:
        """A counting sort."""
        cells = len(self._first)
        if len(self._packed) < self.count or len(self._starts) != cells + 1:
            self._packed, self._starts = vec[i32]([0] * len(self._cell)), vec[i32]([0] * (cells + 1))
        packed, starts = self._packed, self._starts
        for index in range(cells + 1):
            starts[index] = 0
        for cell in self._cell:
            if cell != _NONE:
                starts[cell] += 1
        for index in range(cells):
            starts[index + 1] += starts[index]
        for point in range(len(self._cell)):
            cell = self._cell[point]
            if cell != _NONE:
                starts[cell] -= 1
                packed[i64(starts[cell])] = i32(point)
        self._is_packed = True

    def _lay_out_if_due(self) -> None:
        if self._waste > self._patience * self.count + 64:
            self._lay_out()

    def _lay_out(self) -> None:
        points = [point for point in range(len(self._cell)) if self._cell[point] != _NONE]
        self._waste = 0
        if not points:
            return
        xs, ys = sorted([self.xs[point] for point in points]), sorted([self.ys[point] for point in points])
        skipped = self.count // _STRAYS
        width, height = xs[-1 - skipped] - xs[skipped], ys[-1 - skipped] - ys[skipped]
        cells = float(self.count) / _POINTS_PER_CELL
        side = max(math.sqrt(width * height / cells), max(width, height) / cells)
        per_unit = 1.0 / side if side > 1e-150 else 0.0
        # Where the points are clumped, no layout helps, so trying again must become ever rarer.
        is_same = 0.8 * per_unit <= self._per_unit <= 1.25 * per_unit
        self._patience = self._patience * 2 if is_same else 4
        self._left, self._bottom, self._per_unit = xs[skipped], ys[skipped], per_unit
        self._columns, self._rows = i64(width * per_unit) + 1, i64(height * per_unit) + 1
        self._first = vec[i64]([_NONE] * (self._columns * self._rows))
        self.count = 0
        for point in points:
            self._link(point, self._row_of(self.ys[point]) * self._columns + self._column_of(self.xs[point]))


def _within(position: float, count: i64) -> i64:
    if not position > 0.0:
        return 0
    return i64(position) if position < float(count) else count - 1
