import pytest
from hypothesis import given
from hypothesis import strategies as st

import quaysim as qs

GENDREAU = "-1 0 nan ?\n12.5 120 1 2 60 900 180 4 3 600 2400\n20.0005 0.0015 1 1 30 90 0.0025 2 2 50 99\n"
LI_LIM = "2 10 7\n0 0 0 0 0 200 0 0 0\n1 3 4 -6 0 50 2 2 0\n2 -3 8 6 10 60 1 0 1\n"
SARTORI = """NAME: tiny
SIZE: 3
CAPACITY: 10
NODES
0 41.5 2.1 0 0 240 0 0 0
1 41.2 2.5 5 0 100 5 0 2
2 41.7 2.2 -5 10 110 6 1 0
EDGES
0 20 1
9 0 4
7 1 0
EOF"""
SOLUTION = "Instance name : tiny\nSolution\nRoute  1 : 2 1\nRoute 2 :\n"
NAME = "req_rapide_7_240_24"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("instances")

    def file(text, name=None):
        path = folder / (name or (NAME if text.startswith("-1") else "instance.txt"))
        path.write_bytes(text.encode())
        return path

    return file


def test_gendreau(file):
    problem = qs.read_instance(file(GENDREAU))
    first, second = problem.parcels
    assert first == qs.AddParcel(12500, (1, 2), (4, 3), 0, (60000, 900000), (600000, 2400000), 120000, 180000)
    assert (second.time, second.pickup_duration, second.delivery_duration) == (20000, 2, 2)  # ties go to even
    assert problem.events[:11] == (qs.AddDepot(-1, (2, 2.5)), *[qs.AddVehicle(-1, (2, 2.5), 30, 0)] * 10)
    assert (problem.time_unit, problem.tick, problem.events[-1]) == ("ms", 1000, qs.TimeOut(240 * 60_000))
    assert (problem.problem_class, problem.instance_id) == ("Gendreau06 240_24", "7")


def test_gendreau_options(file):
    options = {"vehicles": 1, "requests": 1, "tick": "5s", "diversion": True, "real_time": True, "offline": True}
    problem = qs.read_instance(file(GENDREAU), **options)
    assert [parcel.time for parcel in problem.parcels] == [-1]
    assert [vehicle.can_divert for vehicle in problem.events_of(qs.AddVehicle)] == [True]
    assert (problem.tick, problem.real_time) == (5000, True)
    with pytest.raises(qs.InputError, match="Did you mean 'vehicles'"):
        qs.read_instance(file(GENDREAU), vehicle=1)


def test_a_renamed_gendreau_file_needs_the_day_and_the_fleet(file):
    path = file(GENDREAU.partition("\n")[2], "monday")
    with pytest.raises(qs.InputError, match="minutes= and vehicles="):
        qs.read_instance(path)
    assert qs.read_instance(path, minutes=60, vehicles=2).window == (0, 3_600_000)


@pytest.mark.parametrize(("name", "vehicles"), [("1_240_24", 10), ("2_240_33", 10), ("3_450_24", 20)])
def test_published_gendreau_instances(shared, name, vehicles):
    path = shared / f"data/gendreau06/req_rapide_{name}"
    problem = qs.read_instance(path)
    assert len(problem.parcels) == sum(not line.startswith("-") for line in path.read_text().splitlines())
    assert len(problem.events_of(qs.AddVehicle)) == vehicles


def test_li_lim(file):
    problem = qs.read_instance(file(LI_LIM))
    assert problem.parcels == [qs.AddParcel(-1, (-3, 8), (3, 4), 6, (10, 60), (0, 50), 1, 2, tasks=(2, 1))]
    assert problem.events_of(qs.AddVehicle) == [qs.AddVehicle(-1, (0, 0), speed=60, capacity=10)] * 2
    assert (problem.window, problem.time_unit, problem.hard_windows) == ((0, 200), "min", True)


def test_sartori_buriol(file):
    problem = qs.read_instance(file(SARTORI))
    assert problem.parcels == [qs.AddParcel(-1, 1, 2, 5, (0, 100), (10, 110), 5, 6, tasks=(1, 2))]
    assert problem.roads == qs.MatrixArea([[0, 20, 1], [9, 0, 4], [7, 1, 0]])
    assert (problem.instance_id, problem.window) == ("tiny", (0, 240))


@pytest.mark.parametrize("text", [GENDREAU, LI_LIM, SARTORI])
def test_json_and_other_spellings_give_the_same_problem(file, text):
    path = file(text)
    problem = qs.read_instance(path)
    assert qs.read_instance(file(problem.to_json(), "saved.json")) == problem
    untidy = "\ufeff\r\n" + text.replace(" ", " \t").replace("\n", " \r\n\r\n")
    assert qs.read_instance(file(untidy, path.name)) == problem


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (GENDREAU, "12.5", "12,5", "Line 2: announce time must be a number"),
        (GENDREAU, " 2400", "", "Line 2: it must have 11 numbers"),
        (GENDREAU, "60 900", "900 60", "Line 2: pickup_window cannot end"),
        (GENDREAU, "4 3", "4 30", "Line 2: .*30"),
        (GENDREAU.strip(), "\n", "\n-", "no request"),
        (LI_LIM, "2 10 7", "2 10", "Line 1: an instance must begin"),
        (LI_LIM, "2 10 7", "2.5 10 7", "Line 1: vehicles must be a whole number"),
        (LI_LIM, "0 200 0", "0 200 5", "Line 2: the depot"),
        (LI_LIM, "1 3 4", "2 3 4", "Line 3: the id must be 1"),
        (LI_LIM, "1 3 4", "1 nan 4", "Line 3: x must be a number"),
        (LI_LIM, "-6", "-5", "Line 4: a pickup's demand"),
        (LI_LIM, "2 2 0", "2 3 0", "Line 3: it names task 3"),
        (LI_LIM, "1 0 1", "1 0 2", "Line 3: .* on line 4 does not name it back"),
        (SARTORI, "CAPACITY: 10\n", "", "Line 3: a line like 'CAPACITY"),
        (SARTORI, "CAPACITY: 10", "SIZE: 3", "Line 3: SIZE is on line 2 already"),
        (SARTORI, "SIZE: 3", "SIZE: 5", "Line 8: NODES must have SIZE = 5 rows"),
        (SARTORI, "9 0 4", "9 0", "Line 10: it must have 3 numbers"),
        (SARTORI, "9 0 4", "9 0 -4", "Line 10: a travel time cannot be negative"),
        (SARTORI, "\nEOF", "", "Line 11 is the last"),
    ],
)
def test_a_malformed_instance_names_the_line(file, text, old, new, message):
    with pytest.raises(qs.InputError, match=message):
        qs.read_instance(file(text.replace(old, new)))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(qs.InputError, match=r"Cannot open .*lost\.txt"):
        qs.read_instance(tmp_path / "lost.txt")


def test_solutions(file):
    assert qs.read_solution(file(SOLUTION)) == [[2, 1], []]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Route 1 : 2, 1", "Line 1: a task must be a whole number"),
        ("Route 1 2 1", "Line 1: it must be like"),
        ("Route 1 : 2\n1", "Line 2: it must be like"),
        (LI_LIM, "no line like"),
    ],
)
def test_a_malformed_solution_names_the_line(file, text, message):
    with pytest.raises(qs.InputError, match=message):
        qs.read_solution(file(text))


@st.composite
def damaged(draw):
    text = draw(st.sampled_from([GENDREAU, LI_LIM, SARTORI, SOLUTION, ""]))
    start = draw(st.integers(0, len(text)))
    junk = draw(st.text(max_size=5) | st.text("0123456789 \n-.e:", max_size=5))
    return text[:start] + junk + text[start + draw(st.integers(0, 3) | st.integers(0, 200)) :]


@pytest.mark.parametrize(("read", "kind"), [(qs.read_instance, qs.Problem), (qs.read_solution, list)])
@given(damaged())
def test_any_text_gives_a_result_or_an_error_that_names_the_file(file, read, kind, text):
    path = file(text)
    try:
        outcome = read(path)
    except qs.InputError as error:
        outcome = str(error)
    assert isinstance(outcome, kind) or outcome.startswith(str(path))
