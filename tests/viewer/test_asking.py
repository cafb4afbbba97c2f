"""Pointing at things on the map and the site plan, in real Chromium."""

import re

from playwright.sync_api import expect

import quaysim as qs
from viewer.made_up_port import jam, port
from viewer.pages import box, button, run_to

# Where on the page a canvas has a pixel of this colour: the middle one in reading order.
WHERE_COLOUR_IS = """([id, wanted]) => {
    const canvas = document.getElementById(id);
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const pixels = [];
    for (let at = 0; at < data.length; at += 4) {
        if (data[at + 3] && wanted.every((value, channel) => data[at + channel] === value)) pixels.push(at / 4);
    }
    const { left, top } = canvas.getBoundingClientRect();
    const middle = pixels[pixels.length >> 1];
    return middle && [left + (middle % canvas.width), top + Math.floor(middle / canvas.width)];
}"""


def where(page, canvas, colour):
    return page.wait_for_function(WHERE_COLOUR_IS, arg=[canvas, list(bytes.fromhex(colour))], polling=100).json_value()


def test_a_ship_and_a_crane_say_what_they_are_doing(show, page):
    show(port("<img src=x>"))
    run_to(page, "6h")
    expect(page.locator("#elapsed")).to_contain_text("6 h")
    expect(page.locator("#map-legend")).to_contain_text(re.compile("waiting1.*working11.*at anchor4"))
    page.mouse.move(*where(page, "raised", "e07a10"))
    expect(page.locator("#tip")).to_have_text("Crane 3statewaiting")
    page.mouse.click(*where(page, "ground", "8a6a4a"))
    expect(page.locator("#chosen")).to_contain_text(
        "Dunlinstateat anchorwaits fora berthsinceDay 1, Mon 00:00:00 (6 h)"
    )
    page.mouse.click(*where(page, "ground", "27415c"))
    expect(page.locator("#chosen")).to_contain_text(re.compile("<img src=x>.*done30%draught15.5 m"))
    button(page, "Figures").click()
    expect(page.locator("#part")).to_have_text("Quay")
    assert page.locator("body img").count() == 0


def test_a_truck_is_followed_into_a_queue_and_the_place_is_named(show, page):
    show(qs.scenario(until=2000)(jam)())
    run_to(page, "35")
    expect(page.locator("#map-legend")).to_contain_text("driving2")
    # The second truck is an eighth of the way from the gate, on a map that reaches 20 m further west.
    view = page.locator("#map").bounding_box()
    across = (view["width"] - 56) / 220
    truck = view["x"] + 28 + 45 * across, view["y"] + view["height"] / 2 + 15 * across
    page.mouse.move(*truck)
    expect(page.locator("#tip strong")).to_have_text("In 1")
    page.mouse.click(*truck)
    expect(page.locator("#chosen")).to_contain_text(re.compile("In 1.*bound forYard"))
    button(page, "Follow").click()
    run_to(page, "500")
    expect(page.locator("#chosen")).to_contain_text("stateheld upwaits forIn 0sinceDay 1, Mon 00:0")
    expect(page.locator("#map-legend")).to_contain_text("held up1")
    assert abs(where(page, "markers", "1c66a6")[0] - view["x"] - view["width"] / 2) < view["width"] / 4
    button(page, "Bend → Yard").click()
    expect(page.locator("#chosen")).to_contain_text(re.compile(r"Bend → Yardlength100 m.*4\d\d towards Yard"))


def test_a_gate_shows_its_next_opening(show, page):
    @qs.scenario(time_unit="h", until=24)
    def lock(sim):
        ships = sim.add_model(qs.Network()).arrivals("Ships", every=1)
        ships.then_gate("Lock", qs.steps({0: False, 6: True})).then_sink("In")

    show(lock())
    run_to(page, "3:30")
    expect(box(page, "Lock")).to_contain_text("opens in 2 h 30 min")
