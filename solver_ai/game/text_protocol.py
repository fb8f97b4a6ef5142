"""The text protocol: what a seat is shown, how a reply is read, and what a bad reply costs.

Prompts are built from a view alone, in the wording of `data/prompts.toml`. Words that users chose, the deck's
and the guesses, are written as JSON values. A `Chat` takes one seat through a round.
"""

import json
import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..cards.deck import Card, Deck
from ..cards.layout import parse_layout
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from ..words.read.reader import understand
from .investigator import Action, Draw, Guess, Swap
from .setup import Setup
from .state import ACT, PLAY
from .views import View

Messages = list[dict[str, str]]
LONGEST_ECHO = 1000  # characters of a bad reply that stay in the chat
WORDING = tomllib.loads((Path(__file__).parent / "data" / "prompts.toml").read_text("utf-8"))
# Models dress a line up as Markdown. DRAW, SWAP and PASS stand alone, lest prose be read as a move.
_MOVE = re.compile(
    r"[\s>#*`_-]*(?:(?P<word>play|guess)[*`_]*\s*:[\s*]*(?P<rest>.*)|(?P<bare>draw|swap|pass)[\s*`_.]*)",
    re.IGNORECASE,
)
_CONFIDENCE = re.compile(
    r"[\s>#*`_-]*confidence[*`_]*\s*:[\s*`]*(\d*[.,]\d+|\d+) ?(%?)[\s*`_.]*", re.IGNORECASE
)
_DRESSING = " \t*`\"'."
_data = json.JSONEncoder(ensure_ascii=False).encode


class Reply(NamedTuple):
    """What a model said, with whatever its server reported. The fields are those of a cached reply."""

    text: str
    finish_reason: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    refusal: str | None = None  # the model's reason for declining
    rejection: str | None = None  # the server's reason for not asking the model at all
    reasoning: str | None = None  # where the server gives it apart from the text
    model: str | None = None


class Attempt(NamedTuple):
    """What came of one reply."""

    number: int  # 1, or 2 after a reply that went back
    move: Card | Action | None  # None if this reply goes back
    error: str | None = None
    cause: str | None = None
    forfeit: bool = False  # the move was made for the model


@dataclass(frozen=True)
class TextProtocol:
    """How a language model is asked for moves, and how its replies are read."""

    system_prompt: str | None = None  # replaces the standard instructions, which `{rules}` in it stands for
    system_role: bool = True  # else the instructions open the first user message
    running_chat: bool = False  # one chat for the whole round, and not one for each move
    version: int = 2

    def __post_init__(self) -> None:
        if str(self.version) not in WORDING["version"]:
            raise InputError.of("agents.bad_version", known=list(WORDING["version"]), given=self.version)
        if not isinstance(self.system_prompt, str | None):
            raise InputError.of("agents.bad_system_prompt")

    @cached_property
    def wording(self) -> dict[str, Any]:
        """This version's texts and markers."""
        return WORDING["shared"] | WORDING["version"][str(self.version)]

    def chat(self) -> "Chat":
        """A new chat, for one seat in one round."""
        return Chat(self)

    def instructions(self, setup: Setup) -> str:
        """The system prompt: the game, the mode with its house rules, the deck and the rule language."""
        texts, first, last = self.wording, setup.deck.printed[0], setup.deck.printed[-1]
        test = f"{last.name} == {last.word(last.values[0])}"
        language = f"{texts['language']}\n{texts['examples'].format(test=test, attribute=first.name)}"
        rules = "\n\n".join([texts["game"], _mode(setup, texts), _deck(setup.deck), language])
        return rules if self.system_prompt is None else self.system_prompt.replace("{rules}", rules)

    def table(self, view: View, since: View | None = None) -> str:
        """What a seat sees. The cards and guesses that an earlier view had are left out."""
        cards, guesses = (since.cards_played, len(since.guesses)) if since else (0, 0)
        lines = ["New cards:" if since else "Cards so far, in the order played:"]
        for turn, (card, accepted) in list(enumerate(view.layout, 1))[cards:]:
            lines.append(f"{turn}. {_data(card.code)} {'accepted' if accepted else 'rejected'}")
        if since and view.cards_played == cards:
            lines.clear()
        lines.append(f"Main trail: {_data([card.code for card in view.main_trail])}")
        for guess in view.guesses[guesses:]:
            who = "You" if guess.seat == view.seat else f"Seat {guess.seat}"
            after = min(guess.turn + 1, view.cards_played)
            lines.append(f"{who} guessed {_data(guess.rule.text)} after card {after}: {guess.feedback}")
        if view.setup.traits.race:
            lines.append(f"You are seat {view.seat}. Cards held, by seat from 0: {_data(view.hand_sizes)}")
        if view.lives is not None:
            lines.append(f"Lives left: {view.lives}")
        lines.append(f"Your hand: {_data([card.code for card in view.hand])}")
        if view._status.phase == ACT:
            lines.append("The last card was yours.")
        return "\n".join(lines)

    def request(self, view: View) -> str:
        """The move that is asked for, and the form of the reply."""
        if view._status.phase == PLAY:
            return self.wording["play"]
        actions = self.wording["final" if view.final else "act"].format(swap="\nSWAP" * view.can_swap)
        return actions + self.wording["confidence"]

    def split(self, text: str) -> tuple[str, str]:
        """A reply's reasoning, up to the last marker for the end of thinking, and the answer after it."""
        markers = [marker for marker in self.wording["end_of_thinking"] if marker in text]
        reasoning, _, answer = text.rpartition(max(markers, key=text.rfind)) if markers else ("", "", text)
        for wrapper in self.wording["wrappers"]:
            answer = answer.replace(wrapper, "\n")
        return reasoning, answer

    def read(self, text: str, view: View) -> Card | Action:
        """The move on a reply's last line that has one. Else an `InputError`, worded for the model."""
        lines = [line for line in self.split(text)[1].splitlines() if line.strip()]
        for place in reversed(range(len(lines))):
            if not (match := _MOVE.fullmatch(lines[place])):
                continue
            word, named = (match["word"] or match["bare"]).lower(), (match["rest"] or "").strip(_DRESSING)
            if (word == "play") != (view._status.phase == PLAY):
                continue
            if word == "play":
                return _held_card(named, view)
            if word == "guess":
                rule = (_understood if self.wording["reads_words"] else parse_rule)(named, view.deck)
                return Guess(rule, _confidence([*lines[place + 1 :], *lines[place - 1 : place]]))
            if word == "swap" and not view.can_swap:
                raise InputError("you can't swap now")
            return Swap() if word == "swap" else Draw()
        raise InputError("no line of the reply is a move in the form asked for")

    def write(self, move: Card | Action, view: View) -> str:
        """The reply that `read` takes for this move."""
        if isinstance(move, Card):
            return f"PLAY: {move.code}"
        if not isinstance(move, Guess):
            return "PASS" if view.final else "SWAP" if isinstance(move, Swap) else "DRAW"
        guess = f"GUESS: {parse_rule(move.rule, view.deck).text}"
        if move.confidence is None or np.isnan(move.confidence):
            return guess
        return f"{guess}\nCONFIDENCE: {np.format_float_positional(np.float32(move.confidence), trim='0')}"


class Chat:
    """One seat's chat in one round. A bad reply goes back once, and a second forfeits the move."""

    view: View  # of the move last asked for

    def __init__(self, protocol: TextProtocol) -> None:
        self.protocol = protocol
        self.messages: Messages = []  # what the model is to be sent
        self.unabridged: Messages | None = None  # the same with a bad reply whole, as old caches have it
        self._instructions: str | None = None
        self._attempts, self._forfeited = 0, False

    def ask(self, view: View) -> None:
        """Ask for the move that a view waits for."""
        protocol = self.protocol
        if protocol.running_chat and self.messages:
            notice = f"{protocol.wording['forfeited']}\n" * self._forfeited
            prompt = f"{notice}{protocol.table(view, self.view)}\n\n{protocol.request(view)}"
            self.messages = [*self.messages, _message("user", prompt)]
        else:
            rules = self._instructions = self._instructions or protocol.instructions(view.setup)
            prompt = f"{protocol.table(view)}\n\n{protocol.request(view)}"
            if rules and protocol.system_role:
                self.messages = [_message("system", rules), _message("user", prompt)]
            else:
                self.messages = [_message("user", f"{rules}\n\n{prompt}".lstrip())]
        self.view, self.unabridged, self._attempts, self._forfeited = view, None, 0, False

    def answer(self, reply: Reply | str) -> Attempt:
        """Take the reply to `messages`. If it gives no move, they now ask again."""
        reply, view = Reply(reply) if isinstance(reply, str) else reply, self.view
        answer, readings = self.protocol.split(reply.text)[1].strip(), None
        self._attempts += 1
        if reply.rejection is not None:
            self.messages = []  # with more added it would be rejected again, so a running chat starts anew
            return self._forfeit(f"the server rejected the prompt: {reply.rejection}", "rejected")
        # Half a rule may still be a rule, so an unfinished reply is not read.
        cause = "refusal" if reply.refusal else WORDING["unfinished"].get(reply.finish_reason)
        if cause or not answer:
            error = WORDING["errors"][cause := cause or "empty"]
        else:
            try:
                move = self.protocol.read(answer, view)
                self.messages = [*self.messages, _message("assistant", answer)]
                return Attempt(self._attempts, move)
            except InputError as problem:
                error, readings = str(problem.message), problem.facts.get("readings")
                cause = "ambiguous" if readings else "no_move"
        asked = self.messages
        # Echoing a long reply whole could fill the model's context.
        self.messages = [*asked, _message("assistant", _abridged(reply.text))]
        if self._attempts > 1:
            return self._forfeit(error, cause)
        self.messages.append(self._correction(_abridged(error), readings))
        self.unabridged = [*asked, _message("assistant", reply.text), self._correction(error, readings)]
        return Attempt(self._attempts, None, error, cause)

    def _correction(self, error: str, readings: list[str] | None) -> dict[str, str]:
        text = self.protocol.wording["ambiguous" if readings else "sent_back"]
        text = text.format(error=_data(error), readings=_data(readings))
        return _message("user", f"{text}\n{self.protocol.request(self.view)}")

    def _forfeit(self, error: str, cause: str) -> Attempt:
        view, self._forfeited = self.view, True
        move = view.hand[view.rng.integers(len(view.hand))] if view._status.phase == PLAY else Draw()
        return Attempt(self._attempts, move, error, cause, forfeit=True)


def _message(role: str, text: str) -> dict[str, str]:
    return {"role": role, "content": text.strip() or "(empty)"}  # some servers refuse an empty message


def _abridged(text: str) -> str:
    """A long text's start and its end, where the move should have been."""
    start = LONGEST_ECHO // 4
    return text if len(text) <= LONGEST_ECHO else f"{text[:start]} [...] {text[start - LONGEST_ECHO :]}"


def _held_card(named: str, view: View) -> Card:
    cards = parse_layout(named, view.deck).cards
    if len(cards) != 1:
        raise InputError("PLAY takes exactly one card")
    if cards[0] not in view.hand:
        raise InputError(f"{cards[0]} is not in your hand")
    return cards[0]


def _understood(guess: str, deck: Deck) -> Rule:
    try:
        return understand(guess, deck)
    except InputError as error:
        if error.code == "reading.not_understood":  # its hint is an example, which may be the secret
            raise InputError.of(error.code, words=error.facts["words"], hint="") from None
        raise


def _confidence(lines: list[str]) -> float | None:
    """The first confidence in some lines. One that is no chance is dropped, and the guess stands."""
    if not (match := next(filter(None, map(_CONFIDENCE.fullmatch, lines)), None)):
        return None
    chance = float(match[1].replace(",", ".")) / (100 if match[2] else 1)
    return chance if chance <= 1 else None


def _mode(setup: Setup, texts: dict[str, Any]) -> str:
    house = setup.house_rules
    if setup.traits.score:
        test = texts[f"test_{house.guess_test}"]
        return texts["solo"].format(turns=(setup.last_card or 1) - 1, test=test, last_card=setup.last_card)
    discards = f", and discards {house.guess_discards} more" if house.guess_discards else ""
    lines = [texts["turn"].format(discards=discards, match=texts[f"match_{house.feedback}"])]
    if setup.lives:
        lines.append(f"You have {setup.lives} lives, and each wrong guess costs one.")
    if setup.traits.race:
        heard = "Everyone hears every guess." if house.public_guesses else "Guesses are private."
        lines.append(f"{setup.seats} investigators take turns, and the first correct guess wins. {heard}")
    if setup.last_card:
        lines.append(f"Once {setup.last_card} cards are on the table, everyone still in has one final guess.")
    return " ".join(lines)


def _deck(deck: Deck) -> str:
    lines = [f"The deck has {deck.size} cards, {len(deck.cards)} of them distinct. Their attributes:"]
    for name, attribute in deck.attributes.items():
        if attribute.source is None:
            values = _data(attribute.values)
        else:
            by_source = {card[attribute.source]: card[name] for card in deck.cards}
            values = f"by {_data(attribute.source)}, {_data(by_source)}"
        names = f"; also {_data(dict(attribute.names))}" if attribute.names else ""
        lines.append(f"- {_data(name)}: {values}{names}")
    for card in dict.fromkeys([deck.cards[0], deck.cards[-1]]):
        printed = {attribute.name: card[attribute.name] for attribute in deck.printed}
        lines.append(f"The card written {_data(card.code)} is {_data(printed)}.")
    return "\n".join(lines)
