"""What a booklet holds, and the words around its entries, whatever the format."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from ...cards.deck_files import load_deck
from ...game.setup import Setup
from ...studies.panel import TIERS
from ...support.messages import Lang, say
from ...support.text import fold
from ...words.lexicon import Words
from ..wording import deck_notes
from .entries import BoxEntry

STEPS = ("choose", "judge", "answer", "help")
LEVEL_INKS = dict(zip(TIERS, ("#1d6b4f", "#1f4e8c", "#8c1d40", "#222222"), strict=True))


@dataclass(frozen=True)
class BoxContents:
    """The entries, level by level, and the game that they were rated in."""

    entries: tuple[BoxEntry, ...]
    setup: Setup
    seed: int
    lang: Lang
    cut_out: bool  # a card for each rule, in place of the booklet
    source: Path | None = None  # the edited sheet that it was made from

    @property
    def words(self) -> Words:
        """Its deck in its language."""
        return Words(self.setup.deck, self.lang)

    def say(self, name: str, /, **facts: Any) -> str:
        """A text of `catalogue/box.toml`."""
        return say(f"box.{name}", self.lang, **facts)

    def levels(self) -> list[tuple[str, list[BoxEntry]]]:
        """Each level that has rules, easiest first."""
        return [(level, list(entries)) for level, entries in groupby(self.entries, lambda entry: entry.level)]

    def by_name(self) -> list[BoxEntry]:
        """The order of the index."""
        return sorted(self.entries, key=lambda entry: fold(entry.name))

    def cover_lines(self) -> list[str]:
        """What stands under the title."""
        deck = self.setup.deck
        own_deck = [self.say("for_deck", name=deck.name)] * (deck is not load_deck())
        return [self.say("so_many_rules", count=len(self.entries)), *own_deck]

    def how_to(self) -> list[tuple[str, str]]:
        """How to be Master: each paragraph's title and text."""
        parts = [(self.say(f"{step}_title"), self.say(step)) for step in STEPS]
        if notes := deck_notes(self.words):
            parts.append((self.say("cards_title"), " ".join(notes)))
        return [*parts, (self.say("levels_title"), self.say("levels", players=self.setup.players))]

    def elements(self, entry: BoxEntry) -> str:
        """An entry's elements on one line."""
        return ("; ".join(entry.elements) or say("guidebook.no_elements", self.lang)) + "."

    def badge(self, entry: BoxEntry) -> str:
        """An entry's level and its usual number of cards."""
        level = self.say(f"level_{entry.level}")
        if entry.usual_cards is None:
            return self.say("seldom_solved", level=level)
        return self.say("usual_cards", level=level, cards=entry.usual_cards)


def pips(level: str) -> str:
    """A level without words or colour."""
    filled = list(TIERS).index(level) + 1
    return "●" * filled + "○" * (3 - filled)
