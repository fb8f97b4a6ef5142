"""Advice for a real table."""

import pytest

import solver_ai

ALTERNATING = "9C [5S] JH [2D 3H] 10S 4D [7H] 3C 8H {} KS [QS 4C] AD 6C [9S] 3D [5D] 7S [2C] 6H [KD] 5C"


def test_it_lists_distinct_rules_that_fit_and_picks_a_held_card(solver):
    found = solver("advise", "9C [5S] JH [2D] 10S", "--hand", "2C 7H QS", "--json").json
    chances = [hypothesis["probability"] for hypothesis in found["hypotheses"]]
    rules = [solver_ai.parse_rule(hypothesis["rule"]) for hypothesis in found["hypotheses"]]
    assert chances == sorted(chances, reverse=True)
    assert 0 < sum(chances) <= 1
    assert all(solver_ai.check(rule, "9C [5S] JH [2D] 10S").layout_matches for rule in rules)
    assert len({rule.fingerprint for rule in rules}) == 5
    assert found["play"] in ("2C", "7H", "QS")


def test_the_best_card_is_the_one_that_tells_the_leaders_apart():
    assert str(solver_ai.advise("QH [3S] KD [5C] JH [9S]", "KH 2S QS").play) == "QS"


def test_it_guesses_when_sure_and_waits_when_a_guess_is_dear():
    assert solver_ai.advise(ALTERNATING.format(""), mode="solo").guess.text == "card.color != prev.color"
    assert solver_ai.advise("9C [5S]", mode="solo").guess is None


def test_a_wrong_guess_and_its_feedback_are_evidence(solver):
    found = solver("advise", "QH [3S] KD [5C] JH", "--guess", "card.face: one", "--json").json["hypotheses"]
    assert solver_ai.compare(found[0]["rule"], "card.face").feedback == "one"
    assert not any(solver_ai.compare(hypothesis["rule"], "card.face").equivalent for hypothesis in found)


@pytest.mark.parametrize(("slip", "card"), [("2H", "2H"), ("[2S] 2S 9D", "2S"), ("[JS]", "JS")])
def test_it_finds_the_card_that_the_master_misjudged(slip, card):
    found = solver_ai.advise(ALTERNATING.format(slip)).misjudged
    assert (found.place, str(found.card), found.rule.text) == (10, card, "card.color != prev.color")


def test_a_table_that_a_simple_rule_fits_has_no_slip():
    assert solver_ai.advise(ALTERNATING.format("")).misjudged is None


def test_it_reads_other_decks_an_empty_table_and_portuguese(solver):
    stars = "star-red-3 [circle-red-3] star-blue-1 [square-green-2] star-green-5 [triangle-blue-4]"
    assert "card.shape == star" in solver("advise", stars, "--deck", "shapes").out
    assert solver("advise", "", "--json").json["hypotheses"]
    assert solver("advise", "7C [8E]", "--hand", "2C", "--lang", "pt", "--json").json["play"] == "2H"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["9X"], "9X"),
        (["9C", "--guess", "card.face"], "feedback"),
        (["9C", "--guess", "card.face: lots"], "lots"),
    ],
)
def test_bad_input_names_its_cause(solver, arguments, cause):
    refused = solver("advise", *arguments)
    assert (refused.code, cause in refused.err) == (2, True)


def test_a_list_of_cards_is_a_main_trail():
    assert solver_ai.advise(["9C", "JH"]) == solver_ai.advise("9C JH")


@pytest.mark.parametrize(
    "guesses", [("card.face", "nothing"), {"card.face": "nothing"}, [("card.face",)], [3]]
)
def test_guesses_that_are_no_pairs_are_refused(guesses):
    with pytest.raises(solver_ai.InputError, match="no such pair"):
        solver_ai.advise("9C", guesses=guesses)


def test_a_card_that_may_be_an_exception_is_not_surely_a_slip():
    layout = "JH QH [8D] 9C [9H] 7C [6H QS] 8C 6C QD KH 9S [KS 10H] 7S [AH] 5S [3H 4H] 7H [KD] 10D [QC] 4C"
    advice = solver_ai.advise(layout)
    assert advice.hypotheses[0].probability <= 0.5 <= advice.unknown
    assert advice.misjudged.probability <= 0.5


def test_the_more_a_master_is_said_to_slip_the_likelier_a_slip_is_than_an_exception():
    layout = "2H [3S] 9D [KC] 5H [7C] QD [2S] 8H 4S [JC] AD [6S] 10H [9C] 3D [5S] KH [8C] 6D [QS] JH [4C] 7D"
    usual, careless = (solver_ai.advise(layout, house_rules=house) for house in ({}, {"slip_rate": 0.1}))
    assert usual.misjudged.card.code == careless.misjudged.card.code == "4S"
    assert 0.4 < usual.misjudged.probability <= 0.5
    assert 0.75 < careless.misjudged.probability <= 0.1 / 0.11
