"""All that can be done in a room, as plain data. A room is its charter and its deeds, done in order."""

from typing import Literal, NamedTuple

from ..cards.deck import Card
from ..game.investigator import Action, Draw, Guess, Swap
from .events import CardJudged, Event, Guessed, Swapped

Kind = Literal[
    "sit", "replace", "return", "begin", "deal", "play", "draw", "swap", "guess", "vote", "verdict"
]
MOVES = ("play", "draw", "swap", "guess")  # in place of a final guess, a draw is a pass


class Command(NamedTuple):
    """One thing done, by or to the member in `chair`. A move with no chair is an agent's, or is forced."""

    kind: Kind
    chair: int | None = None
    text: str = ""  # the nickname, the agent, the rule or the card
    key: str | None = None  # of a person who sits
    name: str | None = None  # of the rule that is dealt
    deducible: bool = False
    seconds: float | None = None  # that a person's move took

    @classmethod
    def behind(cls, event: Event) -> "Command":
        """The move that an event tells of."""
        if isinstance(event, CardJudged):
            return cls("play", text=event.card.code)
        if isinstance(event, Guessed) and event.rule is not None:
            return cls("guess", text=event.rule.text)
        return cls("swap" if isinstance(event, Swapped) else "draw")

    @property
    def move(self) -> Card | str | Action:
        """A move as the host takes it."""
        if self.kind == "play":
            return self.text
        return Guess(self.text) if self.kind == "guess" else Swap() if self.kind == "swap" else Draw()
