"""What happens in a round, and who may see it. No event names a card that is in a hand or in the deck."""

from dataclasses import dataclass, replace

from ..cards.deck import Card
from ..rules.rule import Rule

MASTER = -1  # in place of a seat: turns the opening card, and hears every guess


@dataclass(frozen=True)
class CardJudged:
    """A card went on the main trail or the error trail."""

    seat: int  # MASTER for the opening card
    card: Card
    accepted: bool


@dataclass(frozen=True)
class Drew:
    """An investigator ended the turn with a draw."""

    seat: int


@dataclass(frozen=True)
class Swapped:
    """An investigator swapped the whole hand."""

    seat: int


@dataclass(frozen=True)
class Guessed:
    """A guess and its answer. Both are None for whoever may not hear them."""

    seat: int
    rule: Rule | None
    feedback: str | None
    final: bool
    private: bool


@dataclass(frozen=True)
class Passed:
    """An investigator made no final guess."""

    seat: int


@dataclass(frozen=True)
class WentOut:
    """An investigator has no cards left, and takes no more turns."""

    seat: int


@dataclass(frozen=True)
class Ended:
    """The reveal, and the only event that holds the secret. What the mode doesn't count is None."""

    end: str  # solved, card_limit, all_out or no_lives
    winner: int | None
    cards: int
    secret: Rule
    winner_points: int | None
    master_points: int | None
    verdict: str | None  # deducible or impossible, if the table judged the rule
    score: int | None


Event = CardJudged | Drew | Swapped | Guessed | Passed | WentOut | Ended


def as_seen_by(event: Event, seat: int | None) -> Event:
    """An event as a seat, the `MASTER` or an onlooker (None) may know it."""
    if isinstance(event, Guessed) and event.private and seat not in (event.seat, MASTER):
        return replace(event, rule=None, feedback=None)
    return event
