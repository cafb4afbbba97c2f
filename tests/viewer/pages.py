"""What a user does on the page."""

import re


def button(page, name):
    return page.get_by_role("button", name=name, exact=isinstance(name, str))


def box(page, label):
    return page.locator("#diagram").get_by_role("button", name=re.compile(f"^{re.escape(label)}"))


def run_to(page, time):
    page.get_by_label("Run to").fill(time)
    page.keyboard.press("Enter")


def restart(page, **values):
    for name, value in values.items():
        page.get_by_label(name, exact=True).fill(value)
    button(page, "Restart").click()
