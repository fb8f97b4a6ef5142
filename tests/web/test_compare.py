"""The page that compares two versions of the game."""

import base64
import itertools
import re

import pytest

from tests.web.browsing import chromium, fits, phone, press
from tests.web.serving import Visitor, serving

# isort: split
# After `serving`, which skips these tests if the `web` extra is missing.
from solver_ai.game.setup import HouseRules
from solver_ai.web.compare import SETTINGS

CARDS = itertools.product(["sol", "lua", "mar"], ["azul", "verde"], range(1, 4))
DECK = "Forma;Cor;Número;Cópias\n" + "".join(f"{shape};{colour};{n};3\n" for shape, colour, n in CARDS)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("out")) as site:
        yield site


def compared(site, b=None, sheet=None, **fields):
    a = {key: str(value or "") if value is None else str(value).strip("()") for key, value in HouseRules()}
    versions = {"A": [a[key] for key in SETTINGS], "B": [(a | (b or {}))[key] for key in SETTINGS]}
    name, text = sheet or ("", "")
    sheets = {"files": ["", name], "sheets": ["", base64.b64encode(text.encode()).decode()]}
    form = {"mode": "casual", "players": [4], "rounds": 2} | versions | sheets | fields
    return Visitor(site.port).ask("/compare?lang=pt", form)


def test_a_designer_compares_house_rules_and_then_a_deck_on_a_phone(site, tmp_path):
    (tmp_path / "céu.csv").write_text(DECK, "utf-8")
    with chromium() as browser:
        page = phone(browser, f"http://127.0.0.1:{site.port}/compare", "pt-BR")
        page.click("summary")
        assert not re.search(r"_|\b(the|cards?|true|exact|standard)\b", page.inner_text("main"))
        page.select_option("[name=mode]", "casual")
        page.select_option("[name=rounds]", "50")
        page.check("[name='players[]'][value='6']")
        page.fill("[data-setting=card_limit] [name='B[]']", "5")
        press(page, "button.main")
        page.wait_for_selector("#findings h3")
        titles = [f"Com {n} jogadores, mudando limite de cartas de 25 para 5" for n in (4, 6)]
        assert page.locator("#findings h3").all_inner_texts() == titles
        assert page.inner_text("#findings").count("O número de cartas por rodada cai") == 2
        assert fits(page)

        page.fill("[data-setting=card_limit] [name='B[]']", "")
        assert not page.is_visible("#findings")
        page.uncheck("[name='players[]'][value='6']")
        page.set_input_files("[data-sheet=B] [type=file]", tmp_path / "céu.csv")
        page.wait_for_selector("[data-sheet=B] b:text('céu.csv')")
        press(page, "button.main")
        assert page.inner_text("#findings h3") == "Com 4 jogadores, mudando baralho de padrão para B-céu"
        assert (fits(page), page.faults) == (True, [])


def test_cooperative_mode_has_its_own_table_size(site):
    answer = compared(site, {"lives": "1", "public_guesses": "false"}, mode="cooperative")
    title = "Com 2 jogadores, mudando vidas de 8 para 1, palpites públicos de sim para não"
    assert title in answer.json["parts"]["findings"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({}, "duas versões são iguais"),
        ({"players": []}, "ao menos um número de jogadores"),
        ({"b": {"card_limit": "muitas"}}, "o valor de limite de cartas é 'muitas'"),
        ({"b": {"hand_size": "50"}}, "pequeno demais"),
        ({"sheet": ("../meu.csv", "Forma;Cor\nsol;\nlua;azul")}, "B-meu.csv"),
    ],
)
def test_what_cannot_be_compared_is_explained(site, changes, cause):
    answer = compared(site, **changes)
    assert (answer.status, cause in answer.json["error"], "/" in answer.json["error"]) == (400, True, False)


@pytest.mark.parametrize("changes", [{"b": {"judge": "mine.py:Judge"}}, {"rounds": 10**6}, {"A": []}])
def test_what_the_form_does_not_offer_is_refused(site, changes):
    assert compared(site, **changes).json == Visitor(site.port).ask("/compare?lang=pt", {}).json
