"""Drawing the table: the main trail as a row, with each error below the card that it failed to follow."""

import itertools
import re
import string
from collections.abc import Sequence
from contextlib import AbstractContextManager

from rich.text import Text

from ...cards.deck import Card, Deck
from ...cards.layout import Layout
from ...game.views import View
from ...rules.rule import Rule
from ...support.messages import Lang, say
from ..output import console, harmless

# Cards are drawn on white, so that black ones show on any terminal. Inks are by a deck's own words.
INKS = {"red": "red3", "green": "green4", "blue": "blue3", "yellow": "gold3", "purple": "purple4"}
WIDEST = 110
_BLANK = re.compile(r"(\0\w+\0)")  # holds the place of styled text in a sentence


def hand_letters(count: int) -> list[str]:
    """What the cards of a hand are picked by. Numbers would be mistaken for the cards' own."""
    letters = string.ascii_lowercase
    return [letters[place % 26] * (1 + place // 26) for place in range(count)]


class Screen:
    """Prints in one language, about one deck."""

    def __init__(self, deck: Deck, lang: Lang) -> None:
        self.deck, self.lang, self.console = deck, lang, console()

    def say(self, code: str, /, style: str = "", **facts: object) -> None:
        """Print a message of the catalogue. A fact that is styled text keeps its style."""
        blanks = {name: f"\0{name}\0" for name, fact in facts.items() if isinstance(fact, Text)}
        styled = {f"\0{name}\0": fact for name, fact in facts.items() if isinstance(fact, Text)}
        pieces = _BLANK.split(say(code, self.lang, **facts | blanks))
        self.show(*(styled.get(piece, piece) for piece in pieces), style=style)

    def show(self, *parts: str | Text, style: str = "") -> None:
        """Print a line."""
        safe = (part if isinstance(part, Text) else harmless(part) for part in parts)
        self.console.print(Text.assemble(*safe, style=style))

    def thinking(self) -> AbstractContextManager[object]:
        """A spinner, for work that may have to compile first."""
        return self.console.status(Text(say("terminal.thinking", self.lang), "dim"))

    def name(self, card: Card) -> str:
        """A card as it is shown, which is also a way to type it."""
        deck = self.deck
        if deck.letters:
            return deck.label(card)
        words = (attribute.word(card[attribute.name]) for attribute in deck.printed)
        shown = (w if w.isdigit() else deck.symbols.get(w, [deck.translate(w, self.lang)])[0] for w in words)
        return "-".join(shown)

    def card(self, card: Card) -> Text:
        """A card in its colour."""
        ink = next((INKS[value] for value in card.attributes.values() if value in INKS), "grey0")
        return Text(harmless(f" {self.name(card)} "), f"{ink} on grey93")

    def verdict(self, accepted: bool) -> Text:
        """Where a card went."""
        if accepted:
            return Text(say("terms.accepted", self.lang), "bold green")
        return Text(say("terms.rejected", self.lang), "bold red")

    def guess(self, rule: Rule, feedback: str) -> Text:
        """A guess and its feedback card."""
        answer = (
            say(f"terms.feedback_{feedback}", self.lang),
            "bold green" if feedback == "correct" else "bold",
        )
        return Text.assemble((harmless(rule.in_language(self.lang)), "cyan"), " → ", answer)

    def table(self, view: View) -> None:
        """Draw the trails, the guesses heard and the counts."""
        setup, lang = view.setup, self.lang
        self.trails(view.layout)
        for guess in view.guesses:
            self.show("  ", self.guess(guess.rule, guess.feedback))
        code = "terminal.cards_of" if setup.last_card else "terminal.cards"
        counts = [say(code, lang, cards=view.cards_played, limit=setup.last_card)]
        if setup.lives:
            counts.append(say("terminal.lives", lang, lives=view.lives))
        if setup.seats > 1:
            counts.append(say("terminal.hands", lang, sizes=" ".join(map(str, view.hand_sizes))))
        self.show("   ".join(counts), style="dim")
        self.show()

    def trails(self, layout: Layout) -> None:
        """Draw both trails."""
        columns = [[Text("·", "dim")]]  # for errors that came before any accepted card
        for card, accepted in layout:
            if accepted:
                columns.append([])
            columns[-1].append(self.card(card))
        self.show()
        self._grid(["main", "errors"], columns[len(columns[0]) == 1 :], ruled=True)

    def hand(self, cards: Sequence[Card]) -> None:
        """Draw a hand, with a letter under each card."""
        letters = (Text(letter, "dim") for letter in hand_letters(len(cards)))
        self._grid(["hand"], [[self.card(card), letter] for card, letter in zip(cards, letters, strict=True)])

    def _title(self, row: str) -> str:
        return say(f"terminal.title_{row}", self.lang)

    def _grid(self, titles: list[str], columns: list[list[Text]], ruled: bool = False) -> None:
        """Draw columns side by side, in as many bands as the terminal needs."""
        margin = max(len(self._title(key)) for key in ("main", "errors", "hand")) + 1
        bands: list[list[list[Text]]] = [[]]
        room = full = min(self.console.width, WIDEST) - margin
        for column in columns:
            width = max(cell.cell_len for cell in column)
            if width + 1 > room and bands[-1]:
                bands.append([])
                room = full
            room -= width + 1
            padded = [_centred(cell, width) for cell in column]
            bands[-1].append([padded[0], *[Text("─" * width, "dim")] * ruled, *padded[1:]])
        for number, band in enumerate(bands):
            titles = titles if ruled or not number else []
            labels = dict(zip((0, 2), map(self._title, titles), strict=False))
            for depth, cells in enumerate(itertools.zip_longest(*band)):
                row = (cell or Text(" " * top.cell_len) for cell, (top, *_) in zip(cells, band, strict=True))
                line = Text(" ").join([Text(labels.get(depth, "").ljust(margin), "bold"), *row])
                self.show(line)


def _centred(cell: Text, width: int) -> Text:
    spare = width - cell.cell_len
    return Text.assemble(" " * (spare // 2), cell, " " * (spare - spare // 2))
