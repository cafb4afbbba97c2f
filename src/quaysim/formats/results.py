"""A run's result as a file. docs/result-format.md describes it."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields as fields_of
from datetime import datetime
from numbers import Integral
from typing import Any

from quaysim.formats import version1
from quaysim.formats.output import FilePath, as_path, write_file
from quaysim.formats.site_plans import read_site, site_as_dict
from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import InputError
from quaysim.kernel.lazy import worked_out
from quaysim.scene.description import Description, Link, Part
from quaysim.scene.item_names import ItemName
from quaysim.scene.parameters import Parameter
from quaysim.scene.site import SitePlan
from quaysim.stats.chart_data import ChartData, ChartLayer
from quaysim.stats.engine.timeline import HOURS_IN_A_WEEK
from quaysim.stats.estimate import Estimate, Reason
from quaysim.stats.figures import ESTIMATES, Figures, Measure
from quaysim.stats.key_figures import DETAILS, KeyFigure
from quaysim.stats.traits import Trait, named_traits, trait_names
from quaysim.stats.warnings import ResultWarning, WarningCategory, warnings_as_dict

FORMAT = "quaysim result"
FORMAT_VERSION = 2

_Reader = Callable[[Any], Any]


def write_result(path: FilePath, fields: Mapping[str, Any], overwrite: bool) -> None:
    """Save the fields of a `Result`."""
    content = (
        {"format": FORMAT, "format_version": FORMAT_VERSION} | storable(fields) | warnings_as_dict(fields["warnings"])
    )
    write_file(path, json.dumps(content, separators=(",", ":")).encode() + b"\n", overwrite)


def read_result(path: FilePath) -> dict[str, Any]:
    """The fields of the `Result` in a file."""
    opening = json.dumps({"format": FORMAT}, separators=(",", ":"))[:-1].encode()
    try:
        saved = as_path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    try:
        content = json.loads(saved)
    except (ValueError, RecursionError):
        if saved.startswith(opening):
            raise _damaged(path, "it is cut short or garbled") from None
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{path} is not a saved result. Give a file made by save() or --save, or a study's folder.")
    version = content.get("format_version")
    if type(version) is int and version > FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}, but this quaysim reads {FORMAT_VERSION}. Upgrade it.")
    try:
        if version not in range(1, FORMAT_VERSION + 1):
            raise ValueError(f"there is no format version {version!r:.40}")
        fields: dict[str, Any] = _read_run({"description": {"parts": [], "links": []}, "charts": []} | content)
        fields["site"] = read_site(content["site"]) if "site" in content else SitePlan()
        fields["warnings"] = read_warnings(fields["warnings"], content.get("warning_details"))
    except ValueError as error:
        raise _damaged(path, str(error)) from None
    return fields


def _damaged(path: FilePath, how: str) -> InputError:
    return InputError(f"{path} is damaged ({how}). Restore it, or run the model again.")


def storable(value: Any) -> Any:
    if (type(value) is float and math.isfinite(value)) or value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Estimate):
        return storable(vars(worked_out(value))) | {
            "reason_code": value.reason.name.lower() if type(value.reason) is Reason else ""
        }
    if isinstance(value, SitePlan):
        return storable(site_as_dict(value))
    if isinstance(value, Figures | Description | Part | Link | Parameter | KeyFigure | ChartData | ChartLayer):
        return {each.name: storable(getattr(value, each.name)) for each in fields_of(value)}
    if isinstance(value, Trait):
        return trait_names(value)
    if isinstance(value, Measure | ItemName):
        return storable(value._asdict())
    if isinstance(value, Mapping):
        return {key: storable(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [storable(part) for part in value]
    if isinstance(value, datetime):
        return value.isoformat()
    # A user's own model may report NumPy's numbers, and ones that JSON cannot spell.
    if isinstance(value, Integral):
        return int(value)
    return float(value) if math.isfinite(value) else str(float(value))


def _exactly(expected: str, *types: type) -> _Reader:
    def read(value: object) -> object:
        if type(value) not in types:
            raise ValueError(f"{value!r:.40} is not {expected}")
        return value

    return read


_text, _truth, _whole = _exactly("text", str), _exactly("true or false", bool), _exactly("a whole number", int)
_finite, _list, _object = _exactly("a number", int, float), _exactly("a list", list), _exactly("an object", dict)


def _number(value: object) -> Any:
    if type(value) is float:
        return value
    if type(value) is int and not is_number(value):
        raise ValueError("the number is too large")
    return float(value) if isinstance(value, str) and value in ("inf", "-inf", "nan") else _finite(value)


def _optional_number(value: object) -> Any:
    return None if value is None else _number(value)


def _several(read: _Reader) -> _Reader:
    return lambda values: tuple(map(read, _list(values)))


def _named(read: _Reader) -> _Reader:
    return lambda values: {name: _field(values, name, read) for name in _object(values)}


def _record(make: Callable[..., Any], **readers: _Reader) -> _Reader:
    return lambda values: make(**{name: _field(_object(values), name, read) for name, read in readers.items()})


def _field(values: Mapping[str, Any], name: str, read: _Reader) -> Any:
    if name not in values:
        raise ValueError(f"{name!r} is missing")
    try:
        return read(values[name])
    except ValueError as error:
        raise ValueError(f"{name!r}: {error}") from None


def _whole_warning(category: str, **fields: Any) -> ResultWarning:
    return ResultWarning(category=WarningCategory.__members__.get(category.upper(), WarningCategory.OTHER), **fields)


def read_warnings(texts: Sequence[str], details: object) -> tuple[ResultWarning, ...]:
    """From the two lists that are saved. Format 1 has no `details`."""
    warnings: tuple[ResultWarning, ...] = _read_details(
        [version1.warning_details(text) for text in texts] if details is None else details
    )
    if len(warnings) != len(texts):
        raise ValueError("the warnings and their details differ in number")
    return warnings


def _whole_estimate(reason: str, reason_code: str, **fields: Any) -> Estimate:
    for first, second in (("values", "weights"), ("series", "series_times")):
        if len(fields[first]) != len(fields[second]):
            raise ValueError(f"{first} and {second} differ in length")
    if {len(fields["series_min"]), len(fields["series_max"])} not in ({0}, {len(fields["series"])}):
        raise ValueError("series, series_min and series_max differ in length")
    if len(fields["week"]) not in (0, HOURS_IN_A_WEEK):
        raise ValueError(f"week does not have {HOURS_IN_A_WEEK} hours")
    return Estimate(reason=Reason.__members__.get(reason_code.upper(), reason), **fields)


def _whole_description(parts: tuple[Part, ...], links: tuple[Link, ...], **declared: Any) -> Description:
    if unknown := {end for link in links for end in (link.source, link.target)} - {part.path for part in parts}:
        raise ValueError(f"a link ends at {min(unknown)!r:.40}, which is no part")
    return Description(parts, links, **declared)


# The fields are spelled out, so that the format does not change along with the classes.
_read_details = _several(
    _record(_whole_warning, parts=_several(_text), **dict.fromkeys(("category", "finding", "remedy", "scope"), _text))
)
_read_coded_estimate = _record(
    _whole_estimate,
    reason=_text,
    reason_code=_text,
    **dict.fromkeys(("mean", "std", "min", "max", "low", "high"), _optional_number),
    **dict.fromkeys(("series_times", "series", "values", "weights"), _several(_number)),
    **dict.fromkeys(("series_min", "series_max", "batch_means"), _several(_number)),
    week=_several(_optional_number),
)
_NOT_IN_EVERY_ESTIMATE: dict[str, Any] = {"series_min": [], "series_max": [], "batch_means": [], "week": []}


def _read_estimate(values: Any) -> Any:
    code = version1.reason_code(_field(_object(values), "reason", _text))
    return _read_coded_estimate(_NOT_IN_EVERY_ESTIMATE | {"reason_code": code} | values)


def _read_traits(names: object) -> Trait:
    return named_traits(_several(_text)(names))


_read_layer = _record(
    ChartLayer,
    kind=_text,
    name=_text,
    x=_several(_number),
    y=_several(_number),
    labels=_several(_text),
    on_right=_truth,
)
_read_chart = _record(
    ChartData,
    layers=_several(_read_layer),
    **dict.fromkeys(("title", "x_title", "y_title", "right_title", "caption"), _text),
    **dict.fromkeys(("x_range", "y_range"), _several(_number)),
)
_NOT_IN_EVERY_FILE = {"table": {}, "traits": [], "wait": storable(Estimate()), "waited_for": {}, "charts": []}
_read_part = _record(
    Figures,
    charts=_several(_read_chart),
    table=_named(_several(_exactly("a text or a number", str, int, float))),
    measures=_named(_record(Measure, value=_optional_number, unit=_text, is_total=_truth)),
    **dict.fromkeys(("label", "kind", "group", "unit", "lane_set"), _text),
    **dict.fromkeys(("entered", "left", "lost", "inside"), _number),
    **dict.fromkeys(("time", "occupancy", "utilization", "blocked", "value", "wait"), _read_estimate),
    waited_for=_named(_number),
    traits=_read_traits,
    **dict.fromkeys(("busy_time", "duty_time", "servers", "capacity"), _optional_number),
)


def _read_figures(values: object) -> Any:
    return _read_part(_NOT_IN_EVERY_FILE | _object(values))


def _read_drawn_part(values: object) -> Any:
    texts = dict.fromkeys(("label", "kind", "group", "lane_set"), _text)
    return _record(Part, traits=_read_traits, **texts)(_NOT_IN_EVERY_FILE | _object(values))


def _whole_key_figure(**fields: Any) -> KeyFigure:
    name, _, detail = fields["measure"].partition(".")
    if name in ESTIMATES and detail not in ("", *DETAILS):
        raise ValueError(f"there is no measure {fields['measure']!r:.40}")
    return KeyFigure(**fields)


def read_description(values: object) -> Any:
    return _read_description({"key_figures": [], "item_names": {}, "notes": {}, "parameters": {}} | _object(values))


_read_key_figure = _record(
    _whole_key_figure,
    scale=_number,
    **dict.fromkeys(("name", "label", "measure", "unit"), _text),
    **dict.fromkeys(("at_least", "at_most"), _optional_number),
)
_read_description = _record(
    _whole_description,
    key_figures=_several(_read_key_figure),
    item_names=_named(_record(ItemName, one=_text, many=_text)),
    notes=_named(_text),
    parameters=_named(_record(Parameter, description=_text, unit=_text)),
    parts=_several(_read_drawn_part),
    links=_several(_record(Link, source=_text, target=_text, kind=_text, is_side=_truth, output=_whole)),
)
_read_run = _record(
    dict,
    name=_text,
    parameters=_object,
    seed=_whole,
    replication=_whole,
    start=lambda value: datetime.fromisoformat(_text(value)),
    time_unit=_text,
    warmup=_number,
    duration=_number,
    warnings=_several(_text),
    nodes=_named(_read_figures),
    description=read_description,
    charts=_several(_read_chart),
)
