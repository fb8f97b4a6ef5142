"""A sitting at the terminal: show the host's events, and bring it the person's moves.

Asking a person for moves, again and again until they type one.

A round's events, put into words.

Drawing the table: the main trail as a row, with each error below the card that it failed to follow.
"""

import itertools
import os
import re
import string
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import count
from typing import Any, TypeVar

from rich.text import Text

from ..cards.deck import Card, Deck
from ..cards.deck_files import DeckLike
from ..cards.layout import Layout
from ..cards.notation import read_cards
from ..game.investigator import Action, Draw, Guess, Swap
from ..game.views import View
from ..hosting.events import MASTER, CardJudged, Ended, Event, Guessed, Passed, Swapped, WentOut
from ..hosting.host import Host
from ..hosting.planning import plan_sitting
from ..hosting.session import Sitting
from ..inference.hindsight import Hindsight
from ..masters.rule_files import RulesLike
from ..rules.rule import Rule, parse_rule
from ..runs.plugins import AgentLike
from ..runs.results import Results
from ..studies.checking import check
from ..support.errors import InputError, ParseError
from ..support.messages import LANGUAGES, Lang, Message, say, saying_back
from ..support.text import check_language, fold
from ..words.describe.explanations import explain_warning
from ..words.parse_input import is_formula, reading_of
from ..words.read.reader import understand
from .output import console, harmless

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


PAUSE = 0.5  # seconds after an agent's card, so that a person can follow


class Teller:
    """Tells events to the person in `seat`. `players` are the seats' stored names."""

    def __init__(self, screen: Screen, players: Sequence[str], seat: int) -> None:
        self.screen, self.seat = screen, seat
        self.names = [
            Message("terminal.you")
            if place == seat
            else Message("terminal.seat", seat=place, name=player.split(",")[0])
            for place, player in enumerate(players)
        ]

    def tell(self, event: Event) -> None:
        """Show one event. A draw goes without saying."""
        screen, names = self.screen, self.names
        match event:
            case CardJudged(seat, card, accepted) if seat == MASTER:
                screen.say("terminal.opening", card=screen.card(card), verdict=screen.verdict(accepted))
            case CardJudged(seat, card, accepted):
                verdict = screen.verdict(accepted)
                screen.say("terminal.played", who=names[seat], card=screen.card(card), verdict=verdict)
                if seat != self.seat and screen.console.is_terminal:
                    time.sleep(PAUSE)
            case Guessed(seat, rule, feedback) if rule is not None and feedback is not None:
                screen.say("terminal.guessed", who=names[seat], guess=screen.guess(rule, feedback))
            case Guessed(seat):
                screen.say("terminal.guessed_privately", who=names[seat])
            case Swapped(seat):
                screen.say("terminal.swapped", who=names[seat])
            case Passed(seat):
                screen.say("terminal.passed", who=names[seat])
            case WentOut(seat):
                screen.say("terminal.out", who=names[seat])
            case Ended():
                self._reveal(event)

    def look_back(self, found: Hindsight) -> None:
        """Say when the secret could have been known."""
        screen = self.screen
        if found.known_at:
            screen.say("terminal.known", known=found.known_at, leading=found.leading_at)
        elif found.leading_at:
            screen.say("terminal.leading", leading=found.leading_at, chance=found.probability)
        elif found.leader:
            screen.say("terminal.unknown", rule=found.leader.in_language(screen.lang))
        else:
            screen.say("terminal.beyond")

    def _reveal(self, ended: Ended) -> None:
        screen = self.screen
        screen.show()
        if ended.winner is None:
            screen.say(f"terminal.end_{ended.end}", style="bold")
        else:
            screen.say("terminal.solved", who=self.names[ended.winner], cards=ended.cards, style="bold")
        screen.say("terminal.secret", rule=ended.secret.in_language(screen.lang), style="bold cyan")
        screen.show(ended.secret.describe(screen.lang))
        if ended.score is not None:
            screen.say("terminal.score", score=ended.score)
        if ended.master_points is not None:
            code = "terminal.master_points" if ended.winner is None else "terminal.points"
            screen.say(code, solver=ended.winner_points, master=ended.master_points)
        if ended.verdict:
            screen.say("terminal.table_verdict", verdict=Message(f"terms.verdict_{ended.verdict}"))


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


def play(
    *,
    mode: str | None = None,
    players: int | None = None,
    agents: AgentLike | Sequence[AgentLike] | None = None,
    as_master: bool = False,
    seat: int = 0,
    name: str | None = None,
    rule: Rule | str | None = None,
    rules: RulesLike | None = None,
    rule_count: int | None = None,
    shuffle: bool = False,
    rounds: int | None = None,
    deck: DeckLike = None,
    house_rules: Mapping[str, Any] | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    lang: Lang = "en",
) -> Results:
    """Play at the keyboard, as `solver play` does, and return the finished rounds, however the person left.

    They stay in memory unless `out` names a folder. `rounds=None` asks after each whether to go on.
    """
    check_language(lang)
    # A file's rules are secret from an investigator until each round ends.
    with saying_back(None) if rules is not None and not as_master else nullcontext():
        sitting = plan_sitting(
            {} if as_master else {seat: name}, as_master=as_master, shuffle=shuffle, out=out,
            mode=mode, players=players, agents=agents, rule=rule, rules=rules, rule_count=rule_count,
            rounds=rounds, deck=deck, house_rules=house_rules, seed=seed,
        )  # fmt: skip
    screen = Screen(sitting.setup.deck, lang)
    try:
        with sitting.opened(), suppress(Quit):
            _sit(sitting, Person(screen), MASTER if as_master else seat, rounds)
    except KeyboardInterrupt:
        screen.show()
    if sitting.out and sitting.stored:
        screen.say("terminal.stored", rounds=sitting.stored, folder=sitting.out)
    screen.say("terminal.bye")
    return sitting.results()


def _sit(sitting: Sitting, person: Person, seat: int, rounds: int | None) -> None:
    screen, mode = person.screen, Message(f"terms.mode_{sitting.setup.mode}")
    teller = Teller(screen, [player.name for player in sitting.seats], seat)
    screen.say("terminal.welcome_master" if seat == MASTER else "terminal.welcome")
    for played in count(1):
        screen.show()
        screen.say("terminal.round", number=sitting.next_round(), mode=mode, style="bold reverse")
        host = sitting.deal(_masters_rule(person) if sitting.asks_secret else None)
        _follow(host, person, teller)
        with screen.thinking():
            found = host.hindsight(seat)
        teller.look_back(found)
        screen.show()
        if played == rounds or (rounds is None and not person.goes_on()):
            return


def _follow(host: Host, person: Person, teller: Teller) -> None:
    """Tell a round as it happens, and ask the person whenever the host waits."""
    game, screen, seat = host.game, person.screen, teller.seat
    teller.tell(*host.seen_by(seat))
    while not host.ended:
        told, mover = len(host.events), game.seat
        if host.waits_for == seat:
            host.move(seat, person.move(game.view(seat), game.phase))
        else:
            with screen.thinking():
                host.step()
        for event in host.seen_by(seat, told):
            if isinstance(event, Ended):
                screen.trails(game.layout)
            teller.tell(event)
        lap_ended = game.phase == "play" and game.seat <= mover
        if seat == MASTER and lap_ended and game.setup.seats > 1:
            screen.trails(game.layout)


def _masters_rule(person: Person) -> Rule:
    screen, secret = person.screen, person.secret()
    screen.show(secret.describe(screen.lang))
    with screen.thinking():
        warnings = check(secret).warnings
    for code in warnings:
        screen.say("terminal.warning", warning=explain_warning(code, screen.lang), style="yellow")
    return secret
