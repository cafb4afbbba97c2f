"""Units of distance and speed."""

from quaysim.kernel.errors import ModelError, suggest


def _by_name(*units: tuple[float, str, str]) -> dict[str, float]:
    sizes: dict[str, float] = {}
    for size, symbols, words in units:
        plurals = [f"{word}s" for word in words.split(",")]
        sizes |= dict.fromkeys([*symbols.split(","), *words.split(","), *plurals], size)
    return sizes


_METRES = _by_name(
    (1.0, "m", "metre,meter"),
    (1000.0, "km", "kilometre,kilometer"),
    (0.01, "cm", "centimetre,centimeter"),
    (0.001, "mm", "millimetre,millimeter"),
    (1609.344, "mi", "mile"),
    (0.3048, "ft,feet", "foot"),
    (0.9144, "yd", "yard"),
    (1852.0, "nmi", "nautical mile"),
)
_SECONDS = _by_name(
    (0.001, "ms", "millisecond"),
    (1.0, "s,sec", "second"),
    (60.0, "min", "minute"),
    (3600.0, "h,hr", "hour"),
    (86400.0, "d", "day"),
)
_NAMED_SPEEDS = {"mph": "mi/h", "kph": "km/h", "kmh": "km/h"} | dict.fromkeys(("kn", "kt", "knot", "knots"), "nmi/h")


def metres_in(distance_unit: str) -> float:
    """The metres in one `distance_unit`, such as "km" or "nautical miles"."""
    name = _plain(distance_unit)
    if name not in _METRES:
        raise ModelError(f"{distance_unit!r} is not a unit of distance. {suggest(distance_unit, _METRES)}")
    return _METRES[name]


def metres_per_second_in(speed_unit: str) -> float:
    """The metres per second in one `speed_unit`, such as "km/h", "mph", "knots" or "feet per minute"."""
    name = _plain(speed_unit)
    distance, _, time = (part.strip() for part in _NAMED_SPEEDS.get(name, name).replace(" per ", "/").partition("/"))
    if distance not in _METRES or time not in _SECONDS:
        raise ModelError(
            f"{speed_unit!r} is not a unit of speed. Give a distance over a time, such as 'km/h' or 'm/s', "
            "or 'mph' or 'knots'."
        )
    return _METRES[distance] / _SECONDS[time]


def _plain(unit: object) -> str:
    return str(unit).strip().lower()
