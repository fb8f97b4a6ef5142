"""Advice for a real table: the likeliest rules, the best card, whether to guess, and the Master's slips."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..cards.deck import Card, Deck
from ..cards.deck_files import DeckLike
from ..cards.layout import Layout, layout_html, layout_of_deck, parse_layouts
from ..game.game import ROW, Game
from ..game.setup import Setup, make_setup
from ..game.views import HeardGuess
from ..inference.belief import Belief
from ..inference.decisions import guess_threshold, most_informative_of
from ..inference.effort import ADVICE
from ..inference.posterior import Hypothesis
from ..rules.rule import Cards, Rule, judge_rules
from ..support.document import Amount, Code, Drawing, Heading, Line, Part, Shown, Stack, Table, Text
from ..support.errors import InputError
from ..support.messages import Lang, Message
from ..words.parse_input import feedback_in, take_rule

MOST_GUESSES, MOST_HYPOTHESES = 100, 50
SLIP_RATE = 0.01  # the share of cards that a real Master misjudges, unless the house rules give one


@dataclass(frozen=True)
class Slip:
    """The one card that the Master most likely misjudged."""

    place: int  # in the layout, from 0
    card: Card
    accepted: bool  # as the Master judged it
    probability: float
    rule: Rule  # the likeliest rule if the card was misjudged


@dataclass(frozen=True)
class Advice(Shown):
    """What `advise` found. The probabilities leave room for rules that are not listed."""

    layout: Layout
    hypotheses: list[Hypothesis]
    play: Card | None  # from the hand; without one, the best card in the deck
    accept_chance: float | None
    guess: Rule | None  # the rule to guess if it is your action now; None to draw
    misjudged: Slip | None  # only when a slip explains the table better than any rule that fits it
    unknown: float = 1.0  # the chance that the secret is a rule that the search never found

    def parts(self, from_hand: bool = True) -> Iterator[Part]:
        """The layout, the likeliest rules, any slip, and the move: from a hand, or else from the deck."""
        label = self.layout.deck.label
        yield Drawing(self.layout.text(label), layout_html(self.layout))
        yield Heading(Message("studies.likeliest" if self.hypotheses else "studies.nothing_fits"))
        rules = [(h.probability, Code(h.rule.in_language), Text(h.rule.describe)) for h in self.hypotheses]
        yield Table([(Amount(chance, ".1%"), Stack(*wordings)) for chance, *wordings in rules])
        yield Line(Message("studies.unknown_share", chance=self.unknown))
        if slip := self.misjudged:
            should = "studies.should_be_rejected" if slip.accepted else "studies.should_be_accepted"
            yield Heading(Message("studies.slip"))
            yield Line(Message(should, place=slip.place + 1, card=label(slip.card), chance=slip.probability))
            yield Line(Message("studies.rule_if_so", rule=Code(slip.rule.in_language)))
            yield Line(Message("studies.or_an_exception"))
        if self.play and self.accept_chance is not None:
            best = "studies.play" if from_hand else "studies.best_in_deck"
            yield Heading(Message(best, card=label(self.play)))
            yield Line(Message("studies.accept_chance", chance=self.accept_chance))
            if self.guess:
                yield Line(Message("studies.guess_now", rule=Code(self.guess.in_language)))
            else:
                yield Line(Message("studies.draw"))


def advise(
    layout: Layout | Cards,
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
    texts = [_as_text(layout, setup.deck), _as_text(hand or (), setup.deck)]
    layout, held = parse_layouts(texts, setup.deck, lang)
    heard = _heard(guesses, layout, setup)
    view = Game.typed_in(setup, layout, held.cards, heard).batch.peek(ROW, 0)
    stated = "slip_rate" in setup.house_rules.model_fields_set
    belief = Belief(view.table, effort=ADVICE, slip_rate=None if stated else SLIP_RATE)
    hypotheses, unknown = belief.hypotheses(0, count), float(belief.unknown(ROW)[0])
    if not hypotheses:
        return Advice(layout, [], held.cards[0] if held else None, None, None, None)
    chances = belief.accept_chances(ROW)
    cards = np.array([[card.index for card in held.cards or setup.deck.cards]], np.int16)
    play = setup.deck.cards[most_informative_of(cards, chances, view.random())[0]]
    guess = hypotheses[0].rule if hypotheses[0].probability >= guess_threshold(view)[0] else None
    slip = _likeliest_slip(layout, belief)
    return Advice(layout, hypotheses, play, float(chances[0, play.index]), guess, slip, unknown)


def _as_text(cards: Layout | Cards, deck: Deck) -> str:
    if isinstance(cards, str | Layout):
        return cards if isinstance(cards, str) else layout_of_deck(cards, deck).text(deck.label)
    cards = list(cards)
    deck.check_cards(card for card in cards if not isinstance(card, str))
    return ", ".join(card if isinstance(card, str) else deck.label(card) for card in cards)


def _heard(guesses: Iterable[tuple[Rule | str, str]], layout: Layout, setup: Setup) -> tuple[HeardGuess, ...]:
    heard = []
    for turn, pair in enumerate(guesses, len(layout)):
        if isinstance(pair, str) or not isinstance(pair, Collection) or len(pair) != 2:
            raise InputError.of("studies.bad_guess_pair", given=repr(pair))
        rule, feedback = pair
        answer = feedback_in(str(feedback))
        if answer is None or answer == "correct":
            raise InputError.of("studies.bad_feedback", feedback=feedback)
        heard.append(HeardGuess(0, take_rule(rule, setup.deck), answer, turn))
    if len(heard) > MOST_GUESSES:
        raise InputError.of("studies.too_many_guesses", count=len(heard), most=MOST_GUESSES)
    return tuple(heard)


def _likeliest_slip(layout: Layout, belief: Belief) -> Slip | None:
    """Of the cards that contradict the likeliest rule, the one most probably misjudged."""
    rules, weights = belief.survivors(0), belief.weights(0)
    if not rules or not layout:
        return None
    misjudged = judge_rules(rules, layout) != layout.accepted
    [leader] = belief.hypotheses(0, 1)
    if not (places := leader.rule.misjudged(layout)):
        return None
    chances = weights @ misjudged / weights.sum() * (1 - belief.unknown(ROW)[0])
    place = max(places, key=chances.__getitem__)
    return Slip(place, *layout[place], float(chances[place]), leader.rule)
