"""The settings of a round: its mode, its players, its deck and the house rules."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ..cards.deck import Deck
from ..cards.deck_file import MAX_CARDS, load_deck
from ..support.errors import InputError
from ..support.kernels import Array
from ..support.text import fold
from .modes import COMPETITIVE, SOLO, Mode, mode_named

MAX_HAND, MAX_LIVES, MAX_POINTS, MAX_BRACKETS = 100, 100, 1_000, 20


def _plainly_whole(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it should be a whole number")
    # `10.000` is ten thousand to a Brazilian, and arrives as 10.0. No such slip gives `1e6`.
    if (isinstance(value, str) and "." in value) or (isinstance(value, float) and abs(value) < 1000):
        raise ValueError("it should be a whole number, written without a point")
    return value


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
    verdict_when: Annotated[Literal["always", "unsolved"], KEYWORD] = "always"
    judge: str = "plausible"
    swap_limit: Annotated[Literal["match", "round"], KEYWORD] = "match"

    @model_validator(mode="after")
    def _brackets_agree(self) -> Self:
        if any(earlier >= later for earlier, later in pairwise(self.brackets)):
            raise ValueError("brackets must rise, as in [8, 16]")
        if len(self.bracket_points) != len(self.brackets) + 1:
            raise ValueError(f"bracket_points needs {len(self.brackets) + 1} values, one more than brackets")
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
            lives = f", {self.lives} lives" if self.lives else ""
            raise InputError(
                f"the deck {self.deck.name} is too small for the deal: it has {self.deck.size} cards, and "
                f"{self.seats} × {self.hand_size} in hand{lives} and the opening card need {needed}"
            )

    @cached_property
    def traits(self) -> Mode:
        """What sets the mode apart."""
        return mode_named(self.mode)

    @property
    def seats(self) -> int:
        """The number of investigators."""
        return self.players - 1

    @property
    def solo(self) -> bool:
        """Whether this is the benchmark's protocol rather than a mode of the rulebook."""
        return self.traits is SOLO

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
