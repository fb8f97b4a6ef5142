"""Asking a person for moves, again and again until they type one."""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from ...cards.deck import Card
from ...cards.notation import read_cards
from ...game.investigator import Action, Draw, Guess, Swap
from ...game.views import View
from ...rules.rule import Rule, parse_rule
from ...support.errors import InputError, ParseError
from ...support.messages import LANGUAGES, say
from ...support.text import fold
from ...words.parse_input import is_formula, reading_of
from ...words.read.reader import understand
from ..output import harmless
from .screen import Screen, hand_letters

Answer = TypeVar("Answer")


def _typed_as(command: str) -> set[str]:
    """The words for a command. Those of either language are understood."""
    return {word for lang in LANGUAGES for word in say(f"terminal.typed_{command}", lang).split()}


QUIT, HELP, DRAW, SWAP, PASS, YES, NO = map(_typed_as, ("quit", "help", "draw", "swap", "pass", "yes", "no"))
_GUESS = re.compile(rf"(?:{'|'.join(_typed_as('guess'))})\b[\s:]*", re.IGNORECASE)
_PLAY = re.compile(rf"(?:{'|'.join(_typed_as('play'))})\s+", re.IGNORECASE)


class Quit(Exception):
    """The person has left."""


class Person:
    """Whoever is at the keyboard."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        if sys.stdin and sys.stdin.isatty():
            with suppress(ImportError):  # with it, the up arrow brings back a mistyped rule
                import readline  # noqa: F401

    def move(self, view: View, phase: str) -> Card | Action:
        """What the round waits for. The table is drawn at the start of a turn."""
        if phase != "act":
            self.screen.table(view)
        return self.play(view) if phase == "play" else self.act(view)

    def play(self, view: View) -> Card:
        """A card from the hand."""
        screen, hand = self.screen, sorted(view.hand, key=lambda card: card.index)
        by_letter = dict(zip(hand_letters(len(hand)), hand, strict=True))

        def read(text: str) -> Card:
            text = _without(_PLAY, text)
            if text.lower() in by_letter:
                return by_letter[text.lower()]
            try:
                (card,) = read_cards([text], view.deck, screen.lang)
            except InputError as error:
                two = error.code == "cards.ambiguous_letter"
                code = "terminal.ambiguous" if two else "terminal.not_a_card"
                raise InputError.of(code, text=text, example=self._typed(hand[0])) from None
            if card not in hand:
                raise InputError.of("terminal.not_held", card=screen.name(card))
            return card

        screen.hand(hand)
        return self._ask("terminal.ask_card", read)

    def act(self, view: View) -> Action:
        """A draw, a swap or a guess; at the end, a guess or a pass."""
        screen = self.screen

        def read(text: str) -> Action:
            word = fold(text)
            # A stray Enter must not give away the final guess.
            if word in PASS or (not view.final and word in {"", *DRAW}):
                return Draw()
            if word not in SWAP:
                return Guess(self._rule(_without(_GUESS, text)))
            if view.final or not view.can_swap:
                raise InputError.of("terminal.no_swap")
            return Swap()

        if view.final:
            return self._ask("terminal.ask_final", read)
        if not view.hand and view.setup.traits.guess_costs_card:
            screen.say("terminal.last_card", style="yellow")
        return self._ask("terminal.ask_action_or_swap" if view.can_swap else "terminal.ask_action", read)

    def secret(self) -> Rule:
        """The Master's rule."""
        return self._ask("terminal.ask_secret", self._rule)

    def goes_on(self) -> bool:
        """Whether to play another round."""
        while (word := self._ask("terminal.ask_again", fold)) not in {"", *YES, *NO}:
            pass
        return word not in NO

    def _ask(self, question: str, read: Callable[[str], Answer]) -> Answer:
        while True:
            self.screen.say(question)
            text = self._line()
            if fold(text) in QUIT:
                raise Quit
            if fold(text) in HELP:
                self._help()
                continue
            try:
                return read(text)
            except InputError as error:
                self.screen.show(error.in_language(self.screen.lang), style="yellow")

    def _line(self) -> str:
        if sys.stdin is None:
            raise Quit
        try:
            text = input("> ")
        except UnicodeError:
            return "\ufffd"
        except EOFError:
            print()
            raise Quit from None
        text = text.encode("utf-8", "replace").decode()
        if not sys.stdin.isatty():  # nothing has echoed it
            print(harmless(text))
        return text.strip()

    def _rule(self, text: str) -> Rule:
        """A formula, or a sentence whose reading the person has confirmed."""
        rule = self._understood(text)
        if not is_formula(text, self.screen.deck):
            self.screen.say("taking.your_guess", reading=reading_of(rule), style="cyan")
            # Only a yes will do: a stray Enter must not cost a card.
            while (word := self._ask("taking.confirm", fold)) not in YES | NO:
                pass
            if word in NO:
                raise InputError.of("taking.withdrawn")
        return rule

    def _understood(self, text: str) -> Rule:
        try:
            return understand(text, self.screen.deck)
        except ParseError as error:
            place = {"column": error.offset + 1, "excerpt": error.excerpt}
            raise InputError.of("terminal.not_a_rule_at", reason=error.reason, **place) from None
        except InputError as error:
            raise InputError.of("terminal.not_a_rule", reason=error) from None

    def _typed(self, card: Card) -> str:
        """A card's name as a keyboard can type it."""
        deck = self.screen.deck
        if self.screen.lang == "en":
            return card.code
        parts = [deck.translate(a.word(card[a.name]), "pt") for a in deck.printed]
        return (" de " if deck.letters else "-").join(parts)

    def _help(self) -> None:
        screen, deck, lang = self.screen, self.screen.deck, self.screen.lang
        screen.say("terminal.help")
        for name, attribute in deck.attributes.items():
            values = (
                deck.translate(value, lang) if isinstance(value, str) else str(value)
                for value in attribute.values
            )
            listed = say("terminal.flag", lang) if attribute.kind == "flag" else ", ".join(values)
            screen.show(f"  {deck.translate(name, lang)}: {listed}")
        first, last = deck.printed[0], deck.printed[-1]
        test, change = f"{last.name} == {last.word(last.values[0])}", f"{first.name} != prev.{first.name}"
        screen.say("terminal.examples")
        for example in (f"card.{test}", f"card.{change}", f"if prev.{test} then card.{change}"):
            with suppress(InputError):  # a deck's word may need more care than this
                screen.show(f"  {reading_of(parse_rule(example, deck)).worded(lang)}", style="cyan")


def _without(lead: re.Pattern[str], text: str) -> str:
    match = lead.match(text)
    return text[match.end() :] if match else text
