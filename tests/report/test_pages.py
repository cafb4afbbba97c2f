"""Reports as files, and as Chromium shows them from disk with no network."""

import json
import math
import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import pytest

import quaysim as qs
from experiment.toys import fragile, line
from quaysim.examples.terminal import terminal
from report.models import HOSTILE, chain, gate, hostile

TESTS = Path(__file__).parents[1]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "report.html"


@pytest.fixture
def words(file):
    """The text of a report, on one line."""

    def read(subject, **options):
        subject.report(file, overwrite=True, **options)
        body = file.read_text(encoding="utf-8").partition("<body>")[2].partition("</footer>")[0]
        body = re.sub(r"<script.*?</script>|</?b>", "", body)
        return " ".join(unescape(re.sub(r"<[^>]*>", " ", body)).split())

    return read


@pytest.fixture
def show(page, file):
    def open_offline(subject, **options):
        subject.report(file, **options)
        page.context.set_offline(True)
        page.on("request", lambda request: request.url == file.as_uri() or page.errors.append(request.url))
        page.goto(file.as_uri())
        page.locator(".chart .main-svg").first.wait_for()
        return page

    return open_offline


@pytest.fixture(scope="module")
def study():
    return qs.Experiment(gate, {"service": [2, 3]}, replications=2, until=20, seed=5).run(workers=1)


def test_the_findings_state_the_figures_with_their_units(words):
    text = words(gate().run(seed=7))
    assert "Busiest: Gate is at work 60.0% of the time." in text
    assert "3 items reached Gone, or 18.0 an hour. From arrival, that took 3.00 min on average" in text
    assert "The wait in Queue is 1.00 min on average, and at most 2.00 min. 33.3% do not" in text
    assert "Cost comes to 60 EUR." in text
    assert "Assumption Value service 2 Run Scenario gate Measured for 10 min Warm-up none Time unit min Seed 7" in text


def test_losses_and_warnings_are_told(words):
    sim = qs.Simulator(time_unit="min")
    network = sim.add_model(qs.Network())
    network.arrivals("Calls", times=[1, 2, 3, 4], when_blocked="lose").then_service("Line", 9).then_sink("Done")
    network.arrivals("Mail", every=1).then_queue("Tray").then_service("Clerk", 2).then_sink("Filed")
    text = words(sim.run(until=1000))
    assert "Calls lost 3 of its 4 items (75.0%)." in text
    assert "Warning. Overload: the number of items in Tray keeps growing" in text
    assert "That keeps rising as the run goes on." in text


def test_a_warning_keeps_its_remedy_for_the_modeller(page, file):
    warning = qs.ResultWarning(
        "Little is known of 'A. If you. (B)'.", "Run for longer, or use replications.", scope="In 2 runs."
    )
    replace(gate().run(), warnings=(warning,)).report(file)
    page.goto(file.as_uri())
    told = "Warning. Little is known of 'A. If you. (B)'. (In 2 runs.)"
    assert page.locator(".warning").inner_text().strip() == f"{told}\nFor the modeller"
    page.emulate_media(media="print")
    assert page.locator(".warning").inner_text().strip() == told
    page.emulate_media(media="screen")
    page.get_by_text("For the modeller").click()
    assert page.locator(".warning").inner_text().strip().endswith("\nRun for longer, or use replications.")


def test_what_carriers_leave_behind_is_told_and_no_histogram_comes_twice(words):
    times = qs.Estimate.of([1, 2, 3, 4])
    deck = qs.Figures("Deck", left=4, time=times, measures={"left_behind": qs.Measure(10)})
    text = words(replace(gate().run(), nodes={"Deck": deck, "Ramp": qs.Figures("Ramp", left=4, time=times)}))
    assert "On average, a departure from Deck leaves 2.50 waiting items behind." in text
    assert text.count("2.50 min on average; at most 4 min") == 1


def test_a_study_casts_no_doubt_on_a_paired_difference_that_is_clear(words):
    study = qs.Experiment(line, {"x": [0, 1], "noise": [100]}, replications=4).run(workers=1)
    text = words(study)
    assert "raises Y by 1.00" in text
    assert "overlap" not in text


def test_a_study_calls_waits_and_whole_stays_by_their_names(words, study):
    text = words(study, show=[("Gone", "time"), ("Queue", "time")])
    assert "The mean time from arrival to Gone is lowest at 3.00 min" in text
    assert "The mean wait at Queue is lowest at 1.00 min" in text


def test_a_pool_can_be_the_busiest(words):
    """Two ships of 300 m never fill the 700 m, yet a third does not fit."""
    sim = qs.Simulator(time_unit="h")
    network = sim.add_model(qs.Network())
    quay = network.add(qs.Pool("Quay", 700, unit="m"))
    network.stock("Ships", 4).then_delay("Moored", 5, needs={quay: 300}).then_sink("Sailed")
    assert f"Busiest: Quay has {600 / 7:.1f}% of its capacity in use on average." in words(sim.run())


def test_a_model_of_an_unknown_kind_shows_all_that_it_reports(words):
    class Plant(qs.Model):
        def report(self):
            table = {"oven": ("north", "south"), "energy": (700, 500)}
            measures = {"energy": qs.Measure(1200, "kWh"), "unknown": qs.Measure(None, "t")}
            yield qs.Figures("Kiln", "kiln", entered=2, left=2, time=qs.Estimate.of([1, 3]), measures=measures)
            yield qs.Figures("Ovens", "ovens", measures=measures, table=table)

    sim = qs.Simulator(time_unit="h")
    sim.add_model(Plant())
    text = words(sim.run(until=5))
    assert "For 2 items, the time in Kiln was 2.00 h on average" in text
    assert "Kiln: energy 1,200 kWh." in text
    assert "oven energy (kWh) north 700 south 500" in text
    assert "unknown" not in text


@pytest.mark.parametrize("odd", [math.nan, math.inf, 1e150, 1e-320])
def test_odd_numbers_from_a_model_of_your_own_do_not_spoil_the_page(words, file, odd):
    class Odd(qs.Model):
        def report(self):
            level = qs.Estimate(odd, series_times=(1, 2), series=(1, odd))
            times = qs.Estimate(odd, None, 0, odd, values=(0, odd), weights=(1, 1))
            yield qs.Figures("Odd", left=2, time=times, occupancy=level, measures={"x": qs.Measure(odd, "t")})

    sim = qs.Simulator()
    sim.add_model(Odd())
    assert "All figures" in words(sim.run(until=2))
    for chart in re.findall(r'<script type="application/json">(.*?)</script>', file.read_text(encoding="utf-8")):
        json.loads(chart, parse_constant=pytest.fail)


def test_a_run_in_which_nothing_has_happened_has_a_report(words):
    assert "There is nothing to single out." in words(qs.Simulator().result())
    assert "Gate 0 0" in words(gate().start().result())


def test_a_year_and_a_large_model_both_stay_small(words, file):
    terminal(per_hour=2).run(until="365d", warmup="1d").report(file)
    assert file.stat().st_size < 8e6
    text = words(chain(steps=1500, slowest=900).run())
    assert "Busiest: Step 900" in text
    assert f"{2 * 1500 + 2 - 120:,} more rows are not shown" in text
    assert file.stat().st_size < 8e6


def test_a_report_replaces_no_file_unasked_and_must_be_html(file):
    result = gate().run()
    file.write_text("mine")
    with pytest.raises(qs.InputError, match="exists already"):
        result.report(file)
    assert file.read_text() == "mine"
    with pytest.raises(qs.InputError, match=r"must end in \.html"):
        result.report(file.with_suffix(".pdf"))


def test_a_study_tells_its_differences_with_the_units_of_its_own_figures(words, study):
    text = words(study, best=study.best(minimize=("Cost", "value")))
    assert "In which design is Cost lowest? Best: service=2. There, Cost is 60.0 EUR." in text
    assert "Cost is lowest at 60.0 EUR with service=2. It is highest at 90.0 EUR with service=3." in text
    assert "Going from service=2 to service=3 raises Cost by 30.0 EUR." in text
    assert "The busiest part is Gate (at work 30.0 to 45.0% of the time)." in text
    assert "Each run ends at 20 min Warm-up none Replications 2 Seed 5" in text
    text = words(study, baseline={"service": 3}, show=[("Gate", "utilization")])
    assert "Going from service=3 to service=2 lowers the utilization of Gate by 15.0 percentage points." in text


def test_a_study_names_its_failed_runs_and_the_parameters_left_as_they_were(words):
    text = words(qs.Experiment(fragile, {"fault": ["none", "raise"]}, replications=2).run(workers=1))
    assert "The run with fault=raise, replication 1 failed: ValueError: no crane" in text
    assert "raise runs failed" in text
    assert "Assumption Value fault none, raise diary" in text


def test_what_was_saved_gives_the_same_report(words, study, tmp_path):
    for name, subject in {"run.json": gate().run(), "study": study}.items():
        subject.save(tmp_path / name)
        assert "The model Trucks (arrivals)" in words(subject)
        assert words(qs.load(tmp_path / name)) == words(subject)


@pytest.mark.parametrize("sample", ["formats/result-v1.json", "experiment/sample_store"])
def test_files_without_a_description_give_a_report_without_a_diagram(words, sample):
    text = words(qs.load(TESTS / sample))
    assert "Parameters and seed" in text
    assert "The model" not in text


def test_a_saved_link_to_nowhere_is_damage(tmp_path):
    gate().run().save(saved := tmp_path / "run.json")
    content = json.loads(saved.read_text())
    content["description"]["parts"].pop()
    saved.write_text(json.dumps(content))
    with pytest.raises(qs.InputError, match=r"damaged.*a link ends at 'Gone'"):
        qs.load(saved)


def test_a_report_opens_offline_and_works_by_keyboard_in_the_dark_and_in_print(show):
    page = show(terminal().run(until="2d", warmup="4h"))
    assert page.locator(".chart:has(.trace)").count() == page.locator(".chart").count() == 13
    assert page.locator("#levels .annotation-text", has_text="warm-up").count() == 6
    assert set(page.locator(".diagram .marked .badge").all_text_contents()) == {"busiest"}
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.url.endswith("#findings")

    def ink():
        fill = page.locator(".xtick text").first.evaluate("text => getComputedStyle(text).fill")
        return sum(map(int, re.findall(r"\d+", fill))) / 3

    assert ink() < 128
    page.emulate_media(color_scheme="dark")
    assert ink() > 128
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 1000})
    assert ink() < 128
    assert page.evaluate("document.documentElement.scrollWidth") == 680


def test_labels_stay_text_in_the_report_of_a_run(show):
    page = show(hostile(word=HOSTILE[2] + HOSTILE[3]).run(), title=HOSTILE[2])
    assert page.title() == page.locator("h1").text_content() == HOSTILE[2]
    assert sorted(page.locator(".diagram .label").all_text_contents()) == sorted(HOSTILE)
    assert page.locator(".xtitle").first.text_content() == f"Value ({HOSTILE[2]}{HOSTILE[3]})"
    assert page.locator("script:not([type])").count() == 2
    assert [row.removesuffix(" <<") for row in page.locator("tbody th").all_text_contents()][:5] == HOSTILE


def test_values_stay_text_in_the_report_of_a_study(show):
    page = show(qs.Experiment(hostile, {"word": HOSTILE[1:]}, replications=2).run(workers=1))
    ticks = page.locator("#effect-1 .chart").first.locator(".xtick text").all_text_contents()
    assert [tick[:9] for tick in ticks] == [word[:9] for word in HOSTILE[1:]]
    assert page.locator("#differences .ytick text").first.text_content() == f"word={HOSTILE[2]}"
    assert page.locator("script:not([type])").count() == 2


def test_a_long_label_leaves_a_studys_table_on_the_paper(show):
    @qs.scenario(until=1)
    def wordy(sim, x: int = 1):
        for letter in "abc":
            sim.measure(letter * 90, lambda _: 1000 * x)

    page = show(qs.Experiment(wordy, {"x": [1, 2]}, replications=2).run(workers=1))
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 1000})
    assert page.locator("#figures td").last.evaluate("cell => cell.getBoundingClientRect().right") <= 680


def test_a_right_to_left_word_draws_in_no_number(words):
    @qs.scenario(until=300)
    def lanes(sim, שערים=1):  # noqa: N803
        trucks = sim.add_model(qs.Network()).arrivals("Trucks", rate=0.5).then_queue("תור")
        trucks.then_service("שער", 1, servers=שערים).then_sink("Gone")
        sim.name_items("משאית", "משאיות")

    study = qs.Experiment(lanes, {"שערים": [1, 2]}, replications=2).run(workers=1)
    assert "שערים\u200e=2" in words(study)
    assert re.search("משאיות\u200e\\. \\d", words(lanes().run()))
