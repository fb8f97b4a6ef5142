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
from ...support.messages import quoted
from ...support.text import fold
from ..output import harmless
from . import words
from .screen import Screen, hand_letters

Answer = TypeVar("Answer")
_GUESS = re.compile(r"(?:guess|palpite)\b[\s:]*", re.IGNORECASE)
_PLAY = re.compile(r"(?:play|jogar)\s+", re.IGNORECASE)


class Quit(Exception):
    """The person has left."""


class Person:
    """Whoever is at the keyboard."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        if sys.stdin and sys.stdin.isatty():
            with suppress(ImportError):  # with it, the up arrow brings back a mistyped rule
                import readline  # noqa: F401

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
                fault = "ambiguous" if "is ambiguous" in str(error) else "not_a_card"
                raise InputError(screen.phrase(fault, quoted(text), self._typed(hand[0]))) from None
            if card not in hand:
                raise InputError(screen.phrase("not_held", screen.name(card)))
            return card

        screen.hand(hand)
        return self._ask(screen.phrase("ask_card"), read)

    def act(self, view: View) -> Action:
        """A draw, a swap or a guess; at the end, a guess or a pass."""
        screen = self.screen

        def read(text: str) -> Action:
            word = fold(text)
            # A stray Enter must not give away the final guess.
            if word in words.PASS or (not view.final and word in {"", *words.DRAW}):
                return Draw()
            if word not in words.SWAP:
                return Guess(self._rule(_without(_GUESS, text)))
            if not view.can_swap:
                raise InputError(screen.phrase("no_swap"))
            return Swap()

        if not view.hand and not view.final and not view.setup.solo:
            screen.say(screen.phrase("last_card"), style="yellow")
        question = screen.phrase("ask_action") + screen.phrase("or_swap") * view.can_swap
        return self._ask(screen.phrase("ask_final") if view.final else question, read)

    def secret(self) -> Rule:
        """The Master's rule."""
        return self._ask(self.screen.phrase("ask_secret"), self._rule)

    def goes_on(self) -> bool:
        """Whether to play another round."""
        while (word := self._ask(self.screen.phrase("ask_again"), fold)) not in words.YES | words.NO:
            pass
        return word in words.YES

    def _ask(self, question: str, read: Callable[[str], Answer]) -> Answer:
        while True:
            self.screen.say(question)
            text = self._line()
            if fold(text) in words.QUIT:
                raise Quit
            if fold(text) in words.HELP:
                self._help()
                continue
            try:
                return read(text)
            except InputError as error:
                self.screen.say(str(error), style="yellow")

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
        screen = self.screen
        try:
            return parse_rule(text, screen.deck)
        except InputError as error:
            reason, *pointer = str(error).split("\n")
            lead = screen.phrase("not_a_rule")
            if isinstance(error, ParseError):
                lead, reason = f"{lead} {screen.phrase('column', error.offset + 1)}", error.reason
            if screen.lang == "pt":  # the parser gives its reasons in English, but its near miss is a word
                near = re.search(r"did you mean (.*)\?", reason)
                reason = screen.phrase("near", near[1]) if near else ""
            lines = [f"{lead}: {reason}" if reason else f"{lead}.", *pointer, screen.phrase("free")]
            raise InputError("\n".join(lines)) from None

    def _typed(self, card: Card) -> str:
        """A card's name as a keyboard can type it."""
        deck = self.screen.deck
        if self.screen.lang == "en":
            return card.code
        parts = [deck.translate(a.word(card[a.name]), "pt") for a in deck.printed]
        return (" de " if deck.letters else "-").join(parts)

    def _help(self) -> None:
        screen, deck, lang = self.screen, self.screen.deck, self.screen.lang
        screen.say(screen.phrase("help"))
        for name, attribute in deck.attributes.items():
            values = (
                deck.translate(value, lang) if isinstance(value, str) else str(value)
                for value in attribute.values
            )
            listed = screen.phrase("flag") if attribute.kind == "flag" else ", ".join(values)
            screen.say(f"  {deck.translate(name, lang)}: {listed}")
        first, last = deck.printed[0], deck.printed[-1]
        test, change = f"{last.name} == {last.word(last.values[0])}", f"{first.name} != prev.{first.name}"
        screen.say(screen.phrase("examples"))
        for example in (f"card.{test}", f"card.{change}", f"if prev.{test} then card.{change}"):
            with suppress(InputError):  # a deck's word may need more care than this
                screen.say(f"  {parse_rule(example, deck).in_language(lang)}", style="cyan")


def _without(lead: re.Pattern[str], text: str) -> str:
    match = lead.match(text)
    return text[match.end() :] if match else text
