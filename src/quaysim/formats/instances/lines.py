"""The lines of a benchmark file, which know their numbers."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from quaysim.kernel.errors import InputError, ModelError

_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?")
_LARGEST = 1e9


class InstanceLine(NamedTuple):
    number: int
    text: str

    def error(self, problem: str) -> InputError:
        return InputError(f"Line {self.number}: {problem}")

    def cells(self, names: Sequence[str]) -> list[str]:
        """Its cells, which are one number for each name."""
        cells = self.text.split()
        if len(cells) != len(names):
            shown = f" ({', '.join(names)})" if len(set(names)) > 1 else ""
            raise self.error(f"it must have {len(names)} numbers{shown} with spaces between them, not {len(cells)}.")
        for name, cell in zip(names, cells, strict=True):
            self.read(name, cell)
        return cells

    def numbers(self, names: Sequence[str]) -> list[float]:
        return [float(cell) for cell in self.cells(names)]

    def read(self, name: str, cell: str) -> float:
        if not is_numeral(cell) or abs(float(cell)) > _LARGEST:
            raise self.error(f"{name} must be a number such as 12.5, of at most {_LARGEST:,.0f}, not {cell!r:.40}.")
        return float(cell)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name this line in an error from code that knows nothing of files."""
        try:
            yield
        except ModelError as error:
            raise self.error(str(error)) from None


def is_numeral(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def lines_of(text: str) -> list[InstanceLine]:
    """Those that are not blank."""
    return [
        InstanceLine(number, line.strip()) for number, line in enumerate(text.splitlines(), start=1) if line.strip()
    ]
