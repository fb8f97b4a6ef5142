"""`solver serve` in real Chromium, at the width of a small phone."""

import pypdfium2
import pytest

import solver_ai
from tests.web.browsing import chromium, fits, phone, play_a_card, say_a_rule
from tests.web.serving import Served

MARKUP = "<i id=x>Bia</i>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "rules.txt").write_text("card.color != prev.color\n")
    served = Served(
        "--out", folder / "out", "--rules", folder / "rules.txt", "--agent", "random", "--pause", 0
    )
    served.out = folder / "out"
    yield served
    served.kill()


def press_on(page, selector):
    """By the keyboard alone."""
    page.wait_for_selector(selector)
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("wanted => document.activeElement.matches(wanted)", selector):
            return page.keyboard.press("Enter")
    raise AssertionError(f"Tab never reaches {selector}")


def test_two_people_and_an_agent_play_a_round_through_a_reload_and_a_restart(browser, server):
    ana = phone(browser, server.link)
    ana.fill("[name=nickname]", "Ana")
    ana.keyboard.press("Enter")
    bia = phone(browser, ana.get_attribute("#invite a", "href"), "pt-BR")
    bia.fill("#move input[name=text]", MARKUP)
    bia.click("text=Sentar")
    ana.wait_for_selector("text=Everyone is here")
    assert MARKUP in ana.inner_text("#chairs")
    assert not ana.locator("#x").count()
    press_on(ana, "#move button")

    press_on(ana, ".hand button:enabled")
    ana.wait_for_selector("[value=draw]")
    before = ana.inner_text("main")
    ana.reload()
    ana.wait_for_selector("[value=draw]")
    assert ana.inner_text("main") == before
    press_on(ana, "[value=draw]")

    play_a_card(bia)
    server.kill()
    bia.click("[value=swap]")
    bia.wait_for_selector("text=Sem conexão")
    server.start()

    play_a_card(ana)
    say_a_rule(ana, "only face cards")
    ana.click("#reading button")
    play_a_card(bia)
    say_a_rule(bia, "a cor tem que ser diferente da anterior")
    bia.click("#reading button")
    ana.click("[value=deducible]")
    bia.click("[value=deducible]")
    ana.wait_for_selector("#beliefs table")
    assert "Points: 3 to the solver, 4 to the Master." in ana.inner_text("#move")
    assert "dedutível" in bia.inner_text("#move")
    assert (fits(ana), fits(bia), ana.faults + bia.faults) == (True, True, [])

    turns = solver_ai.load(server.out).turns
    assert turns.action[turns.agent == "person"].tolist() == ["draw", "swap", "guess", "guess"]
    assert len(turns) == ana.locator("#trails [role=img]").count() == 6


def test_a_rule_goes_through_the_workbench_to_a_pdf(browser, server):
    page = phone(browser, f"{server.link}workbench", "pt-BR")
    page.fill("[name=text]", "só vale carta vermelha")
    page.keyboard.press("Enter")
    press_on(page, "[data-keep]")
    assert "carta.cor" in page.inner_text("#reading")
    assert "de 100" in page.inner_text("#study")
    assert page.locator("#study .card.rejected").count()
    page.wait_for_selector("#list li")
    page.reload()
    with page.expect_download() as download:
        press_on(page, "[data-download] button")
    pdf = pypdfium2.PdfDocument(download.value.path())
    assert "vermelha" in " ".join(one.get_textpage().get_text_range() for one in pdf)
    press_on(page, "[data-drop]")
    page.wait_for_selector("text=Nada ainda")
    assert (fits(page), page.faults) == (True, [])
