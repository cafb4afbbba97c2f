import re

import pytest

MODEL = """import quaysim as qs

@qs.scenario(time_unit="min")
def port(sim):
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", times=[5])
    trucks.{}.then_sink("Gone")
"""


def files_named(done):
    return re.findall(r'File ".*?([\w.]+)", line (\d+)', done.stderr)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["termnal"], "Did you mean 'terminal'?"),
        (["gates.py"], "Did you mean 'gate.py'?"),
        (["."], "cannot be read"),
        (["empty.py"], "has no scenario"),
        (["gate.py", "--set", "servise=1"], "Did you mean 'service'?"),
        (["gate.py", "--set", "service=long"], "service: expected a number"),
        (["gate.py", "--until", "soon"], "until: 'soon' is not a duration"),
        (["gate.py", "--seed", "2.5"], "--seed"),
        (["gate.py", "--trace", "nowhere/trace.csv"], "cannot be written"),
    ],
)
def test_bad_arguments_get_a_message_and_no_traceback(quaysim, write, arguments, message):
    write("empty.py", "")
    done = quaysim("run", *arguments)
    assert done.returncode != 0
    assert message in done.stderr
    assert (done.stdout, files_named(done)) == ("", [])


def test_a_mistake_in_a_model_shows_its_line(quaysim, write):
    write("port.py", MODEL.format('then_service("Gate", 1, servers=-1)'))
    done = quaysim("run", "port.py")
    assert done.returncode == 1
    assert done.stderr.startswith("Error: 'Gate': servers")
    assert files_named(done) == [("port.py", "6")]


@pytest.mark.parametrize(
    ("time", "message"), [("1 / 0", "ZeroDivisionError"), ("qs.exponential(mean=-1)", "Error: exponential")]
)
def test_an_error_in_a_users_function_keeps_its_frames_and_notes(quaysim, write, time, message):
    write("port.py", MODEL.format(f'then_service("Gate", lambda truck: {time})'))
    done = quaysim("run", "port.py")
    assert done.returncode == 1
    assert message in done.stderr
    assert "'Gate' at 5 min" in done.stderr
    assert files_named(done) == [("port.py", "6")]


def test_a_syntax_error_shows_only_its_line(quaysim, write):
    write("port.py", "import quaysim\ndef port(:\n")
    done = quaysim("run", "port.py")
    assert "SyntaxError" in done.stderr
    assert (done.returncode, files_named(done)) == (1, [("port.py", "2")])


@pytest.mark.parametrize("arguments", [["gate.py"], ["mm1", "--trace"]])
def test_a_closed_pipe_ends_the_command_quietly(start, arguments):
    process = start("run", *arguments)
    process.stdout.close()
    assert "Error" not in process.stderr.read()
    assert process.wait() == 141
