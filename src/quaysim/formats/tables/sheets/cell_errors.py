"""Finds the cells of an .xlsx file that read as empty though they are not: errors, and formulas never worked out."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from xml.etree import ElementTree

_BOOK, _RELATIONS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"


class CellError(NamedTuple):
    sheet: str
    address: str
    problem: str


def cell_errors(content: bytes) -> Iterator[CellError]:
    """There are none in a file of any other kind."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as parts:
        if _BOOK not in parts.namelist():
            return
        targets = {each.get("Id"): each.get("Target", "") for each in ElementTree.fromstring(parts.read(_RELATIONS))}
        for sheet in ElementTree.fromstring(parts.read(_BOOK)).iterfind(".//{*}sheet"):
            target = next(targets[value] for key, value in sheet.items() if key.endswith("}id"))
            cells = ElementTree.fromstring(parts.read(str(PurePosixPath("/xl", target))[1:])).iterfind(".//{*}c")
            for cell in cells:
                place, value = (sheet.get("name", ""), cell.get("r", "")), cell.findtext("{*}v")
                if cell.get("t") == "e":
                    yield CellError(*place, f"shows the error {value}. Correct it.")
                elif cell.find("{*}f") is not None and not value and cell.get("t") != "str":
                    yield CellError(
                        *place, "has a formula with no result. Open the file in a spreadsheet, and save it."
                    )
