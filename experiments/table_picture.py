"""Take the README's picture of the table: `python -m experiments.table_picture`. It needs Chromium."""

import os
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from .serving import served

PICTURE = Path(__file__).parent.parent / "docs" / "table.png"
SECRET = "card.color != prev.color"
GUESSES = {2: "only red cards", 4: "a different suit from the previous card"}  # by turn
TURNS = 5


def take(browser: Browser, link: str) -> None:
    """Two scripted people and an agent play some turns; the picture is of the first one's screen."""
    first, second = (
        browser.new_page(locale="en-GB", viewport={"width": 1100, "height": 560}) for _ in range(2)
    )
    first.goto(link)
    first.fill("[name=nickname]", "North")
    first.keyboard.press("Enter")
    second.goto(first.get_attribute("#invite a", "href") or "")
    second.fill("#move input[name=text]", "South")
    second.keyboard.press("Enter")
    first.click("#move button.main")
    for turn in range(TURNS):
        _play(first, None)
        _play(second, GUESSES.get(turn))
    first.wait_for_selector(".hand button:enabled")
    first.mouse.move(0, 0)
    first.screenshot(path=PICTURE, full_page=True)


def _play(page: Page, guess: str | None) -> None:
    page.locator(".hand button:enabled").first.click()
    if guess:
        page.fill("#move input[name=text]", guess)
        page.press("#move input[name=text]", "Enter")
    page.click("#reading button" if guess else "[value=draw]")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        (rules := Path(folder, "rules.txt")).write_text(SECRET)
        with served("--rules", str(rules), "--agent", "random", "--pause", "0") as port:
            chromium = os.environ.get("SOLVER_CHROMIUM") or shutil.which("chromium")
            take(playwright.chromium.launch(executable_path=chromium), f"http://127.0.0.1:{port}/")
    print(PICTURE)
