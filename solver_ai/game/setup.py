"""The settings of a round: its mode, its players, its deck and the house rules.

What differs between modes is a field of `Mode`, so that no code needs to test a mode's name.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ..cards.deck import Deck
from ..cards.deck_files import MAX_CARDS, load_deck
from ..support.errors import InputError
from ..support.jit import Array
from ..support.messages import Message
from ..support.text import fold, suggestion
from ..support.toml_files import validated


@dataclass(frozen=True)
class Mode:
    """One way to play. The defaults are the rulebook's casual game."""

    name: str
    players: range = range(3, 7)  # the Master included
    usual_players: int = 4
    hand_size: int = 8
    card_limit: int | None = 25
    race: bool = True  # several investigators vie to be first, and a solution falls in a bracket
    lives: bool = False  # a wrong guess costs one
    points: bool = False  # Master and solver earn points, and the table judges the rule
    score: bool = False  # the turns left, less a penalty for each wrong guess
    swaps: bool = True
    feedback_cards: bool = True  # else a guess is only right or wrong
    final_guesses: bool = True  # follow the last card, in place of an ordinary action
    guess_costs_card: bool = True  # else the investigator draws whatever they do
    opening_follows_rule: bool = False  # cards are set aside until one does


_PAIR = range(2, 3)
CASUAL = Mode("casual")
COMPETITIVE = Mode("competitive", points=True)
COOPERATIVE = Mode("cooperative", _PAIR, 2, hand_size=12, card_limit=None, race=False, lives=True)
# Not in the rulebook: the protocol of Hugging Face's Eleusis benchmark, an opening card and 30 turns.
SOLO = Mode(
    "solo",
    _PAIR,
    2,
    hand_size=12,
    card_limit=31,
    race=False,
    score=True,
    swaps=False,
    feedback_cards=False,
    final_guesses=False,
    guess_costs_card=False,
    opening_follows_rule=True,
)
MODES = {mode.name: mode for mode in (CASUAL, COMPETITIVE, COOPERATIVE, SOLO)}
WRONG_GUESS_PENALTY = 2  # of a score


def mode_named(name: object) -> Mode:
    """The `Mode` with this name. An unknown name raises `InputError`."""
    if not isinstance(name, str) or name not in MODES:
        hint = suggestion(str(name), MODES) or Message("game.the_modes", modes=list(MODES))
        raise InputError.of("game.unknown_mode", mode=name, hint=hint)
    return MODES[name]


MAX_HAND, MAX_LIVES, MAX_POINTS, MAX_BRACKETS = 100, 100, 1_000, 20


def _plainly_whole(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bool):
        raise InputError.of("game.should_be_whole")
    # `10.000` is ten thousand to a Brazilian, and arrives as 10.0. No such slip gives `1e6`.
    if (isinstance(value, str) and "." in value) or (isinstance(value, float) and abs(value) < 1000):
        raise InputError.of("game.should_have_no_point")
    return value


def _plainly_a_share(value: Any) -> Any:
    if isinstance(value, bool):
        raise InputError.of("game.should_be_a_share")
    return value.replace(",", ".") if isinstance(value, str) else value


def _as_keyword(value: Any) -> Any:
    return fold(value).strip(" .") if isinstance(value, str) else value


KEYWORD = BeforeValidator(_as_keyword)  # so that `Casual` is `casual`
Whole = Annotated[int, BeforeValidator(_plainly_whole)]
Points = Annotated[Whole, Field(ge=-MAX_POINTS, le=MAX_POINTS)]
CardCount = Annotated[Whole, Field(ge=1, le=MAX_CARDS)]


class HouseRules(BaseModel):
    """Every number of the rulebook, and every ruling on its silences. None takes the mode's own value."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    hand_size: Annotated[Whole, Field(ge=1, le=MAX_HAND)] | None = None
    card_limit: Annotated[Whole, Field(ge=2, le=MAX_CARDS)] | None = None
    lives: Annotated[Whole, Field(ge=1, le=MAX_LIVES)] = 8
    solver_points: Points = 3
    verdict_points: Points = 3
    brackets: Annotated[tuple[CardCount, ...], Field(max_length=MAX_BRACKETS)] = (8, 16)
    bracket_points: tuple[Points, ...] = (1, 3, 5)
    opening_counts: bool = True
    guess_discards: Annotated[Whole, Field(ge=0, le=MAX_HAND)] = 0
    last_card_guess: bool = True
    public_guesses: bool = True
    feedback: Annotated[Literal["exact", "attribute"], KEYWORD] = "exact"
    guess_test: Annotated[Literal["exact", "from_trail"], KEYWORD] = "exact"
    verdict_when: Annotated[Literal["always", "unsolved"], KEYWORD] = "always"
    judge: str = "plausible"
    swap_limit: Annotated[Literal["match", "round"], KEYWORD] = "match"
    slip_rate: Annotated[float, BeforeValidator(_plainly_a_share), Field(ge=0, le=1)] = 0.0

    @model_validator(mode="after")
    def _brackets_agree(self) -> Self:
        if any(earlier >= later for earlier, later in pairwise(self.brackets)):
            raise InputError.of("game.brackets_must_rise")
        if len(self.bracket_points) != len(self.brackets) + 1:
            raise InputError.of("game.bracket_points_needed", count=len(self.brackets) + 1)
        return self


@dataclass(frozen=True)
class Setup:
    """All that the table agrees on before a round. Every player may know it."""

    mode: str = COMPETITIVE.name
    players: int = 4  # the Master included
    deck: Deck = field(default_factory=load_deck)
    house_rules: HouseRules = field(default_factory=HouseRules)

    def __post_init__(self) -> None:
        if self.players not in (allowed := self.traits.players):
            code = "game.players_between" if len(allowed) > 1 else "game.players_exactly"
            raise InputError.of(
                code, mode=self.mode, fewest=allowed[0], most=allowed[-1], players=self.players
            )
        if (needed := self.seats * self.hand_size + self.lives + 1) > self.deck.size:
            raise InputError.of(
                "game.deck_too_small_with_lives" if self.lives else "game.deck_too_small",
                deck=self.deck.name,
                size=self.deck.size,
                seats=self.seats,
                hand=self.hand_size,
                lives=self.lives,
                needed=needed,
            )

    @property
    def traits(self) -> Mode:
        """The `Mode`: what sets this way of playing apart."""
        return mode_named(self.mode)

    @property
    def seats(self) -> int:
        """The number of investigators."""
        return self.players - 1

    @property
    def hand_size(self) -> int:
        """The cards dealt to each investigator."""
        return self.house_rules.hand_size or self.traits.hand_size

    @property
    def lives(self) -> int:
        """The team's lives; 0 in the modes that have none."""
        return self.house_rules.lives if self.traits.lives else 0

    @property
    def last_card_guess(self) -> bool:
        """Whether someone who just played their last card may guess; else they must draw."""
        return self.house_rules.last_card_guess or not self.traits.guess_costs_card

    @property
    def guess_from_trail(self) -> bool:
        """Whether a guess need only agree with the secret on continuations of the present main trail."""
        return self.traits is SOLO and self.house_rules.guess_test == "from_trail"

    @cached_property
    def last_card(self) -> int | None:
        """The number of cards on the trails, the opening one included, at which play stops."""
        limit = self.house_rules.card_limit or self.traits.card_limit
        # A score counts turns, so there the opening card is always one of the limit.
        return limit and limit + (not self.house_rules.opening_counts and not self.traits.score)

    @property
    def most_turns(self) -> int:
        """The most rows that a round can log: its cards and its final guesses."""
        return min(self.last_card or self.deck.size, self.deck.size) + self.seats

    def bracket(self, cards: Array, final_guess: Array) -> Array:
        """The scoring bracket, from 0, of rounds solved with so many cards on the trails."""
        house = self.house_rules
        counted = np.searchsorted(house.brackets, cards - (not house.opening_counts))
        return np.where(final_guess, len(house.brackets), counted)

    def bracket_names(self) -> list[str]:
        """Each bracket's cards, as in `9–16`; the last has no end."""
        starts = [1, *(end + 1 for end in self.house_rules.brackets)]
        return [f"{start}–{after - 1}" for start, after in pairwise(starts)] + [f"{starts[-1]}+"]


def make_setup(mode: Any, players: int | None, deck: Any, house_rules: Any) -> Setup:
    """A setup from options as users give them."""
    if isinstance(house_rules, Mapping) and "deck" in house_rules:
        house_rules = dict(house_rules)
        if deck is not None and load_deck(deck) is not load_deck(house_rules["deck"]):
            raise InputError.of("runs.given_twice", name="deck")
        deck = house_rules.pop("deck")
    if not isinstance(deck, Deck | str | os.PathLike | dict | None):
        raise InputError.of("game.not_a_deck", deck=deck)
    house = validated(HouseRules, house_rules or {}, Message("game.house_rules"))
    return Setup(mode, mode_named(mode).usual_players if players is None else players, load_deck(deck), house)


def add_guess_test(stored: dict[str, Any]) -> None:
    """Fill in `guess_test` in a stored setup that lacks it: solo guesses were then judged from the trail."""
    stored["house_rules"].setdefault("guess_test", "from_trail" if stored["mode"] == SOLO.name else "exact")
