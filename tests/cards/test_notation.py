"""Cards and layouts as people type them."""

import re

import pytest

from solver_ai import InputError, load_deck, parse_layout, parse_rule
from solver_ai.cards.layout import parse_layouts


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("AS", "AS|1S|as|A♠|A♤|ace of spades|Ás de Espadas|AE"),
        ("10H", "10H|TH|th|10♥|10❤️|ten of hearts|dez de copas|10 de copas"),
        ("QD", "qd|Q♦|Q♢|queen of diamonds|dama de ouros|QO|12D"),
        ("QH", "queen of hearts|dama de copas|Q de copas|QUEEN  OF\xa0HEARTS"),
        ("7C", "7C|7♣|7♧|7♣️|7 ♣|7P|sete de paus"),
    ],
)
def test_card_spellings(code, spellings):
    for spelling in spellings.split("|"):
        assert str(parse_layout(spelling)) == code
        assert str(parse_layout(f"{spelling} [{spelling}], {spelling}")) == f"{code} [{code}] {code}"
        assert str(parse_rule("true").judge([spelling])) == code


@pytest.mark.parametrize(
    ("typed", "lang", "meant"),
    [
        *((f"7C 2{letter}", "en", f"7H 2{suit}") for letter, suit in zip("EOP", "SDC", strict=True)),
        *((f"7C 2{letter}", "pt", f"7C 2{letter}") for letter in "HDS"),
        ("7C 2♥", "en", "7C 2H"),
        ("7♣ 2 de copas", "pt", "7C 2H"),
    ],
)
def test_c_is_copas_beside_portuguese_letters_and_else_clubs(typed, lang, meant):
    assert str(parse_layout(typed, lang=lang)) == meant


def test_the_cards_of_one_command_share_their_letters():
    assert [str(cards) for cards in parse_layouts(["7C", "2E"], load_deck(), "pt")] == ["7H", "2S"]
    rule = parse_rule("card.color != prev.color")
    assert rule.accepts("7C", ["2E"])
    assert rule.accepts("7C", "2E [3P]")
    assert rule.accepts("7E", "2C")


@pytest.mark.parametrize(
    "typed",
    [
        "9♣ [5♥] J♥ [2S 3D] 10S",
        "9C,[5H],JH,[2S, 3D],10S",
        "9C -> [5H] → JH => [2S] [3D] ➡️ 10S",
        " 9c[5h]jh[ 2s\n3d ]10s ",
    ],
)
def test_layout_spellings(typed):
    layout = parse_layout(typed)
    assert str(layout) == "9C [5H] JH [2S 3D] 10S"
    assert [card.code for card in layout.main_trail] == ["9C", "JH", "10S"]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("7C", "C is ambiguous: copas or clubs"),
        ("7E 2H", "mix English (H) and Portuguese (E)"),
        ("7H 14H", "column 4: unknown card '14H'"),
        ("7H2S", "unknown card '7H2S'"),
        ("7H [2S", "column 4: this [ is never closed"),
        ("7H]", "closes nothing"),
        ("[[7H]]", "can't be nested"),
        pytest.param("7H " * 1001, "the limit is 1,000", id="many cards"),
        pytest.param(" " * 2**20, "the limit is 50,000", id="many characters"),
    ],
)
def test_a_bad_layout_is_refused_with_the_cause(typed, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_layout(typed, lang="pt")
