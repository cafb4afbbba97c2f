"""Restarting, editing and coming back to a model, in real Chromium."""

import re
import socket
import stat
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

import quaysim as qs
from quaysim.cli.loading import load_function
from viewer.pages import box, button, restart, run_to

SET_HIDDEN = "(hidden) => Object.defineProperty(document, 'hidden', { value: hidden, configurable: true })"


@qs.scenario(time_unit="min", until="30d")
def gate(sim, gates: int = 2, lanes: int = 12):
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", every=qs.exponential(mean=2))
    trucks = trucks.then_queue("Queue").then_service("Gate", 3, servers=gates)
    ways = trucks.then_fork("Choose", lanes)
    ends = [way.then_queue(f"Bay {number}").then_service(f"Crane {number}", 1) for number, way in enumerate(ways)]
    qs.join("Out", ends).then_sink("Gone")
    sim.key_figure("Turn time", "Gone", at_most=60)


def test_open_tabs_come_back_with_the_next_model_on_their_port(view, page):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    visible, hidden = page, page.context.new_page()
    address = view("mm1", "--port", port)
    for tab in (visible, hidden):
        tab.goto(address)
        expect(tab.get_by_label("load")).to_be_visible()
    hidden.evaluate(SET_HIDDEN, True)
    view.process.kill()
    view.process.wait()
    expect(visible.locator("#state")).to_have_text("Closed")
    expect(button(visible, "Restart")).to_be_disabled()

    view("haul", "--port", port)
    expect(visible.get_by_label("tractors", exact=True)).to_be_visible()
    run_to(visible, "1h")
    button(hidden, "Restart").click()
    expect(hidden.locator("#mistake")).to_contain_text("nothing was done")
    hidden.evaluate(SET_HIDDEN, False)
    expect(hidden.get_by_label("tractors", exact=True)).to_be_visible()
    expect(box(hidden, "Tractors")).to_be_visible()
    expect(hidden.locator("#elapsed")).to_have_text("1 h of 10 h")
    page.errors[:] = [error for error in page.errors if "ERR_" not in error]


def test_a_bad_value_keeps_the_run_and_names_its_field(show, page):
    show(gate())
    run_to(page, "8h")
    for name, good, bad, message in [
        ("gates", "2", "0", "with gates = 0"),
        ("Seed", "0", "-1", "The seed must"),
        ("Ends at", "30d", "2 dais", "Ends at: "),
    ]:
        restart(page, **{name: bad})
        expect(page.locator("#mistake")).to_contain_text(message)
        expect(page.locator("label:has([aria-invalid=true])")).to_have_text(name)
        page.get_by_label(name, exact=True).fill(good)
    expect(page.locator("#elapsed")).to_have_text("8 h of 30 d")
    run_to(page, "9h")
    expect(page.locator("#elapsed")).to_have_text("9 h of 30 d")


def test_overload_and_key_figures_show_at_the_top_while_it_runs_and_go_with_the_run(show, page):
    show(gate(gates=1))
    run_to(page, "2d")
    expect(page.locator("#warning")).to_contain_text(re.compile("Overload.*Queue"))
    expect(page.locator("#warning")).to_be_in_viewport()
    expect(page.locator("#headline")).to_contain_text(re.compile(r"Turn time\d+ min.*misses target ≤ 60"))
    restart(page, gates="3")
    expect(page.locator("#elapsed")).to_have_text("0 s of 30 d")
    expect(page.locator("#warning")).to_be_hidden()


def test_a_typed_value_stands_out_until_it_is_applied_and_space_then_pauses(show, page):
    show(gate())
    button(page, "Play").click()
    expect(page.locator("#state")).to_have_text("Playing")
    page.get_by_label("gates").fill("5")
    expect(page.locator("#unapplied")).to_contain_text("This run has gates = 2")
    expect(page.get_by_label("gates")).to_have_css("border-style", "dashed")
    button(page, "Restart").click()
    expect(box(page, "Gate")).to_contain_text("of 5 busy")
    expect(page.locator("#unapplied")).to_be_hidden()
    expect(page.locator("#state")).to_have_text("Playing")
    page.keyboard.press("Space")
    expect(page.locator("#state")).to_have_text("Paused")


def test_a_large_diagram_opens_whole_and_readable(show, page):
    show(load_function("container_terminal")())
    button(page, "Diagram").click()
    expect(page.locator("[data-box]").last).to_be_in_viewport(ratio=1)
    overflow, scale = page.locator("#diagram").evaluate(
        "(view) => [view.scrollHeight - view.clientHeight + view.scrollWidth - view.clientWidth,"
        " view.firstElementChild.getScreenCTM().a]"
    )
    assert overflow == 0
    assert 13 * scale >= 11


@pytest.mark.parametrize("lanes", [4, 29])
def test_unfolded_lanes_are_in_order_and_stay_unfolded(show, page, lanes):
    show(gate(lanes=lanes))
    button(page, re.compile("Unfold Crane")).click()
    expect(box(page, "Crane")).to_have_count(lanes)
    restart(page, gates="7")
    expect(box(page, "Gate")).to_contain_text("of 7 busy")
    places = box(page, "Bay").evaluate_all("(all) => all.map((each) => each.getCTM().e + each.getCTM().f)")
    assert places == sorted(places)
    assert len(places) == lanes


def test_times_and_figures_read_as_they_are_meant(show, page):
    show(gate(gates=50))
    run_to(page, "Day 2")
    expect(page.locator("#elapsed")).to_have_text("1 d of 30 d")
    run_to(page, "10:30")
    expect(page.locator("#date")).to_have_text("Day 2, Tue 10:30:00")
    expect(page.locator("#overview thead th")).to_contain_text(["entered", "mean time", "in use"])
    row = page.locator("#overview tr", has=page.get_by_role("button", name="Trucks"))
    expect(row.locator("td")).to_have_text([re.compile(r"[\d,]{3,}"), "", ""])
    box(page, "Queue").click()
    expect(page.locator("#charts")).to_contain_text("Time (hours)")
    expect(page.locator("#charts .js-plotly-plot")).to_have_count(1)


def test_nothing_answers_without_the_secret(view, page, tmp_path):
    address = view("mm1")
    assert page.goto(urljoin(address, "/")).status == 403
    expect(page.locator("body")).to_contain_text("with its secret")
    for start in ("/", f"/{'0' * 32}/"):
        assert page.request.get(urljoin(address, f"{start}api/frame")).status == 403
        assert page.request.post(urljoin(address, f"{start}api/restart"), data={}).status == 403
    assert stat.S_IMODE((tmp_path / ".quaysim" / "viewer-key").stat().st_mode) == 0o600
    page.errors[:] = [error for error in page.errors if "403" not in error]


def test_restart_reads_changed_files_and_survives_a_slip_in_one(view, page, tmp_path):
    (tmp_path / "names.py").write_text("LABEL = 'Gate'")
    source = """
import names

@qs.scenario(until=100)
def gate(sim, gates: int = 1, lanes: int = 1):
    sim.add_model(qs.Network()).arrivals("In", every=2).then_queue("Queue").then_service(
        names.LABEL, 3, servers=gates * lanes
    ).then_sink("Out")
"""
    page.goto(view(source, "--set", "gates=2"))
    run_to(page, "10")
    (tmp_path / "names.py").write_text("LABEL = 'Weighbridge")
    button(page, "Restart").click()
    expect(page.locator("#mistake")).to_contain_text(re.compile("names.py.*SyntaxError", re.DOTALL))
    expect(page.locator("#elapsed")).to_contain_text("10 s")
    (tmp_path / "names.py").write_text("LABEL = 'Weighbridge'")
    (tmp_path / "model.py").write_text("import quaysim as qs" + source.replace("lanes: int = 1", "lanes: int = 4"))
    button(page, "Restart").click()
    expect(box(page, "Weighbridge")).to_contain_text("0 of 8 busy")
    page.goto("about:blank")


def test_a_notebook_shows_it_in_a_frame(page, tmp_path):
    earlier, shown = qs.view(gate()), qs.view(gate(gates=4))
    (tmp_path / "notebook.html").write_text(shown._repr_html_())
    page.goto((tmp_path / "notebook.html").as_uri())
    expect(box(page.frame_locator("iframe"), "Gate")).to_contain_text("0 of 4 busy")
    assert not earlier._thread.is_alive()
    page.goto("about:blank")
    shown.close()
