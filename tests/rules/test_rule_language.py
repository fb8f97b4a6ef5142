"""The rule language, statement by statement."""

import re
from pathlib import Path

import pytest

from solver_ai import InputError, compare, parse_layout, parse_rule


def accepted(rule, trail=""):
    return " ".join(card.code for card in parse_rule(rule).accepted_cards(trail))


def ranks(rule, trail=""):
    return sorted({card.rank for card in parse_rule(rule).accepted_cards(trail)})


@pytest.mark.parametrize(
    ("rule", "layout"),
    [
        ("card.color == red and card.rank <= 7", "7H [8H 7S] AD"),
        ("card.suit == prev.suit or card.rank == prev.rank", "5S 9S [5H] 9H"),
        (
            "if prev.color == red then card.rank >= prev.rank else card.rank <= prev.rank",
            "5H [4S] 5S [6H] 2H",
        ),
        ("if prev.color == black then card.face", "2S [3H] JH 3H"),
        ("(card.rank - prev.rank) % 13 in 1..3", "QS [QH 3H] 2H [AH] 3H"),
        ("card.suit follows [spades, hearts, diamonds, clubs]", "2D [2H] 2C 2S [2S] 2H"),
        ("card.color repeats [red, red, black]", "[2S] 2H 2D [3H] 2S [3S] 4H"),
        (
            "case prev.suit {hearts: card.face, spades: card.color == red, else: true}",
            "2H [3S] KS [2C] 2D 5C",
        ),
        ("count(it.suit == card.suit) < 3", "2S 3S 2H 4S [5S] 3H"),
        (
            "se anterior.cor == vermelho então carta.paridade == ímpar senão carta.figura",
            "[2S] 3H [4S] 5S [7H] QH",
        ),
        ("card.rank == prev2.rank", "2S 9S [9H] 2H 9D"),
        ("card.rank == prev3.rank", "2S 9S 5S [9H] 2H 9D"),
        ("card.suit != first.suit", "2S 2H 3H [4S]"),
        ("card.rank == position", "[2S] AS [AH] 2H 3H"),
        ("card.high_rank > prev.high_rank", "KS AS [2S]"),
        ("total(it.rank) + card.rank <= 21", "KS 5S [4S] 3S [AS]"),
        ("streak(it.color == card.color) < 2", "2S 3S [4C] 2H 4C 5C [6C]"),
        ("card.face == (prev.color == red)", "2H [3S] KS [QS] 3S"),
        ("card.face != prev.face", "2H [3S] KS [QS] 3S"),
        ("card.rank > (if prev.face then 10 else 2)", "KS [9S] JS"),
        ("card.color == case prev.parity {odd: red, even: black}", "3S [2S] 2H [3H] 3S"),
        ("card.rank > count(it.rank > count(it.face))", "AS [AH] KS [AH] 2H"),
    ],
)
def test_a_rule_makes_its_layout(rule, layout):
    assert str(parse_rule(rule).judge(re.findall(r"\w+", layout))) == layout
    assert not parse_rule(parse_rule(rule).text).misjudged(parse_layout(layout))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("card.face", [11, 12, 13]),
        ("card.parity == even", [2, 4, 6, 8, 10, 12]),
        ("card.rank in {ace, jack, queen, king}", [1, 11, 12, 13]),
        ("card.high_rank == 14", [1]),
        ("card.high_rank == ace", [1]),
        ("ace <= card.high_rank", [1]),
        ("card.high_rank in king..ace", [1, 13]),
        ("card.high_rank == ace - 1", [13]),
        ("card.high_rank > queen and card.rank != ace", [13]),
        ("card.rank in 5..9", [5, 6, 7, 8, 9]),
        ("card.rank in {1, 4..6, king}", [1, 4, 5, 6, 13]),
        ("card.rank not in 2..12", [1, 13]),
        ("card.rank == -3 % 13", [10]),
        ("card.rank % -5 == -1", [4, 9]),
        ("abs(card.rank - 7) == 2", [5, 9]),
        ("card.rank in 1..2 or card.rank == min(9, 5, 7) + max(1, 2)", [1, 2, 7]),
        ("gcd(card.rank, 12) == 4", [4, 8]),
        ("prime(card.rank)", [2, 3, 5, 7, 11, 13]),
        ("prime(card.rank - 9)", [11, 12]),
        ("prime(9223372036854775776 + card.rank)", [7]),
        ("prime(3215031750 + card.rank - 3) and card.rank == 4", []),
        ("false", []),
        ("card.rank == 2 + 3 * 4 % 5 - 1 - 1", [2]),
        ("card.rank == 1 or card.rank == 2 and false", [1]),
        ("not card.rank > 2 and card.rank > 1", [2]),
        ("if card.face then card.rank == 11 else false or card.rank == 2", [2, 11]),
        ("count(it.face) + total(it.rank) + streak(prev.face) + 1 == card.rank", [1]),
    ],
)
def test_numbers_constants_and_binding(rule, expected):
    assert ranks(rule) == ranks(parse_rule(rule).text) == expected


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("CARD.Colour = RED", "card.color == red"),
        (
            "card.suit ≠ heart and card.rank ≤ 9 and card.rank ≥ 2",
            "card.suit != hearts and card.rank <= 9 and card.rank >= 2",
        ),
        ("((card.rank)in{1,4 .. 6})", "card.rank in {1, 4..6}"),
        ("card.color == “red”\xa0", "card.color == red"),
        ("SE anterior.cor = Preta ENTAO carta.figura", "if prev.color == black then card.face"),
        (
            "não carta.figura ou posição > 3 e primeira.paridade = par",
            "not card.face or position > 3 and first.parity == even",
        ),
        ("carta.valor não em {ás, valete, dama, rei}", "card.rank not in {ace, jack, queen, king}"),
        (
            "carta.naipe segue [copas, ouros, paus, espadas]",
            "card.suit follows [hearts, diamonds, clubs, spades]",
        ),
        ("carta.cor repete [vermelha, vermelho, preto]", "card.color repeats [red, red, black]"),
        (
            "caso anterior2.naipe {copas: falso, senão: verdadeiro}",
            "case prev2.suit {hearts: false, else: true}",
        ),
        (
            "primo(mdc(soma(ela.valor_alto), conta(ela.figura)))",
            "prime(gcd(total(it.high_rank), count(it.face)))",
        ),
    ],
)
def test_people_type_rules_in_many_ways(typed, canonical):
    assert parse_rule(typed).text == canonical == parse_rule(canonical).text


@pytest.mark.parametrize(
    "rule",
    [
        "(card.high_rank) + card.rank > ace",
        "(card.rank + 0) + card.high_rank > ace + 10",
        "(((card.high_rank))) - ace == card.rank - 1",
        "case card.color {else: card.high_rank, red: card.rank} == ace",
    ],
)
def test_printing_never_changes_which_ace_is_meant(rule):
    assert accepted(rule) == accepted(parse_rule(rule).text)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("card.colr == red", "column 6: unknown attribute 'colr'; did you mean 'color'"),
        ("card.suit == harts", "column 14: unknown word 'harts'; did you mean 'hearts'"),
        ("card.color == hearts", "column 15: hearts is a suit, where a color is needed"),
        ("card.color == prev.suit", "where a color is needed"),
        ("card.suit < prev.suit", "where a number is needed"),
        ("card.rank", "where a condition is needed"),
        ("color == red", "as in card.color"),
        ("it.face", "inside count, total or streak"),
        ("card.rank <", "ends too soon"),
        ("1 < card.rank < 5", "column 15: unexpected '<'"),
        ("card.rank in 9..5", "a range goes from a number to a larger one"),
        ("case prev.suit {hearts: true, spades: false}", "no arm for diamonds"),
        ("case card.rank % 3 {0: true, 2: false}", "no arm for 1"),
        ("case card.rank {1..7: true, 7..13: false}", "for the same value"),
        ("card.rank > (if prev.face then 3)", "needs an 'else'"),
        ("prev.suit follows [hearts, clubs]", "attribute of the card"),
        ("__import__('os')", "unknown word"),
        ("", "empty"),
    ],
)
def test_an_error_points_at_its_place_and_names_the_cause(rule, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_rule(rule)


@pytest.mark.parametrize(
    ("rule", "openers"),
    [
        ("card.color != prev.color", 52),
        ("card.color == red and card.rank > prev.rank", 26),
        ("not (card.color == red or prev.face)", 26),
        ("not (card.color == red and prev.face)", 52),
        ("prev.rank * 0 == 1", 52),
        ("card.rank % 0 == 99", 52),
        ("if prev.face then card.color == red else card.face", 32),
        ("case prev.color {red: card.face, black: card.rank > 9}", 16),
        ("card.rank == (if prev.face then 3 else 3)", 4),
        ("card.rank == (if prev.face then 3 else 4)", 52),
    ],
)
def test_a_card_is_rejected_only_when_the_rule_is_definitely_false(rule, openers):
    assert len(accepted(rule).split()) == openers


@pytest.mark.parametrize(
    ("secret", "guess", "equivalent"),
    [
        ("card.color == red", "card.suit in {hearts, diamonds}", True),
        ("card.color == red", "card.color == red and card.color == prev.color", True),
        ("card.color == red", "card.color == prev.color", False),
        ("card.color == prev.color", "card.color == red", False),
        ("card.rank >= prev.rank", "card.rank == king", False),
        ("card.rank > prev.rank", "card.rank > prev.rank and card.rank != ace", True),
        ("card.rank > prev.rank and card.rank != ace", "card.rank > prev.rank", True),
        ("count(it.rank == ace) < 20", "true", False),  # more aces than the deck holds
        ("position < 200", "true", True),  # a trail longer than the deck
        ("count(it.suit == card.suit) < 3", "count(card.suit == it.suit) <= 2", True),
    ],
)
def test_equivalence(secret, guess, equivalent):
    answer = compare(secret, guess)
    assert (answer.equivalent, answer.exact) == (equivalent, True)


def test_a_difference_comes_with_a_shortest_counterexample():
    example = compare("streak(it.face) < 9", "streak(it.face) < 10").counterexample
    assert [card.face for card in example.main_trail] == [True] * 9
    assert not example.secret_accepts


def test_past_the_limit_on_states_the_answer_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr("solver_ai.rules.automaton.MAX_STATES", 1000)
    monkeypatch.setattr("solver_ai.rules.probes.SAMPLED_WALKS", 8)
    secret = "count(it.rank == card.rank) < 9"
    same = compare(secret, "count(it.rank == card.rank) <= 8")
    assert (same.equivalent, same.exact) == (True, False)
    assert not compare("count(it.rank == card.rank) < 30", "count(it.rank == card.rank) < 31").equivalent


RED_AND_LOW = "card.color == red and card.rank <= 7"


@pytest.mark.parametrize(
    ("secret", "guess", "feedback"),
    [
        (RED_AND_LOW, "card.suit == spades", "nothing"),
        (RED_AND_LOW, "card.color == black", "nothing"),
        (RED_AND_LOW, "card.suit in {hearts, diamonds} and card.face", "one"),
        (RED_AND_LOW, "card.rank < 8 or card.color != black", "two_or_more"),
        (RED_AND_LOW, "not (card.color == black or card.rank > 7)", "correct"),
        (RED_AND_LOW, "not (card.color == black or card.face)", "one"),
        (RED_AND_LOW, "not card.color == red", "nothing"),
        (RED_AND_LOW, "card.color == red and card.color != black", "one"),
        (RED_AND_LOW, "if card.color == black then card.face", "one"),
        (RED_AND_LOW, "(card.color == black) != (card.rank > 7)", "two_or_more"),
        (RED_AND_LOW, "count(card.color == red) < 2", "nothing"),
        (RED_AND_LOW, "card.color == prev.color", "nothing"),
        ("if prev.color == red then card.face", "prev.color == black", "one"),
        ("case prev.suit {hearts: card.face, else: true}", "prev.suit != hearts", "one"),
        ("prime(card.rank) or card.face", "card.rank in {2, 3, 5, 7, 11, 13}", "one"),
        ("card.color follows [red, black] and card.face", "card.color != prev.color", "one"),
    ],
)
def test_feedback_cards(secret, guess, feedback):
    assert compare(secret, guess).feedback == feedback


def test_the_tables_in_the_manual_are_true():
    page = (Path(__file__).parents[2] / "docs" / "rule-language.md").read_text("utf-8")
    verdicts = re.findall(r"^\| `(.+)` \| `(.+)` \| (Yes|No)", page, re.MULTILINE)
    cards = re.findall(r"^\| `(.+)` \| `(nothing|one|two_or_more|correct)` \|", page, re.MULTILINE)
    secret = re.search(r"Guess at `(.+)`", page)[1]
    assert (len(verdicts), len(cards)) == (4, 7)
    assert [(a, b, "Yes" if compare(a, b).equivalent else "No") for a, b, _ in verdicts] == verdicts
    assert [(guess, compare(secret, guess).feedback) for guess, _ in cards] == cards


@pytest.mark.parametrize("secret", ["true", "false"])
def test_a_constant_rule_can_be_compared_on_one_deck_after_another(secret):
    for deck, number in (("standard", "rank"), ("shapes", "number"), ("iberian", "rank")):
        assert not compare(secret, f"card.{number} > prev.{number}", deck).equivalent
