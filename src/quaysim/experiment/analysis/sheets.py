"""The sheets that tell the reader of a study's workbook what its figures are of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from quaysim.experiment.analysis.evidence import Evidence
from quaysim.experiment.outcomes import Figure
from quaysim.experiment.points import Shown
from quaysim.experiment.stores.manifest import Manifest
from quaysim.formats.tables.run_sheets import SHARE, sheet, warnings_sheet
from quaysim.stats.figures import COUNTS, SHARE_OF
from quaysim.stats.warnings import ResultWarning, warnings_as_dict

if TYPE_CHECKING:
    import polars as pl


def study_sheets(
    evidence: Evidence, warnings: Iterable[ResultWarning], baseline: str | None
) -> dict[str, pl.DataFrame]:
    manifest = evidence.manifest
    settings = {
        "scenario": ", ".join(manifest.scenarios),
        "seed": manifest.seed,
        "replications": evidence.replications_done,
        "repeats": manifest.repeats,
        "warmup": manifest.own_warmup if manifest.warmup is None else manifest.warmup,
        "until": manifest.own_until if manifest.until is None else manifest.until,
        "time_unit": manifest.time_unit,
        **({"baseline": baseline} if baseline else {}),
        **manifest.versions,
    }
    units = ((*figure, unit) for figure in evidence.figures if (unit := _unit(evidence, figure)))
    return {
        "warnings": warnings_sheet(warnings_as_dict(warnings)),
        "parameters": sheet(("parameter", "value", "kind"), _parameters(manifest)),
        "study": sheet(("setting", "value"), settings.items()),
        "units": sheet(("label", "measure", "unit"), units),
    }


def _parameters(manifest: Manifest) -> Iterator[tuple[str, Shown, str]]:
    for name in manifest.points[0].values:
        for value in dict.fromkeys(point.values[name] for point in manifest.points):
            yield name, value, "varied"
    for kind, values in (("fixed", manifest.fixed), ("default", manifest.defaults)):
        yield from ((name, value, kind) for name, value in values.items())


def _unit(evidence: Evidence, figure: Figure) -> str:
    measure = figure[1]
    is_share = measure.partition(".")[0] == "utilization" or measure.startswith(SHARE_OF)
    return evidence.unit(figure) or (SHARE if is_share else "items" if measure in COUNTS else "")
