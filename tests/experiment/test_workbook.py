"""Workbooks as they are written, and as clients fill them in."""

import zipfile
from datetime import date, timedelta
from typing import Annotated, Literal

import fastexcel
import pytest
from xlsxwriter import Workbook

import quaysim as qs


@qs.scenario(time_unit="min", until=10)
def port(
    sim,
    rate: Annotated[float, qs.Parameter("=Ships that call", unit="ships/d")] = 1.5,
    berths: "Annotated[int, qs.Parameter('Berths')] | None" = 2,
    rule: Literal["fifo", "size"] = "fifo",
    tidal: bool = False,
    notice: timedelta = timedelta(hours=2),
    opening: date = date(2021, 3, 1),
    depths: tuple[float, ...] = (12, 14.5),
    choose=len,
):
    sim.measure("Y", lambda _: rate * (berths or 0))


def filled(path, *rows):
    with Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["Our plans"], [], *rows]):
            for column, cell in enumerate(row):
                if isinstance(cell, tuple):
                    sheet.write_formula(number, column, cell[0], value=cell[1])
                else:
                    sheet.write(number, column, cell)
    return path


def test_a_workbook_has_units_and_descriptions_and_reads_back(tmp_path):
    qs.write_workbook(port(berths=None), file := tmp_path / "port.xlsx")
    rows = fastexcel.read_excel(file).load_sheet(0, header_row=3, dtypes="string").to_polars()
    assert rows.row(0)[:4] == ("rate", "=Ships that call", "ships/d", "1.5")
    assert rows.row(1)[:2] == ("berths", "Berths")
    assert b"<f>" not in zipfile.ZipFile(file).read("xl/worksheets/sheet1.xml")
    expected = dict(port(berths=None).parameters)
    del expected["choose"]
    assert qs.read_designs(port, file) == {"Base": expected}
    with pytest.raises(qs.InputError, match="exists"):
        qs.write_workbook(port, file)


def test_empty_cells_take_the_base_and_people_may_type_as_they_do(tmp_path):
    file = filled(
        tmp_path / "port.xlsx",
        ["Parameter", "Today", "Larger", "Unused", "Notes"],
        ["Traffic"],
        [" Rate ", 1e-12, "2,5", None, "from the forecast"],
        ["berths", 3, ("=B6+1", 4)],
        ["tidal", True, "No"],
        ["rule", "Size"],
    )
    assert qs.read_designs(port, file) == {
        "Today": {"rate": 1e-12, "berths": 3, "tidal": True, "rule": "size"},
        "Larger": {"rate": 2.5, "berths": 4, "tidal": False, "rule": "size"},
    }


def test_the_base_may_stand_in_any_column(tmp_path):
    (tmp_path / "port.csv").write_text("Parameter;Larger;Base\nrate;;2,5\nberths;4;3\n")
    designs = qs.read_designs(port, tmp_path / "port.csv")
    assert list(designs.items()) == [("Base", {"rate": 2.5, "berths": 3}), ("Larger", {"rate": 2.5, "berths": 4})]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["berths", "", 2, 2.5], "row 5, column 'Larger': berths must be a whole number"),
        (["rule", "", "fifo", "lifo"], "row 5, column 'Larger': rule must be fifo or size, not 'lifo'"),
        (["bert", "", 2], "row 5: port has no parameter 'bert'. Did you mean 'berths'"),
        (["tidal", "", "no"], "row 5: tidal is in row 4 too"),
        (["rate", "ships/h", 2], "row 5: the model takes rate in ships/d, not in ships/h"),
        (["rate", "", "1,200"], "row 5, column 'Base': '1,200' could have a decimal mark"),
        (["rate", "", 1, ("=1/0", "#DIV/0!")], "cell D5 shows the error #DIV/0!"),
        (["rate", "", 1, ("=C5*2", "")], "cell D5 has a formula with no result"),
        (["rate", "", 1, 2, 3], "no heading"),
        (["", "", 1], "row 5 has values, but no name"),
    ],
)
def test_a_wrong_cell_is_named(tmp_path, row, message):
    file = filled(tmp_path / "port.xlsx", ["Parameter", "Unit", "Base", "Larger"], ["tidal", "", "yes"], row)
    with pytest.raises(qs.InputError, match=message):
        qs.read_designs(port, file)


def test_designs_are_points_with_names_and_the_report_lists_them(tmp_path):
    designs = {"Today": {"rate": 2, "berths": 3}, "Larger": {"rate": 2, "berths": 4}}
    experiment = qs.Experiment(port, {"tidal": [False, True]}, designs=designs, replications=2)
    study = experiment.run(workers=1, store=tmp_path / "store")
    assert study.summary().select("design", "berths", "mean").rows() == [("Today", 3, 6)] * 2 + [("Larger", 4, 8)] * 2
    assert study.compare({"design": "Today"}).select("tidal", "mean").rows() == [(False, 2), (True, 2)]
    assert experiment.dry_run(tmp_path / "store")["stored"].all()
    qs.load(tmp_path / "store").report(tmp_path / "report.html")
    page = " ".join((tmp_path / "report.html").read_text(encoding="utf-8").split())
    assert "=Ships that call (ships/d)<small>rate</small> </th> <td>2</td> <td>2</td>" in page
    assert "Berths<small>berths</small> </th> <td>3</td> <td><b>4</b></td>" in page


def test_a_study_of_designs_says_which_meet_the_targets(tmp_path):
    @qs.scenario(until=1)
    def quay(sim, hours: float = 9, noise: float = 0):
        wait = hours + noise * sim.random("noise").standard_normal()
        sim.measure("Y", lambda _: wait)
        sim.key_figure("Wait", "Y", at_most=4)

    designs = {"Base": {}, "Longer": {"hours": 3}, "Dredged": {"hours": 4, "noise": 1}}
    study = qs.Experiment(quay, designs=designs, replications=4).run(workers=1)
    assert (
        "Every target is met with 'Longer'. The runs cannot tell whether the target for 'Wait' is met with 'Dredged'."
        " The target for 'Wait' is missed with 'Base'."
    ) in " ".join(str(study).split())
    study.report(tmp_path / "designs.html")
    assert "Every target is met with <b>Longer</b>." in (tmp_path / "designs.html").read_text(encoding="utf-8")
