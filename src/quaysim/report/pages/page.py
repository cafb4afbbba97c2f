"""Writes a report as one HTML file that needs nothing else."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from quaysim.formats.output import FilePath, as_path, check_output, write_file
from quaysim.kernel.errors import InputError
from quaysim.report import ASSETS
from quaysim.report.charts.plotting import Chart, plotly_script
from quaysim.report.diagram.sheets import print_sheets
from quaysim.report.text.settings import spelled_setting
from quaysim.report.text.spelling import printable, readable, shortened
from quaysim.version import __version__

_LONGEST_SETTING = 300
# A name as `repr` quotes it. An apostrophe within a word opens nothing.
_QUOTED = re.compile(r"""(?<!\w)('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
_INTERVAL = re.compile(r"\(\S+ to \S+\)")


class Panel(NamedTuple):
    """A chart, and the words that say what it shows."""

    title: str
    caption: str
    chart: Chart


def check_report(path: FilePath, overwrite: bool) -> None:
    if as_path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, so {path} must end in .html. For a PDF, print it from a browser.")
    check_output(path, overwrite)


def write_page(
    path: FilePath, overwrite: bool, template: str, panels: Sequence[Panel], names: Iterable[str], **content: Any
) -> None:
    """Fill a template of assets/. Where a sentence quotes one of `names`, it is set in bold."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markupsafe import Markup

    check_report(path, overwrite)
    quoted = {repr(name): name for name in names}

    def with_names(sentence: str) -> Markup:
        return Markup().join(
            Markup("<b>{}</b>").format(printable(quoted[piece])) if piece in quoted else readable(piece)
            for piece in _QUOTED.split(sentence)
        )

    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: readable(value) if type(value) is str else value,
    )
    environment.filters |= {
        "with_names": with_names,
        "setting": lambda value: shortened(spelled_setting(value), _LONGEST_SETTING),
    }
    environment.globals["print_sheets"] = print_sheets
    plotly = Markup(plotly_script().read_text(encoding="utf-8")) if panels else ""
    content["has_intervals"] = any(map(_INTERVAL.search, content["findings"]))
    page = environment.get_template(template).render(version=__version__, plotly=plotly, **content)
    write_file(path, page.encode(), overwrite)


def default_title(name: str) -> str:
    words = name.replace("_", " ").strip() or "simulation"
    return words[0].upper() + words[1:]
