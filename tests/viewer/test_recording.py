"""A stretch of a run as one file."""

import pytest
from playwright.sync_api import expect

import quaysim as qs
from quaysim.cli.loading import load_function
from quaysim.viewer import recording
from viewer.made_up_port import port
from viewer.pages import box, button


@pytest.fixture(autouse=True)
def few_frames(monkeypatch):
    monkeypatch.setattr(recording, "_FRAMES_WITHOUT_ROADS", 16)
    monkeypatch.setattr(recording, "_MOST_FRAMES", 40)
    monkeypatch.setattr(recording, "_FRAMES_PER_CHUNK", 7)


def test_it_plays_offline_with_a_slider(page, tmp_path):
    name = "</script><img src=x>"
    qs.record(port(name), tmp_path / "day.html", start="1h", until="9h")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((tmp_path / "day.html").as_uri())
    expect(page.locator("#date")).to_have_text("Day 1, Mon 01:00:00")
    expect(page.locator("#map-legend")).to_contain_text("at anchor4")
    expect(page.get_by_label("name")).to_have_value(name)
    button(page, "Diagram").click()
    # A ship comes every 2 hours.
    for share, hour, ships in ((0.75, 7, 3), (0.25, 3, 1)):
        page.get_by_label("Time in the recording").fill(str(share))
        expect(page.locator("#date")).to_have_text(f"Day 1, Mon 0{hour}:00:00")
        expect(box(page, "Ships")).to_contain_text(f"{ships} arrived")
    page.get_by_label("Speed").select_option(label="1 day per second")
    button(page, "Play").click()
    expect(page.locator("#date")).to_have_text("Day 1, Mon 09:00:00")
    expect(page.locator("#state")).to_have_text("Paused")
    box(page, "Quay").click()
    expect(page.locator("#estimates")).to_contain_text("In use (%)77.8")
    assert [url for url in asked if not url.startswith(("file:", "data:"))] == []
    assert page.locator("body img").count() == 0


def test_vehicles_drive_in_it(page, tmp_path):
    qs.record(load_function("haul")(), tmp_path / "haul.html", until=200)
    page.goto((tmp_path / "haul.html").as_uri())
    page.get_by_label("Time in the recording").fill("0.5")
    expect(page.locator("#map-legend")).to_contain_text("driving loaded1")


def test_it_refuses_what_it_cannot_do(tmp_path):
    (tmp_path / "taken.html").write_text("mine")
    with pytest.raises(qs.InputError, match="exists already"):
        qs.record(port(), tmp_path / "taken.html")
    with pytest.raises(qs.ModelError, match="an end that is after its start"):
        qs.record(port(), tmp_path / "new.html", start="2d")
    with pytest.raises(qs.ModelError, match="with its parameters"):
        qs.record(port, tmp_path / "new.html")


def test_the_command_records_a_stretch(launch, tmp_path):
    printed, _ = launch("mm1", "--record", "hour.html", "--from", "1h", "--until", "61min").communicate(timeout=60)
    assert printed.startswith("Recorded mm1 in hour.html")
    assert 'id="recording"' in (tmp_path / "hour.html").read_text(encoding="utf-8")
