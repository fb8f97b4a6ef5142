"""What a seat is shown as text, and how replies are read."""

import json
import re

import numpy as np
import pytest

from solver_ai import Draw, Game, Guess, InputError, Reply, Swap, TextProtocol, parse_rule
from solver_ai.game.setup import MODES
from solver_ai.game.text_protocol import WORDING
from solver_ai.masters.rule_files import entries_of
from solver_ai.masters.suite_names import suite_names

PROTOCOL, RED = TextProtocol(), "card.color == red"


def acting(mode="casual", deck=None):
    game = Game("true", mode, deck=deck)
    game.play(game.view().hand[0])
    return game.view()


def asked(view, protocol=PROTOCOL):
    chat = protocol.chat()
    chat.ask(view)
    return chat


@pytest.mark.parametrize("suite", suite_names())
def test_no_prompt_holds_a_rule_of_a_suite(suite):
    prompts = str([asked(acting(mode)).messages for mode in MODES])
    entries, _ = entries_of(suite, acting().deck)
    assert [entry.rule for entry in entries if entry.rule in prompts] == []


@pytest.mark.parametrize("deck", ["standard", "iberian", "shapes"])
def test_the_examples_are_schematic_and_so_no_rule_at_all(deck):
    setup = acting(deck=deck).setup
    instructions = PROTOCOL.instructions(setup)
    assert not any(f".{name}" in instructions for name in setup.deck.attributes)
    for example in json.loads(re.search(r"Examples.*?(\[.*\])", instructions)[1]):
        with pytest.raises(InputError):
            PROTOCOL.read(f"GUESS: {example}", acting(deck=deck))


@pytest.mark.parametrize("deck", ["standard", "shapes"])
def test_a_move_that_is_written_is_read_back(deck):
    game = Game("true", "casual", deck=deck, house_rules={"card_limit": 3})
    rule = parse_rule("if prev.color == red then card.color in {red} else position % 2 == 0", deck)
    guesses = [Guess(rule, chance) for chance in (None, 0.0, 1.0, 0.25)]
    while not game.over:
        view = game.view()
        moves = view.hand if game.phase == "play" else [Draw(), *guesses, *[Swap()] * view.can_swap]
        assert [PROTOCOL.read(PROTOCOL.write(move, view), view) for move in moves] == list(moves)
        game.play(moves[0]) if game.phase == "play" else game.act(moves[0])
    assert PROTOCOL.write(Draw(), view) == "PASS"
    for logged in np.float32([1 / 3, 1e-9]):
        assert np.float32(PROTOCOL.read(PROTOCOL.write(Guess(rule, logged), view), view).confidence) == logged


@pytest.mark.parametrize("marker", WORDING["version"]["2"]["end_of_thinking"])
def test_only_what_follows_the_end_of_thinking_is_read(marker):
    assert PROTOCOL.read(f"</think>\nDRAW\n{marker}<answer>SWAP</answer>", acting()) == Swap()
    assert asked(acting()).answer(f"DRAW\n{marker}I give up.").move is None


@pytest.mark.parametrize("confidence", ["high", "80", "101%", "-0.2", "nan", "9" * 5000])
def test_a_confidence_that_is_no_chance_is_dropped(confidence):
    assert PROTOCOL.read(f"GUESS: {RED}\nCONFIDENCE: {confidence}", acting()) == Guess(parse_rule(RED))


@pytest.mark.parametrize("guess", ["<rule>", "", "{0} {error}", "\ud83d", "red and " * 20_000], ids=range(5))
def test_a_guess_that_is_no_rule_goes_back(guess):
    chat = asked(acting())
    assert chat.answer(f"GUESS: {guess}").cause == "no_move"
    assert len(str(chat.messages[2:])) < 2_500


def test_a_guess_that_is_not_understood_goes_back_without_an_example_of_a_rule():
    assert asked(acting()).answer("GUESS: 0.5").error == "I didn't understand '0.5'"


def test_an_ambiguous_guess_goes_back_as_a_question_and_uses_up_the_second_try():
    reply, chats = "GUESS: red or even and face cards", [asked(acting()), asked(acting())]
    assert [chat.answer(reply).cause for chat in chats] == ["ambiguous"] * 2
    readings = json.loads(re.search(r"(\[.*\])\. Which do you mean\?", chats[0].messages[-1]["content"])[1])
    assert chats[0].answer(f"GUESS: {readings[1]}").move.rule.text == readings[1]
    again = chats[1].answer(reply)
    assert (again.move, again.forfeit) == (Draw(), True)


def test_a_running_chat_tells_each_thing_once_and_starts_anew_when_it_is_rejected():
    game, chat = Game(RED, "solo"), TextProtocol(running_chat=True).chat()
    for replies in (["?", "?"], ["private</think>GUESS: card.face"], ["?", "?"], ["DRAW"]):
        chat.ask(game.view())
        move = [chat.answer(reply) for reply in replies][-1].move
        game.play(move) if game.phase == "play" else game.act(move)
    assert [one["role"] for one in chat.messages] == ["system", *["user", "assistant"] * 6]
    text = "\n".join(one["content"] for one in chat.messages)
    told = ["\n1. ", "\n2. ", "\n3. ", "You guessed", "made for you", "private"]
    assert list(map(text.count, told)) == [1, 1, 1, 1, 2, 0]
    chat.ask(game.view())
    assert chat.answer(Reply("", rejection="400 too long")).forfeit
    chat.ask(game.view())
    assert chat.messages == asked(game.view()).messages


def test_an_empty_system_prompt_leaves_the_table_alone():
    [message] = asked(acting(), TextProtocol(system_prompt="")).messages
    assert (message["role"], message["content"][:12]) == ("user", "Cards so far")
