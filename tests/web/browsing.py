"""Chromium, if there is one, and what a person does in it."""

import os
import shutil
from contextlib import contextmanager

import pytest

from tests.processes import PATIENCE

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    path = os.environ.get("SOLVER_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if not path:
        pytest.skip("no browser: install Chromium, or name it in SOLVER_CHROMIUM")
    api = pytest.importorskip("playwright.sync_api", reason="no browser: playwright is not installed")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


def phone(browser, link, locale="en-GB", width=360):
    """A page with cookies of its own. `faults` lists script errors, and files that weren't the server's."""
    page = browser.new_context(locale=locale, viewport={"width": width, "height": 740}).new_page()
    return opened(page, link)


def other_tab(page):
    return opened(page.context.new_page(), page.url)


def opened(page, link):
    page.set_default_timeout(PATIENCE * 1000)
    page.faults, home = [], "/".join(link.split("/")[:3])
    page.on("pageerror", lambda error: page.faults.append(error))
    page.on("request", lambda asked: home in asked.url or page.faults.append(asked.url))
    page.goto(link)
    return page


def press(page, selector):
    """By the keyboard, since a click that comes at once where the last one was counts as a double tap."""
    page.locator(selector).first.press("Enter")


@contextmanager
def double_tap(page, selector, between):
    """Taps an element, and then the same spot once the page shows `between`."""
    page.locator(selector).first.scroll_into_view_if_needed()
    box = page.locator(selector).first.bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    # The page's clock stands still, so the taps are as close together on a busy machine.
    page.evaluate("() => { const now = performance.now(); performance.now = () => now; }")
    page.mouse.click(*spot)
    page.wait_for_selector(between)
    yield spot
    page.mouse.click(*spot)
    page.evaluate("delete performance.now")


def play_a_card(page):
    press(page, ".hand button:enabled")
    page.wait_for_selector("#move input[name=text]")


def say_a_rule(page, words):
    page.fill("#move input[name=text]", words)
    page.press("#move input[name=text]", "Enter")
    page.wait_for_selector("#reading button")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
