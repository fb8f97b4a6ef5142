"""The table over plain HTTP: what a seat is told, what is refused, and what is stored."""

import html
import re
import time

import pytest

import solver_ai
from solver_ai.support.errors import RunError
from tests.processes import PATIENCE
from tests.web.serving import SECRET, Visitor, serving

MARKUP = "<img src=x onerror=a()>"
pytestmark = pytest.mark.filterwarnings("ignore:.*partial run")  # `stored` looks while the server writes


@pytest.fixture(autouse=True)
def no_hindsight(monkeypatch):
    """Hindsight would start a process. `test_browser.py` covers it."""

    async def nothing(*_):
        return []

    monkeypatch.setattr("solver_ai.web.background.BackgroundProcess.run", nothing)


@pytest.fixture
def site(tmp_path):
    with serving(tmp_path) as site:
        yield site


def two_people(site, nickname="Bia", **fields):
    ana = Visitor(site.port).start(guests=1, **fields)
    bia = ana.guest(nickname)
    assert ana.do("begin").status == 200
    return ana, bia


def room_of(site, visitor):
    return site.tables.in_memory[visitor.table.rpartition("/")[2]].room


def journal_of(site):
    (file,) = site.tables.folder.glob("*.jsonl")
    return file


def stored(folder, ready):
    for _ in range(PATIENCE * 20):
        try:
            if ready((results := solver_ai.load(folder)).rounds):
                return results
        except solver_ai.SolverError:
            pass
        time.sleep(0.05)
    raise AssertionError("not stored")


def test_a_seat_and_an_onlooker_are_sent_no_secret_and_no_other_hand(tmp_path):
    with serving(tmp_path, {"public_guesses": False}) as site:
        ana, bia = two_people(site, agents=[1])
        onlooker, deck, seen = Visitor(site.port, ana.table), solver_ai.load_deck(), set()
        ana.look(lambda parts: "Your turn" in parts["status"])
        room = room_of(site, ana)
        for lap in range(7):
            seen |= set(room.host.game.view(1).hand)
            ana.turn(*(("guess", "card.rank == 11") if lap == 2 else ()))
            bia.turn()
            for visitor in (bia, onlooker):
                for path in ("", "/news?lang=pt", "/news", "/code.svg"):
                    visitor.ask(ana.table + path)
                visitor.do("play", "ZZ", at=room.moment)
                visitor.do("read", "card.face", at=room.moment)
            ana.look(lambda parts: "Your turn" in parts["status"])
            # Checked lap by lap, since a hidden card may be played later.
            game = room.host.game
            seen |= set(game.view(1).hand)
            for visitor, allowed in ((bia, seen), (onlooker, set())):
                text = html.unescape(" ".join(a.text + str(a.headers) for a in visitor.received))
                named = {card for card in deck.cards if any(form in text for form in forms_of(card, deck))}
                assert allowed <= named <= allowed | set(game.layout.cards)
                assert set(game.layout.cards[:1]) <= named
                hidden = [game.rule.text, "fibonacci", room.settings.seed, *ana.cookies.values()]
                for rule in (game.rule, solver_ai.parse_rule("card.rank == 11")):
                    hidden += [f(lang) for f in (rule.describe, rule.in_language) for lang in ("en", "pt")]
                assert [one for one in hidden if str(one) in text] == []
        ana.turn("guess", SECRET)
        assert game.rule.describe("en") in bia.look()["move"]


def forms_of(card, deck):
    words = [attribute.word(card[attribute.name]) for attribute in deck.printed]
    spoken = " of ".join(words), " de ".join(deck.translate(word, "pt") for word in words)
    return [f'value=\\"{card.code}\\"', f" {deck.label(card)}:", *(f'label=\\"{one}' for one in spoken)]


def test_a_move_sent_twice_or_out_of_turn_changes_nothing(site, tmp_path):
    ana, bia = two_people(site)
    at, card = ana.moment(), ana.hand()[0]
    assert ana.do("play", card, at=at).status == 200
    before, now = (journal_of(site).read_bytes(), ana.look()), ana.moment()
    refused = [
        ana.do("play", card, at=at),
        ana.do("play", ana.hand()[0], at=now),
        ana.do("guess", "card.", at=now),
        ana.do("deal", "card.face", at=now),
        ana.do("vote", "deducible", at=now),
        ana.do("begin", at=now),
        bia.do("draw", at=now),
        bia.do("guess", SECRET, at=now),
        bia.do("replace", chair=0),
        ana.do("replace"),
        Visitor(site.port, ana.table).do("draw", at=now),
        Visitor(site.port, ana.table).do("sit", "Caio", at=now),
    ]
    assert [answer.status for answer in refused] == [409, *[400] * 7, 403, 403, 403, 400]
    assert (journal_of(site).read_bytes(), ana.look()) == before


def test_markup_in_a_nickname_or_a_rule_stays_text(site):
    ana, bia = two_people(site, MARKUP)
    ana.turn()
    bia.turn("guess", SECRET)
    assert MARKUP in ana.look()["chairs"]
    assert [answer for answer in ana.received + bia.received if "<img src=x" in answer.text] == []
    page = ana.ask("/workbench/read", {"text": MARKUP}, accept="text/html")
    assert page.status == 400
    assert "<img" not in page.text


def test_a_round_is_stored_as_it_ends_and_again_with_its_vote(site, tmp_path):
    ana, bia = two_people(site)
    ana.turn("swap")
    bia.turn("guess", SECRET)
    assert stored(tmp_path, len).rounds.verdict.isna().all()
    for voter in (ana, bia):
        voter.do("vote", "impossible")
    results = stored(tmp_path, lambda rounds: rounds.verdict.notna().all())
    (row,) = results.rounds.itertuples()
    assert (row.verdict, row.master_points, row.votes_impossible) == ("impossible", -2, 2)
    assert (row.winner_agent, list(row.nicknames)) == ("person:Bia", ["Ana", "Bia"])
    assert results.turns.action.tolist()[1:] == ["swap", "guess"]
    assert results.turns[["play_seconds", "act_seconds"]][1:].notna().all(axis=None)
    kept = b"".join(file.read_bytes() for file in (*tmp_path.rglob("*"), journal_of(site)) if file.is_file())
    assert not [one for one in ("127.0.0.1", *ana.cookies.values()) if one.encode() in kept]


def test_a_restart_loses_no_move_even_after_half_a_line(tmp_path):
    with serving(tmp_path) as site:
        ana, bia = two_people(site, agents=[1])
        ana.turn("guess", "card.face")
        bia.turn("swap")
        ana.look(lambda parts: "Your turn" in parts["status"])
        ana.do("play", ana.hand()[0])
        before = ana.look(), bia.look()
    with journal_of(site).open("ab") as file:
        file.write(b'{"kind": "dr')
    for _ in range(2):
        with serving(tmp_path, {"hand_size": 3}) as site:
            ana.port = bia.port = site.port
            assert (ana.look(), bia.look()) == before
            assert ana.do("replace", chair=1).status == bia.do("return").status == 200
            before = ana.look(), bia.look()


def test_a_move_that_cannot_be_written_is_not_made(site, monkeypatch):
    ana, _ = two_people(site)
    card, before = (ana.moment(), ana.hand()[0])[1], ana.look()

    def full(*_):
        raise RunError("/a/path: disk full")

    with monkeypatch.context() as patch:
        patch.setattr("solver_ai.web.journal.Journal.add", full)
        answer = ana.do("play", card)
    assert (answer.status, "/a/path" in answer.text) == (500, False)
    assert ana.look() == before
    ana.turn()


def test_an_agent_plays_for_an_absent_person_and_is_stored_as_an_agent(tmp_path):
    with serving(tmp_path, absent_seconds=0) as site:
        ana, bia = two_people(site)
        ana.turn()
        assert bia.do("replace", chair=0).status == 200
        bia.turn()
        bia.turn("guess", SECRET)
        assert ana.do("vote", "impossible", at=bia.moment()).status == 400
        bia.do("vote", "deducible")
        turns = stored(tmp_path, lambda rounds: len(rounds) and rounds.verdict.notna().all()).turns
    assert turns.agent.tolist()[1:] == ["person", "person", "random", "person"]


def test_a_match_rotates_the_master_and_keeps_score(site):
    ana, bia = two_people(site, master="rotating", agents=[1])
    ana.do("deal", "card.face")
    assert "card.face" in ana.look()["move"]
    assert "card.face" not in str(bia.look())
    bia.turn("swap")
    bia.turn("guess", "card.face")
    bia.do("vote", "deducible")
    ana.do("begin")
    bia.do("deal", "card.color == red")
    ana.turn("guess", "card.color == red")
    ana.do("vote", "impossible")
    bia.do("begin")
    ana.turn()
    bia.look(lambda parts: "Your turn" in parts["status"])
    bia.do("play", bia.hand()[0])
    assert bia.do("swap").status == 400  # once in a match
    bia.do("guess", SECRET)
    ana.do("vote", "deducible")
    bia.do("vote", "impossible")
    parts = ana.look(lambda parts: "won the match" in parts["champion"])
    assert "Ana won the match, with 7 points" in parts["champion"]
    assert "the program decided" in parts["move"]
    assert re.findall(r"(-?\d+)</td>\s*</tr>", parts["chairs"]) == ["7", "4", "4"]
    assert ana.do("begin", at=room_of(site, ana).moment).status == 400


@pytest.mark.parametrize(
    ("mode", "agents", "ending"),
    [("casual", 1, "win together"), ("cooperative", 0, "win together"), ("solo", 0, "Score: 30")],
)
def test_the_other_modes_end_without_a_vote(site, mode, agents, ending):
    ana = Visitor(site.port).start(mode=mode, agents=[agents])
    ana.do("begin")
    ana.turn("guess", SECRET)
    assert ending in ana.look()["move"]


def test_a_latecomer_gets_the_empty_seat_at_the_next_deal(site):
    ana = Visitor(site.port).start(mode="casual", guests=1)
    ana.do("begin")
    ana.moment()
    bia = ana.guest("Bia")
    assert bia.hand() == []
    ana.turn()
    ana.turn("guess", SECRET)
    ana.do("begin")
    bia.turn()


def test_taking_the_masters_empty_seat_in_mid_round_shows_no_secret(site):
    ana = Visitor(site.port).start(master="rotating", guests=2)
    bia = ana.guest("Bia")
    ana.do("begin")
    for master, solver in ((ana, bia), (bia, ana)):
        master.do("deal", "card.face")
        solver.turn("guess", "card.face")
        solver.do("vote", "deducible")
        ana.do("begin")
    ana.moment()
    parts = ana.guest("Caio").look()
    assert "next round" in parts["move"]
    assert "card.rank" not in str(parts)
