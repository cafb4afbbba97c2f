"""A workbook in which a client fills in a column for each design."""

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from quaysim.formats.output import FilePath, as_path, check_output, write_file
from quaysim.formats.reading import read_file
from quaysim.formats.tables.cells import Cells
from quaysim.formats.tables.options import FileLayout
from quaysim.formats.tables.rows import find_column, fold
from quaysim.formats.tables.sheets.cell_errors import cell_errors
from quaysim.formats.tables.sheets.files import read_cells
from quaysim.formats.tables.values.numerals import read_numbers
from quaysim.kernel.checks import check_kind, is_number
from quaysim.kernel.errors import InputError, ModelError, QuaysimError, suggest
from quaysim.simulation.scenario import Scenario, ScenarioFunction
from quaysim.simulation.settings import as_text, choices_of, reader_of

_PARAMETER, _DESCRIPTION, _UNIT, _BASE = "Parameter", "Description", "Unit", "Base"
_NO_DESIGNS = frozenset(
    map(fold, (_PARAMETER, _DESCRIPTION, _UNIT, "Note", "Notes", "Comment", "Comments", "Remarks", "Source"))
)
_EMPTY_DESIGNS = ("Design A", "Design B", "Design C")
_ADVICE = f"Fill in a column for each design, and name it in the heading. An empty cell has the value under {_BASE}."
_HEADER_ROW = 3
# What the reader of tables calls a column without a heading.
_UNNAMED = re.compile(r"column_\d+")


def write_workbook(scenario: ScenarioFunction[...] | Scenario, path: FilePath, *, overwrite: bool = False) -> None:
    """Write the parameters, with their descriptions, units and values, to an .xlsx file with empty columns for designs.

    A parameter that a cell cannot hold, such as a function, is left out.
    """
    from xlsxwriter import Workbook

    function, values = _function_and_values(scenario)
    if as_path(path).suffix.lower() != ".xlsx":
        raise InputError(f"A workbook is an Excel file, so {path} must end in .xlsx.")
    check_output(path, overwrite)
    names = [name for name in function.declared if reader_of(function, name) and as_text(values.get(name)) is not None]
    if not names:
        raise ModelError(f"{function.name} has no parameter that a cell can hold. Give it some, as in gates: int = 6.")
    with Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        sheet, text = book.add_worksheet("Designs"), book.add_format({"text_wrap": True, "valign": "top"})
        heading = book.add_format({"bold": True, "bottom": 1})
        entry = book.add_format(
            {"bg_color": "#FFF9E5", "border": 1, "border_color": "#D9D9D9", "align": "right", "valign": "top"}
        )
        sheet.write_string(0, 0, f"Assumptions for {function.name}", book.add_format({"bold": True, "font_size": 14}))
        sheet.write_string(1, 0, _ADVICE)
        sheet.write_row(_HEADER_ROW, 0, (_PARAMETER, _DESCRIPTION, _UNIT), heading)
        sheet.write_row(
            _HEADER_ROW, 3, (_BASE, *_EMPTY_DESIGNS), book.add_format({"bold": True, "bottom": 1, "align": "right"})
        )
        for row, name in enumerate(names, _HEADER_ROW + 1):
            about, value = function.declared[name], values.get(name)
            for column, words in enumerate((name, about.description, about.unit)):
                sheet.write_string(row, column, words, text)
            sheet.write_row(row, 3, [None] * (1 + len(_EMPTY_DESIGNS)), entry)
            if isinstance(value, int | float) and is_number(value) and abs(value) < 1e15:
                sheet.write_number(row, 3, value, entry)
            elif name in values:
                sheet.write_string(row, 3, as_text(value), entry)
            if choices := choices_of(function, name):
                sheet.data_validation(row, 3, row, 50, {"validate": "list", "source": choices})
        for first, last, width in (
            (0, 0, max(map(len, (*names, _PARAMETER))) + 3),
            (1, 1, 52),
            (2, 2, 14),
            (3, 50, 14),
        ):
            sheet.set_column(first, last, width)
        sheet.freeze_panes(_HEADER_ROW + 1, 1)
    write_file(path, content.getvalue(), overwrite)


def read_designs(scenario: ScenarioFunction[...] | Scenario, path: FilePath) -> dict[str, dict[str, Any]]:
    """The values of each design in a workbook, by its name. It suits `Experiment(designs=)`.

    The first design is the base, whose values stand for the empty cells of the others.
    """
    return Designs.read(_function_and_values(scenario)[0], path).values()


class _FilledCell(NamedTuple):
    value: Any
    place: str


@dataclass(frozen=True)
class Designs:
    """The cells that are filled in, by design and parameter."""

    function: ScenarioFunction[...]
    entries: Mapping[str, Mapping[str, _FilledCell]]

    @classmethod
    def read(cls, function: ScenarioFunction[...], path: FilePath) -> "Designs":
        cells = read_cells(as_path(path), _PARAMETER, FileLayout(None, None, None, "utf-8", None))
        if problem := next(iter(cells.problems.values()), None):
            raise InputError(problem)
        for error in cell_errors(read_file(as_path(path))):
            if cells.source.endswith(f"sheet {error.sheet!r}"):
                raise InputError(f"{cells.source}: cell {error.address} {error.problem}")
        columns = [name for name in cells.frame.columns if fold(name) not in _NO_DESIGNS]
        columns.sort(key=lambda name: fold(name) != fold(_BASE))
        rows = dict(_parameter_rows(function, cells, columns))
        entries = {
            column: {
                name: _entry(function, cells, name, row, column)
                for name, row in rows.items()
                if cells.frame[row, column] is not None
            }
            for column in columns
        }
        # A column that was left empty is no design, unless it is the base.
        if not (designs := {name: own for name, own in entries.items() if own or name == columns[0]}):
            raise InputError(f"{cells.source} has no design. Add a column of values, with its name as the heading.")
        if unnamed := [entry for name, own in designs.items() if _UNNAMED.fullmatch(name) for entry in own.values()]:
            raise InputError(f"{unnamed[0].place} has a value, but no heading. Give that design a name.")
        return cls(function, designs)

    def values(self) -> dict[str, dict[str, Any]]:
        base = next(iter(self.entries.values()))
        return {
            design: {name: entry.value for name, entry in {**base, **own}.items()}
            for design, own in self.entries.items()
        }

    def blamed(self, overruling: Mapping[str, Any], designs: list[str]) -> InputError | None:
        """The error of the first of these designs that the model refuses, with the cell that is at fault."""
        base = next(iter(self.entries.values()))
        for design in designs:
            entries = {
                name: entry for name, entry in {**base, **self.entries[design]}.items() if name not in overruling
            }
            values = {name: entry.value for name, entry in entries.items()} | dict(overruling)
            if (error := self._refusal(values)) is None:
                continue
            for name, entry in entries.items():
                others = {other: value for other, value in values.items() if other != name}
                if self._refusal(others) is None:
                    return InputError(f"{entry.place}: the model refuses {name} = {entry.value!r:.200}. {error}")
        return None

    def _refusal(self, values: Mapping[str, Any]) -> Exception | None:
        try:
            self.function(**values).start(real_time=False)
        except (QuaysimError, ArithmeticError, ValueError, LookupError) as error:
            return error
        return None


def _function_and_values(scenario: ScenarioFunction[...] | Scenario) -> tuple[ScenarioFunction[...], dict[str, Any]]:
    check_kind("What a workbook is for", scenario, ScenarioFunction | Scenario, "a function with @qs.scenario")
    if isinstance(scenario, Scenario):
        return scenario.function, dict(scenario.parameters)
    declared = scenario.signature.parameters.values()
    return scenario, {each.name: each.default for each in declared if each.default is not each.empty}


def _parameter_rows(function: ScenarioFunction[...], cells: Cells, designs: list[str]) -> Iterator[tuple[str, int]]:
    """Each parameter, and the index of its row. A row without values, such as a heading or a remark, is passed over."""
    frame, known = cells.frame, {fold(name): name for name in function.declared}
    units = next((frame[name] for name in frame.columns if fold(name) == fold(_UNIT)), None)
    seen: dict[str, int] = {}
    for row, written in enumerate(frame[find_column(_PARAMETER, frame.columns, cells.source)]):
        if all(frame[row, design] is None for design in designs):
            continue
        place = f"{cells.source}, {cells.line_word} {cells.lines[row]}"
        if written is None:
            raise InputError(f"{place} has values, but no name under {_PARAMETER!r}. Name it, or clear the row.")
        if (name := written if written in function.declared else known.get(fold(str(written)))) is None:
            raise InputError(
                f"{place}: {function.name} has no parameter {written!r}. {suggest(written, known.values())}"
            )
        if name in seen:
            raise InputError(f"{place}: {name} is in {cells.line_word} {seen[name]} too. Delete one of them.")
        own_unit = function.declared[name].unit
        if own_unit and units is not None and units[row] and fold(str(units[row])) != fold(own_unit):
            raise InputError(f"{place}: the model takes {name} in {own_unit}, not in {units[row]}. Convert the values.")
        seen[name] = cells.lines[row]
        yield name, row


def _entry(function: ScenarioFunction[...], cells: Cells, name: str, row: int, design: str) -> _FilledCell:
    place = f"{cells.source}, {cells.line_word} {cells.lines[row]}, column {design!r}"
    if (reader := reader_of(function, name)) is None:
        raise InputError(f"{place}: {name} has a type that a cell cannot hold. Delete the row.")
    text = str(cells.frame[row, design])
    try:
        spelling = text
        if design in cells.stored and is_number(stored := cells.stored[design][row]):
            spelling = repr(stored).removesuffix(".0")
        elif function.numeric_types(name) or is_number(function.signature.parameters[name].default):
            # As people type it: 1 200, or 0,5.
            numbers = read_numbers(cells, cells.frame[design].slice(row, 1).cast(str), None)
            spelling = text if numbers is None or numbers[0] is None else repr(numbers[0])
        return _FilledCell(reader.read(spelling), place)
    except InputError:
        raise InputError(
            f"{place}: {text!r} could have a decimal mark or one of thousands. Write it without."
        ) from None
    except ValueError:
        raise InputError(f"{place}: {name} must be {reader.expected}, not {text!r:.200}.") from None
