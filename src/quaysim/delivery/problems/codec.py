"""Problems as JSON. A record is an object that names its "type", and only known types are built."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from typing import Any

from quaysim.delivery.problems import areas, conditions, events
from quaysim.kernel.errors import InputError, ModelError, QuaysimError, suggest

_VERSION = 1
_BUILT_IN = (
    *(events.AddDepot, events.AddVehicle, events.AddParcel, events.TimeOut, events.MultiplyLimit),
    *(conditions.TimeLimit, conditions.TimedOut, conditions.AllDelivered, conditions.AnyTardiness),
    *(conditions.And, conditions.Or, conditions.Not),
    *(areas.PlaneArea, areas.MapArea, areas.MatrixArea),
)


def dumps(record: object) -> str:
    try:
        return json.dumps({"version": _VERSION} | _plain(record), default=_plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ModelError(f"The problem cannot be written as JSON: {error}") from None


def loads(text: str, types: Sequence[type]) -> object:
    for kind in types:
        if not (isinstance(kind, type) and is_dataclass(kind)):
            raise ModelError(f"types= takes dataclasses, not {kind!r:.200}.")
    try:
        data = json.loads(text)
        version = data.pop("version", None) if isinstance(data, dict) else None
        if version != _VERSION:
            raise InputError(f'A problem must have "version": {_VERSION}, not {version!r}. Write it with to_json().')
        return _built(data, {kind.__name__: kind for kind in (*_BUILT_IN, *types)}, "problem")
    except json.JSONDecodeError as error:
        raise InputError(f"Line {error.lineno}, column {error.colno} is not JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError("The JSON is nested too deeply to be a problem.") from None
    except ValueError as error:
        raise InputError(str(error)) from None


def _plain(record: Any) -> dict[str, Any]:
    if not is_dataclass(record):
        raise TypeError(f"{record!r:.60} is not plain data. Use numbers, text, tuples and dataclasses.")
    values = {field.name: getattr(record, field.name) for field in fields(record)}
    if "type" in values:
        raise TypeError(f"{type(record).__name__} has a field called 'type', which JSON needs. Rename it.")
    return {"type": type(record).__name__} | values


def _built(data: Any, types: Mapping[str, type], path: str) -> Any:
    if isinstance(data, list):
        return tuple(_built(item, types, f"{path}[{index}]") for index, item in enumerate(data))
    if not isinstance(data, dict):
        return data
    values = {name: _built(value, types, f"{path}.{name}") for name, value in data.items()}
    if "type" not in values:
        return values
    name = str(values.pop("type"))
    if name not in types:
        raise InputError(f"{path} has the unknown type {name!r}. {suggest(name, types)} Pass your own in types=.")
    is_needed = {field.name: field.default is field.default_factory is MISSING for field in fields(types[name])}
    if unknown := [key for key in values if key not in is_needed]:
        raise InputError(f"{path} cannot have {unknown[0]!r}. {suggest(unknown[0], is_needed)}")
    if missing := [key for key in is_needed if is_needed[key] and key not in values]:
        raise InputError(f"{path} needs {missing[0]!r}.")
    try:
        return types[name](**values)
    except QuaysimError as error:
        raise InputError(f"{path}: {error}") from None
