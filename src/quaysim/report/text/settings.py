"""The values of parameters, as a reader other than the modeller should see them."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath

from quaysim.stats.warnings import ResultWarning

# A path is saved as text. It is known by its root, or by a folder and a suffix, which "km/h" and "Site/Gate" lack.
_PATH = re.compile(r"(?:[A-Za-z]:|~|\.\.?)?[/\\].*[^/\\].*|[^:\n]*[/\\][^/\\\n]*\.[A-Za-z]\w{0,7}")
_QUOTED = re.compile(r"""(?<=')[^']*(?=')|(?<=")[^"]*(?=")""")


def spelled_setting(value: object) -> str:
    """A number with six significant digits, or all its whole ones, and a file by its name alone."""
    if isinstance(value, float):
        return f"{value:.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spelled_setting, value))}]"
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{name}: {spelled_setting(each)}' for name, each in value.items())}}}"
    # The text of an object, such as Log('/home/anna/calls.csv'), may hold a path too.
    return _QUOTED.sub(lambda found: _file_name(found[0]), _file_name(str(value)))


def without_folders(warning: ResultWarning, parameters: Mapping[str, object]) -> ResultWarning:
    """With the name alone for each file that is a parameter."""
    finding, remedy = warning.finding, warning.remedy
    for text in _texts(parameters):
        finding, remedy = (each.replace(text, _file_name(text)) for each in (finding, remedy))
    return ResultWarning(finding, remedy, warning.category, warning.parts, warning.scope)


def _file_name(text: str) -> str:
    # Windows' rules take both kinds of slash.
    return PureWindowsPath(text).name or text if len(text) < 4096 and _PATH.fullmatch(text) else text


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | Mapping):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(each)
