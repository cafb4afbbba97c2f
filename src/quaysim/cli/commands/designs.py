"""`quaysim workbook`, and the designs that other commands take from one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from quaysim.cli.loading import load_function, read_settings
from quaysim.cli.options import Flag, Settings
from quaysim.cli.outputs import anchored
from quaysim.experiment.workbook import Designs, write_workbook
from quaysim.kernel.errors import InputError, QuaysimError, UnknownNameError, listing, suggest
from quaysim.simulation.scenario import Scenario, ScenarioFunction


def workbook(model: str, file: Path, /, *, settings: Settings = None, overwrite: Flag = False) -> int:
    """Write a model's parameters to a workbook, in which a client fills in a column for each design.

    Args:
        model: A model file or the name of an example. FILE:NAME chooses among several scenarios.
        file: The .xlsx file to write. Give it to run, sweep, what-if, limit or validate as --workbook.
        settings: A value for the base design, as in --set gates=7. Repeat it for more.
        overwrite: Let the workbook replace a file.
    """
    path, function = anchored(file), load_function(model)
    values = read_settings(function, settings or ())
    write_workbook(function(**values) if values else function, path, overwrite=overwrite)
    print(f"Wrote {file}")
    return 0


@contextmanager
def chosen_designs(
    function: ScenarioFunction[...], file: Path | None, names: Sequence[str], overruling: Mapping[str, Any]
) -> Iterator[dict[str, dict[str, Any]] | None]:
    """The designs with these names, or all. If the model refuses one within the block, its cell is named."""
    if file is None:
        if names:
            raise InputError("--design names a column of a workbook. Give that too, as in --workbook designs.xlsx.")
        yield None
        return
    designs = Designs.read(function, file)
    values = designs.values()
    for name in names:
        if name not in values:
            raise UnknownNameError(f"{file} has no design {name!r} that is filled in. {suggest(name, values)}")
    chosen = {name: values[name] for name in names} or values
    try:
        yield chosen
    except (QuaysimError, ArithmeticError, ValueError, LookupError):
        if blamed := designs.blamed(overruling, list(chosen)):
            raise blamed from None
        raise


@contextmanager
def one_design(model: str, settings: Iterable[str], file: Path | None, name: str | None) -> Iterator[Scenario]:
    """The scenario with the values of a workbook's design, if one is given, and then those of --set."""
    function = load_function(model)
    own = read_settings(function, settings)
    with chosen_designs(function, file, [] if name is None else [name], own) as designs:
        first, *others = (designs or {"": {}}).values()
        if not others:
            yield function(**first | own)
            return
    raise InputError(f"{file} has the designs {listing(designs or ())}. Choose one with --design, or sweep them all.")
