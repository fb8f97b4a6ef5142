"""Playing in the terminal: drawing the table, narrating the host's events, and reading a person's moves."""

import itertools
import os
import re
import string
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, TypeVar

from rich.text import Text

from ..cards.deck import Card, Deck
from ..cards.deck_files import DeckLike
from ..cards.layout import BLACK, Layout, columns, inks_of
from ..cards.notation import read_cards
from ..game.investigator import Action, Draw, Guess, Swap
from ..game.views import View
from ..hosting.advice import with_advice
from ..hosting.host import MASTER, CardJudged, Ended, Event, Guessed, Host, Passed, Swapped, WentOut
from ..hosting.planning import plan_sitting
from ..hosting.room import Room
from ..inference.hindsight import hindsight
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

MAX_WIDTH = 110
PAUSE = 0.5  # seconds after an agent's card, so that a person can follow
_BLANK = re.compile(r"(\0\w+\0)")  # holds the place of styled text in a sentence
_EVENT_CODES = {Swapped: "terminal.swapped", Passed: "terminal.passed", WentOut: "terminal.out"}
Answer = TypeVar("Answer")


def hand_letters(count: int) -> list[str]:
    """The letters by which a hand's cards are picked. Numbers would be mistaken for the cards' own."""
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
        words = deck.words_on(card)
        return "-".join(
            w if w.isdigit() else deck.symbols.get(w, [deck.spelt(w, self.lang)])[0] for w in words
        )

    def card(self, card: Card) -> Text:
        """A card in its colour, on white so that a black one shows on any terminal."""
        ink = next(iter(inks_of(card).values()), BLACK)
        return Text(harmless(f" {self.name(card)} "), f"{'grey0' if ink == BLACK else ink} on grey93")

    def verdict(self, accepted: bool) -> Text:
        """The word for an accepted or a rejected card."""
        code, colour = ("terms.accepted", "green") if accepted else ("terms.rejected", "red")
        return Text(say(code, self.lang), f"bold {colour}")

    def guess(self, rule: Rule, feedback: str) -> Text:
        """A guess and its feedback card."""
        style = "bold green" if feedback == "correct" else "bold"
        answer = Text(say(f"terms.feedback_{feedback}", self.lang), style)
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
        """Draw the main trail as a row, with each error below the card that it failed to follow."""
        gap = Text("·", "dim")  # above the errors that came before any accepted card
        self.show()
        piles = [[gap if card is None else self.card(card) for card in pile] for pile in columns(layout)]
        self._grid(["main", "errors"], piles, ruled=True)

    def hand(self, cards: Sequence[Card]) -> None:
        """Draw a hand, with a letter under each card."""
        letters = (Text(letter, "dim") for letter in hand_letters(len(cards)))
        self._grid(["hand"], [[self.card(card), letter] for card, letter in zip(cards, letters, strict=True)])

    def _grid(self, titles: list[str], piles: list[list[Text]], ruled: bool = False) -> None:
        """Draw piles of cards side by side, in as many bands as the terminal needs."""
        words = {row: say(f"terminal.title_{row}", self.lang) for row in ("main", "errors", "hand")}
        margin = max(map(len, words.values())) + 1
        bands: list[list[list[Text]]] = [[]]
        room = full = min(self.console.width, MAX_WIDTH) - margin
        for column in piles:
            width = max(cell.cell_len for cell in column)
            if width + 1 > room and bands[-1]:
                bands.append([])
                room = full
            room -= width + 1
            padded = [_centred(cell, width) for cell in column]
            bands[-1].append([padded[0], *[Text("─" * width, "dim")] * ruled, *padded[1:]])
        for number, band in enumerate(bands):
            titles = titles if ruled or not number else []
            labels = {2 * row: words[title] for row, title in enumerate(titles)}  # a line parts the rows
            for depth, cells in enumerate(itertools.zip_longest(*band)):
                row = (cell or Text(" " * top.cell_len) for cell, (top, *_) in zip(cells, band, strict=True))
                self.show(Text(" ").join([Text(labels.get(depth, "").ljust(margin), "bold"), *row]))


def _centred(cell: Text, width: int) -> Text:
    spare = width - cell.cell_len
    return Text.assemble(" " * (spare // 2), cell, " " * (spare - spare // 2))


class Narrator:
    """Tells one round to the person in `seat`, who may be the `MASTER`."""

    def __init__(self, screen: Screen, host: Host, seat: int) -> None:
        self.screen, self.host, self.seat = screen, host, seat
        self.names = [
            Message("terminal.you")
            if place == seat
            else Message("terminal.seat", seat=place, name=player.name.split(",")[0])
            for place, player in enumerate(host.players)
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
            case Swapped(seat) | Passed(seat) | WentOut(seat):
                screen.say(_EVENT_CODES[type(event)], who=names[seat])
            case Ended():
                self._reveal(event)

    def tell_hindsight(self) -> None:
        """Say when the secret could have been known, from the cards and the guesses that the person heard."""
        screen, game = self.screen, self.host.game
        with screen.thinking():
            found = hindsight(game.setup, game.rule, game.layout, self.host.heard_by(self.seat))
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
        screen.trails(self.host.game.layout)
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


def _typed_as(command: str) -> set[str]:
    """The words that a person may type for a command, in either language."""
    return {word for lang in LANGUAGES for word in say(f"terminal.typed_{command}", lang).split()}


QUIT, HELP, DRAW, SWAP, PASS, YES, NO = map(_typed_as, ("quit", "help", "draw", "swap", "pass", "yes", "no"))
_GUESS = re.compile(rf"^(?:{'|'.join(_typed_as('guess'))})\b[\s:]*", re.IGNORECASE)
_PLAY = re.compile(rf"^(?:{'|'.join(_typed_as('play'))})\s+", re.IGNORECASE)


class Quit(Exception):
    """The person has left."""


class Keyboard:
    """Asks the person for moves and rules, again and again until the answer is valid."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        if sys.stdin and sys.stdin.isatty():
            with suppress(ImportError):  # with it, the up arrow brings back a mistyped rule
                import readline  # noqa: F401

    def play(self, view: View) -> Card:
        """Draw the table and the hand, and ask for a card."""
        screen, hand = self.screen, sorted(view.hand, key=lambda card: card.index)
        by_letter = dict(zip(hand_letters(len(hand)), hand, strict=True))

        def read(text: str) -> Card:
            text = _PLAY.sub("", text)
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

        screen.table(view)
        screen.hand(hand)
        return self._ask("terminal.ask_card", read)

    def act(self, view: View) -> Action:
        """Ask for a draw, a swap or a guess; at the end, for a final guess or a pass."""
        screen = self.screen

        def read(text: str) -> Action:
            word = fold(text)
            # A stray Enter must not give away the final guess.
            if word in PASS or (not view.final and word in {"", *DRAW}):
                return Draw()
            if word not in SWAP:
                return Guess(self._rule(_GUESS.sub("", text)))
            if view.final or not view.can_swap:
                raise InputError.of("terminal.no_swap")
            return Swap()

        if view.final:
            screen.table(view)
            return self._ask("terminal.ask_final", read)
        if not view.hand and view.setup.traits.guess_costs_card:
            screen.say("terminal.last_card", style="yellow")
        return self._ask("terminal.ask_action_or_swap" if view.can_swap else "terminal.ask_action", read)

    def secret(self) -> Rule:
        """Ask for the Master's rule, and show it in words with its warnings."""
        screen, secret = self.screen, self._ask("terminal.ask_secret", self._rule)
        screen.show(secret.describe(screen.lang))
        with screen.thinking():
            warnings = check(secret).warnings
        for code in warnings:
            screen.say("terminal.warning", warning=explain_warning(code, screen.lang), style="yellow")
        return secret

    def agrees(self, question: str, enter_is_yes: bool = False) -> bool:
        """Ask for a yes or a no."""
        yes = {"", *YES} if enter_is_yes else YES
        while (word := self._ask(question, fold)) not in yes | NO:
            pass
        return word in yes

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
        try:
            rule = understand(text, self.screen.deck)
        except ParseError as error:
            place = {"column": error.offset + 1, "excerpt": error.excerpt}
            raise InputError.of("terminal.not_a_rule_at", reason=error.reason, **place) from None
        except InputError as error:
            reason = with_advice(error, text, self.screen.deck)
            raise InputError.of("terminal.not_a_rule", reason=reason) from None
        if not is_formula(text, self.screen.deck):
            self.screen.say("taking.your_guess", reading=reading_of(rule), style="cyan")
            if not self.agrees("taking.confirm"):  # a stray Enter must not cost a card
                raise InputError.of("taking.withdrawn")
        return rule

    def _typed(self, card: Card) -> str:
        """A card's name as a keyboard can type it."""
        deck = self.screen.deck
        if deck.letters and self.screen.lang == "en":
            return card.code
        parts = [deck.spelt(word, self.screen.lang) for word in deck.words_on(card)]
        return (" de " if deck.letters else "-").join(parts)

    def _help(self) -> None:
        screen, deck, lang = self.screen, self.screen.deck, self.screen.lang
        screen.say("terminal.help")
        for name, attribute in deck.attributes.items():
            values = (deck.spelt(v, lang) if isinstance(v, str) else str(v) for v in attribute.values)
            listed = say("terminal.flag", lang) if attribute.kind == "flag" else ", ".join(values)
            screen.show(f"  {deck.translate(name, lang)}: {listed}")
        first, last = deck.printed[0], deck.printed[-1]
        test, change = f"{last.name} == {last.word(last.values[0])}", f"{first.name} != prev.{first.name}"
        screen.say("terminal.examples")
        for example in (f"card.{test}", f"card.{change}", f"if prev.{test} then card.{change}"):
            with suppress(InputError):  # a deck's word may need more care than this
                screen.show(f"  {reading_of(parse_rule(example, deck)).worded(lang)}", style="cyan")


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
        room = plan_sitting(
            {} if as_master else {seat: name}, as_master=as_master, shuffle=shuffle, out=out,
            mode=mode, players=players, agents=agents, rule=rule, rules=rules, rule_count=rule_count,
            rounds=rounds, deck=deck, house_rules=house_rules, seed=seed,
        )  # fmt: skip
    screen = Screen(room.setup.deck, lang)
    try:
        with room.opened(), suppress(Quit):
            _play_rounds(room, Keyboard(screen), MASTER if as_master else seat, rounds)
    except KeyboardInterrupt:
        screen.show()
    results = room.logbook.results()
    if results.out and results.planned_rounds:
        screen.say("terminal.stored", rounds=results.planned_rounds, folder=results.out)
    screen.say("terminal.bye")
    return results


def _play_rounds(room: Room, keyboard: Keyboard, seat: int, rounds: int | None) -> None:
    screen, mode = keyboard.screen, Message(f"terms.mode_{room.setup.mode}")
    screen.say("terminal.welcome_master" if seat == MASTER else "terminal.welcome")
    for played in itertools.count(1):
        screen.show()
        screen.say("terminal.round", number=room.next_round(), mode=mode, style="bold reverse")
        _play_round(room.deal(keyboard.secret() if room.asks_secret else None), keyboard, seat)
        screen.show()
        if played == rounds or (
            rounds is None and not keyboard.agrees("terminal.ask_again", enter_is_yes=True)
        ):
            return


def _play_round(host: Host, keyboard: Keyboard, seat: int) -> None:
    """Narrate a round as it happens, and ask the person whenever the host waits."""
    game, screen, narrator = host.game, keyboard.screen, Narrator(keyboard.screen, host, seat)
    narrator.tell(*host.seen_by(seat))
    while not host.ended:
        told, mover = len(host.events), game.seat
        if host.waits_for == seat:
            ask = keyboard.play if game.phase == "play" else keyboard.act
            host.move(seat, ask(game.view(seat)))
        else:
            with screen.thinking():
                host.step()
        for event in host.seen_by(seat, told):
            narrator.tell(event)
        lap_ended = game.phase == "play" and game.seat <= mover
        if seat == MASTER and lap_ended and game.setup.seats > 1:
            screen.trails(game.layout)
    narrator.tell_hindsight()
