"""Delimited text as people save and type it."""

import csv
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quaysim.formats.tables.readers import read_log
from quaysim.kernel.errors import InputError, UnknownNameError


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "calls.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_log(path, **options)

    return read


@pytest.fixture
def column(read):
    """Reads cells as the column x, which starts on line 2."""

    def column(*cells, **options):
        text = "arrival,x\n" + "".join(f'{i},"{cell}"\n' for i, cell in enumerate(cells))
        return [row["x"] for row in read(text, **options)]

    return column


@pytest.mark.parametrize(
    "content",
    [
        "ship,arrival,length\nAlba,2021-03-14 06:00:00,139.1\n",
        "\ufeffShip;Arrival;LENGTH\r\nAlba;14.03.2021 06:00;139,1\r\n",
        "ship\tarrival\tlength\rAlba\t2021-03-14T06:00\t139.1",
        ' ship , arrival , length \n\n,,\nAlba , "Mar 14, 2021 6:00 AM", 139.1 ,,\n \n',
        'Arrival\n"Port, of Quay\nExported,2021-04-01\n\nship,arrival,length,\nAlba,2021-03-14 06:00,139.1\n',
        "sep=|\nship|arrival|length\nAlba|2021/3/14 6:00|139.1\n",
    ],
)
def test_layouts_give_the_same_row(read, content):
    (row,) = read(content)
    assert (len(row), row["ship"], row["arrival"], row["length"]) == (3, "Alba", datetime(2021, 3, 14, 6), 139.1)


@pytest.mark.parametrize(
    "cell",
    [
        "2021-03-14T18:05:00.000",
        "14/03/2021 18:05",
        "3/14/2021 6:05 pm",
        "3/14/21 18:05",
        "14-MAR-21 18.05.00",
        "Sunday, 14th March 2021 at 18h05",
        "20210314180500",
    ],
)
def test_date_spellings(column, cell):
    assert column(cell) == [datetime(2021, 3, 14, 18, 5)]


def test_midnight_and_noon(column):
    cells = "2021-03-14 24:00", "2021-03-15", "2021-03-15 12:00 AM", "2021-03-15 12:00 PM"
    assert column(*cells) == [datetime(2021, 3, 15)] * 3 + [datetime(2021, 3, 15, 12)]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["2021-03-14 18:05 UTC"], {}, ["2021-03-14 18:05:00+00:00"]),
        (["2021-03-14T23:35:00+05:30"], {}, ["2021-03-14 23:35:00+05:30"]),
        (["Sun, 14 Mar 2021 13:05:00 -0500"], {}, ["2021-03-14 13:05:00-05:00"]),
        (["2021-03-14T08:00-10:00"], {}, ["2021-03-14 08:00:00-10:00"]),
        (
            ["2021-03-14 01:00-05:00", "2021-03-14 09:00-04:00"],
            {},
            ["2021-03-14 01:00:00-05:00", "2021-03-14 09:00:00-04:00"],
        ),
        (["2021-03-14 08:00-10:00"], {"date_format": "%F %H:%M%z"}, ["2021-03-14 08:00:00-10:00"]),
        (["2021-03-14 08:00-10:00"], {"date_format": "%F %H:%M"}, ["2021-03-14 08:00:00"]),
        (["2021-03-14 08:00-10:00", "2021-03-14 10:00-12:00"], {}, ["2021-03-14 08:00:00", "2021-03-14 10:00:00"]),
        (["14/03/2021 20:00 - 22:00", "14/03/2021 22:00 - 24:00"], {}, ["2021-03-14 20:00:00", "2021-03-14 22:00:00"]),
        (["14.03.2021 1400-1500"], {}, ["2021-03-14 14:00:00"]),
        (["14 Mar 2021 - 18:05"], {}, ["2021-03-14 18:05:00"]),
        (["14.03.2021 10:00:05.500"], {"date_format": "%d.%m.%Y %H:%M:%S.%f"}, ["2021-03-14 10:00:05.500000"]),
        (["2021031410"], {"date_format": "%Y%m%d%H"}, ["2021-03-14 10:00:00"]),
        (
            ["2021-10-31 02:30 CEST", "2021-10-31 02:30 CET", "2021-10-31 02:30 UTC"],
            {"date_format": "%Y-%m-%d %H:%M %Z", "zone": "Europe/Madrid"},
            ["2021-10-31 02:30:00+02:00", "2021-10-31 02:30:00+01:00", "2021-10-31 03:30:00+01:00"],
        ),
        (
            ["1615745100", "1615745100.5"],
            {"unix_times": "x"},
            ["2021-03-14 18:05:00+00:00", "2021-03-14 18:05:00.500000+00:00"],
        ),
        (["1615745100000"], {"unix_times": "x", "zone": "+10:00"}, ["2021-03-15 04:05:00+10:00"]),
        (["1615745100000001000"], {"unix_times": "x"}, ["2021-03-14 18:05:00.000001+00:00"]),
    ],
)
def test_offsets_slots_and_formats(column, cells, options, expected):
    assert list(map(str, column(*cells, **options))) == expected


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["14/03/2021", "15/03/2021", "16/03/21"], {"date_format": "%d/%m/%Y"}, "holds dates.*line 4"),
        (["2021-03-28 01:00 CET"], {"date_format": "%Y-%m-%d %H:%M %Z"}, "line 2.*zone="),
        (["2021-07-01 01:00 CET"], {"date_format": "%Y-%m-%d %H:%M %Z", "zone": "Europe/Madrid"}, "does not go by"),
        (["1615745100", "1615745200", "0"], {"unix_times": "x"}, "Unix times.*line 4"),
    ],
)
def test_cells_that_an_option_does_not_fit_are_refused(column, cells, options, message):
    with pytest.raises(InputError, match=message):
        column(*cells, **options)


@pytest.mark.parametrize(
    ("rows", "ships"),
    [
        (['1,"Bora,x', "2,Alba,x", '3,Cora,40"'], ['"Bora', "Alba", "Cora"]),
        (['1,Bora,"', '2,Alba,"'], ["Bora", "Alba"]),
        (['1,"Bora', "2,Alba", "3,Cora", '4,Dora",x'], ['"Bora', "Alba", "Cora", 'Dora"']),
    ],
)
def test_stray_quotes_swallow_no_rows(read, rows, ships):
    content = "\n".join(["arrival,ship,size", *rows])
    with pytest.raises(InputError, match=r"quote on line 2 is closed only on line.*multiline=False"):
        read(content)
    assert read(content, multiline=False).column("ship") == ships
    assert len(read(content, multiline=True)) == 1


def test_a_note_of_several_lines_is_one_cell(read):
    content = 'ship,arrival,note,departure,teu\nAlba,2021-03-14,"Calle 5\nBarcelona",2021-03-15,5\n'
    assert read(content).column("note") == ["Calle 5\nBarcelona"]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["01/02/2021"], {"day_first": True}, [datetime(2021, 2, 1)]),
        (["01/02/2021"], {"day_first": False}, [datetime(2021, 1, 2)]),
        (["01/02/2021", "13/02/2021"], {}, [datetime(2021, 2, 1), datetime(2021, 2, 13)]),
        (["21-02-01"], {"date_format": "%y-%m-%d"}, [datetime(2021, 2, 1)]),
        (["44197.25"], {"excel_dates": ["X"]}, [datetime(2021, 1, 1, 6)]),
        (["1", "-2", "", "n/a"], {}, [1, -2, None, None]),
        (["1.234", "2"], {}, [1.234, 2.0]),
        (["1,234", "2,5"], {}, [1.234, 2.5]),
        (["1,234", "1,234.5"], {}, [1234.0, 1234.5]),
        (["1.234,5", "1 234,5"], {}, [1234.5, 1234.5]),
        (["1.234"], {"decimal": ","}, [1234]),
        (["1", "TBA", "3"], {"missing": "TBA"}, [1, None, 3]),
        (["1.5", "-99.0", "-99"], {"missing": -99}, [1.5, None, None]),
        (["3", "#DIV/0!", "#¡VALOR!", "#NAME?", "Err:502"], {}, [3, None, None, None, None]),
        (["Alba", "#N/A", "#REF!", "#1"], {}, ["Alba", None, None, "#1"]),
        (["22E1", "45E1"], {}, ["22E1", "45E1"]),
        (["1E+03", "2e1"], {}, [1000.0, 20.0]),
        (["1.5", "2E1"], {}, [1.5, 20.0]),
        (["1", "2", "4A"], {"text": "x"}, ["1", "2", "4A"]),
        (["0010", "8192", "C"], {}, ["0010", "8192", "C"]),
        (["Ca\u0300rrega"], {}, ["C\u00e0rrega"]),
        (["NA", "ES"], {}, ["NA", "ES"]),
        (["45-67-89", "18:24"], {}, ["45-67-89", "18:24"]),
        (["123456789012345678901"], {}, ["123456789012345678901"]),
    ],
)
def test_values_and_their_types(column, cells, options, expected):
    assert repr(column(*cells, **options)) == repr(expected)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/01/2021", "01/02/2021"], r"'x'.*unclear: line 3 .*day_first="),
        (["13/02/21"], "unclear.*day_first="),
        (["13/04/21", "31/04/21"], "unclear.*day_first="),
        (["13/02/2021", "14/02/2021", "02/15/2021"], "both day-first and month-first dates: line 4"),
        (["2021-02-27", "2021-02-30"], r"holds dates.*line 3 \('2021-02-30'\)"),
        (["2021-02-27 10:00", "2021-02-27 25:00"], "holds dates.*line 3"),
        (["2021-02-27", "2O21-02-28", "2021-03-01"], r"line 3.*text=\['x'\]"),
        (["2021-02-27 10:00Z", "2021-02-27 11:00", "2021-02-27 12:00Z"], "UTC offset: line 3"),
        (["139.1", "2O7.4", "88"], r"holds numbers.*line 3 \('2O7.4'\)"),
        (["139.1", "207,4", "88.5"], "holds numbers.*line 3"),
        (["139", "07", "1500"], "holds numbers.*line 3"),
        (["2200", "4500", "22E1"], "holds numbers.*line 4"),
        (["2021-03-14 08:00-10:00"], "slots, or times with a UTC offset: line 2.*date_format="),
        (["1,234", "7"], "line 2.*decimal="),
    ],
)
def test_doubtful_cells_are_refused_by_line(column, cells, message):
    with pytest.raises(InputError, match=message):
        column(*cells)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("ship,arrival\n", "no rows"),
        ("arrival;teu\n1;1.200\n", "decimal="),
        ('arrival,teu,draft\n1,1.200,"9,5"\n', "decimal="),
        ("arrival,length\n1,2\n2,139,1\n", "line 3 has 3 cells"),
        ('arrival,ship\n1,"Alba\n2,Bora\n', "line 2 is not valid CSV"),
        ("arrival,ship,ship\n1,a,b\n", "two columns named 'ship'"),
        ("arrival\n18:24\n", "does not hold dates or numbers: line 2"),
        ("arrival\n44197.25\n", "excel_dates="),
        ("arrival\n1615745100\n", "unix_times="),
        ("arrival,departure\n2021-03-14 06:00Z,2021-03-14 09:00\n", "'arrival' have a UTC offset"),
        ("arrival,ship\n1,Bjørn\n".encode("cp1252"), "encoding="),
    ],
)
def test_unreadable_files_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        [row[name] for row in read(content) for name in row]


def test_options_for_encoding_separator_and_plain_times(read):
    log = read("arrival~ship\n44197~Bjørn\n".encode("cp1252"), encoding="cp1252", separator="~", excel_dates=[])
    assert list(log) == [{"arrival": 44197, "ship": "Bjørn"}]


def test_rows_without_a_time_fail_or_are_skipped(read):
    content = 'Calls\narrival,note,teu\n2,"two\nlines",5\n\nsoon,,6\n1,40" reefer,7\n,total,lots\n'
    with pytest.raises(InputError, match=r"line 6 \('soon'\), line 8 \(empty\).*skip_bad_times=True"):
        read(content)
    log = read(content, skip_bad_times=True)
    assert [tuple(row.values()) for row in log] == [(1, '40" reefer', 7), (2, "two\nlines", 5)]
    assert log.skipped == (6, 8)


def test_a_missing_time_column_lists_the_others(read):
    with pytest.raises(UnknownNameError, match=r"Did you mean 'Arrived'\? The columns are 'event', 'Arrived'"):
        read("Calls\nevent;Arrived\narrival;2021-03-14\n")


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match=r"Cannot open .*absent\.csv"):
        read_log(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_log(tmp_path)


CALLS = st.tuples(
    st.text('ab,;"\nø ').map(lambda name: f"M{name}V"),
    st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)).map(lambda time: time.replace(second=0, microsecond=0)),
    st.none() | st.integers(-99_999, 99_999).map(lambda centimetres: centimetres / 100),
)
SPELLINGS = ["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d %b %Y %H:%M", "%Y%m%dT%H%M"]


@settings(max_examples=60)
@given(
    st.lists(CALLS, min_size=1, max_size=8), st.sampled_from(",;\t|"), st.sampled_from(".,"), st.sampled_from(SPELLINGS)
)
def test_any_saved_log_reads_back_sorted(tmp_path_factory, calls, separator, decimal, spelling):
    path = tmp_path_factory.mktemp("log") / "calls.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(["ship", "arrival", "length"])
        for ship, time, length in calls:
            writer.writerow(
                [ship, time.strftime(spelling), "" if length is None else str(length).replace(".", decimal)]
            )
    log = read_log(path, day_first=spelling.startswith("%d"))
    assert [tuple(row.values()) for row in log] == sorted(calls, key=lambda call: call[1])
