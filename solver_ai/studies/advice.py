"""Advice for a real table: the likeliest rules, the best card, whether to guess, and the Master's slips."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..cards.deck import Card
from ..cards.deck_file import DeckLike
from ..cards.faces import layout_html
from ..cards.layout import Layout, parse_layouts
from ..game.game import ROW, Game
from ..game.house_rules import Setup, make_setup
from ..game.table import HeardGuess, typed_table
from ..inference.belief import CAREFUL, Belief, Hypothesis
from ..inference.decisions import guess_threshold, most_informative_of
from ..rules.rule import Cards, Rule, parse_rule
from ..support.errors import InputError
from ..support.markup import Shown
from ..support.messages import Lang, Message
from ..support.parts import Amount, Code, Drawing, Heading, Line, Part, Stack, Table, Text
from ..support.text import fold

ANSWERS = {
    **dict.fromkeys(["nothing", "none", "0", "nada"], "nothing"),
    **dict.fromkeys(["one", "1", "um"], "one"),
    **dict.fromkeys(["two_or_more", "two", "2", "2+", "dois", "dois_ou_mais"], "two_or_more"),
    **dict.fromkeys(["wrong", "errado"], "wrong"),
}
MOST_GUESSES, MOST_HYPOTHESES = 100, 50
SLIP_CHANCE = 0.004  # that the Master misjudges any one card
SIMPLE_BITS = 13.0  # with a rule this cheap in hand, no slip could explain the table better
SLIP_SEARCH = CAREFUL._replace(enough=4, most_bits=27.0)


@dataclass(frozen=True)
class Slip:
    """The one card that the Master most likely misjudged."""

    place: int  # in the layout, from 0
    card: Card
    accepted: bool  # as it lies
    probability: float
    rule: Rule  # the likeliest rule if so


@dataclass(frozen=True)
class Advice(Shown):
    """What `advise` found. The probabilities leave room for rules that are not listed."""

    layout: Layout
    hypotheses: list[Hypothesis]
    play: Card | None  # from the hand; without one, the best card in the deck
    accept_chance: float | None
    guess: Rule | None  # the rule to guess if it is your action now; None to draw
    misjudged: Slip | None  # only when a slip explains the table better than any rule that fits it

    def parts(self, from_hand: bool = True) -> Iterator[Part]:
        """The layout, the likeliest rules, any slip, and the move: from a hand, or else from the deck."""
        label = self.layout.deck.label
        yield Drawing(self.layout.text(label), layout_html(self.layout))
        yield Heading(Message("studies.likeliest" if self.hypotheses else "studies.nothing_fits"))
        yield Table(
            [
                (Amount(h.probability, ".1%"), Stack(Code(h.rule.in_language), Text(h.rule.describe)))
                for h in self.hypotheses
            ]
        )
        if slip := self.misjudged:
            should = "studies.should_be_rejected" if slip.accepted else "studies.should_be_accepted"
            yield Heading(Message("studies.slip"))
            yield Line(Message(should, place=slip.place + 1, card=label(slip.card), chance=slip.probability))
            yield Line(Message("studies.rule_if_so", rule=Code(slip.rule.in_language)))
        if self.play and self.accept_chance is not None:
            yield Heading(
                Message("studies.play" if from_hand else "studies.best_in_deck", card=label(self.play))
            )
            yield Line(Message("studies.accept_chance", chance=self.accept_chance))
            if self.guess:
                yield Line(Message("studies.guess_now", rule=Code(self.guess.in_language)))
            else:
                yield Line(Message("studies.draw"))


def advise(
    layout: Layout | str,
    hand: Cards | None = None,
    guesses: Iterable[tuple[Rule | str, str]] = (),
    *,
    count: int = 5,
    mode: str = "competitive",
    players: int | None = None,
    house_rules: Mapping[str, Any] | None = None,
    deck: DeckLike = None,
    lang: Lang = "en",
) -> Advice:
    """Advise a player from the layout, their hand, and the wrong `guesses` so far as (rule, feedback)."""
    if not 1 <= count <= MOST_HYPOTHESES:
        raise InputError.of("studies.bad_count", most=MOST_HYPOTHESES, count=count)
    setup = make_setup(mode, players, deck or getattr(layout, "deck", None), house_rules)
    spell = setup.deck.label
    texts = [
        layout if isinstance(layout, str) else layout.text(spell),
        hand
        if isinstance(hand, str)
        else ", ".join(c if isinstance(c, str) else spell(c) for c in hand or ()),
    ]
    layout, held = parse_layouts(texts, setup.deck, lang)
    heard = _heard(guesses, layout, setup)
    view = Game.typed_in(setup, layout, held.cards, heard).batch.peek(ROW, 0)
    belief = Belief(view.table, effort=CAREFUL)
    hypotheses = belief.hypotheses(0, count)
    slip, corrected = _likeliest_slip(layout, heard, setup, belief.weights(0).sum())
    if not hypotheses and corrected is None:
        return Advice(layout, [], held.cards[0] if held else None, None, None, None)
    chances = belief.accept_chances(ROW) if corrected is None else corrected
    cards = np.array([[card.index for card in held.cards or setup.deck.cards]], np.int16)
    play = setup.deck.cards[most_informative_of(cards, chances, view.random())[0]]
    best = Hypothesis(slip.rule, slip.probability) if slip else hypotheses[0]
    guess = best.rule if best.probability >= guess_threshold(view)[0] else None
    return Advice(layout, hypotheses, play, float(chances[0, play.index]), guess, slip)


def _heard(guesses: Iterable[tuple[Rule | str, str]], layout: Layout, setup: Setup) -> tuple[HeardGuess, ...]:
    heard = []
    for turn, (rule, feedback) in enumerate(guesses, len(layout)):
        answer = ANSWERS.get("_".join(fold(str(feedback)).split()))
        if answer is None:
            raise InputError.of("studies.bad_feedback", feedback=feedback)
        heard.append(HeardGuess(0, parse_rule(rule, setup.deck), answer, turn))
    if len(heard) > MOST_GUESSES:
        raise InputError.of("studies.too_many_guesses", count=len(heard), most=MOST_GUESSES)
    return tuple(heard)


def _likeliest_slip(
    layout: Layout, heard: tuple[HeardGuess, ...], setup: Setup, mass_as_laid: float
) -> tuple[Slip | None, Any]:
    """Weigh reversing each card's verdict. Also returns the chances of acceptance if the slip is so."""
    if mass_as_laid > 2**-SIMPLE_BITS or not layout:
        return None, None
    reversals = np.array(layout.accepted) ^ np.eye(len(layout), dtype=bool)
    # Later cards were judged either against the trail as it lies, or as it should have been.
    layouts = [layout] * len(layout) + [replace(layout, accepted=tuple(row)) for row in reversals.tolist()]
    table = typed_table(setup, layouts, [heard] * len(layouts))
    verdicts = np.zeros_like(table.accepted)
    verdicts[:, : len(layout)] = np.tile(reversals, (2, 1))
    belief = Belief(table, effort=SLIP_SEARCH, verdicts=verdicts)
    masses = (
        np.array([belief.weights(row).sum() for row in range(len(layouts))]).reshape(2, -1) * SLIP_CHANCE / 2
    )
    place = int(masses.sum(axis=0).argmax())
    row = place + len(layout) * int(masses[:, place].argmax())
    if masses.sum() <= mass_as_laid or not (found := belief.hypotheses(row, 1)):
        return None, None
    probability = float(masses[:, place].sum() / (masses.sum() + mass_as_laid + 2**-CAREFUL.most_bits))
    return Slip(place, *layout[place], probability, found[0].rule), belief.accept_chances(np.array([row]))
