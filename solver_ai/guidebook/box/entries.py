"""What the booklet says of one rule: our wording, unless the designer has put in theirs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...rules.rule import Rule
from ...support.messages import Message, say
from ..edits import stock_sentence
from ..entries import BaseEntry


@dataclass(frozen=True)
class BoxEntry(BaseEntry):
    """One rule of the booklet."""

    name: str

    @property
    def level(self) -> str:
        """The designer's, or else the rating's tier."""
        return self.edits.level or self.rating.tier

    @property
    def sentence(self) -> str:
        """The rule in words."""
        return self.edits.sentence or stock_sentence(self.rule, self.lang)

    @property
    def opening(self) -> str:
        """What to do while a card that the rule looks back at isn't there yet; empty if there is none."""
        reads = self.rule.node.reads
        if not reads & {"prev", "prev2", "prev3", "first"}:
            return ""
        if "prev3" not in reads and "prev2" in reads and opens_freely(self.rule, 2):
            return say("box.two_open", self.lang)
        if "prev3" in reads or not opens_freely(self.rule):
            return say("box.some_open", self.lang)
        return say("box.one_opens_then_some" if "prev2" in reads else "box.one_opens", self.lang)

    @property
    def usual_cards(self) -> int | None:
        """The cards by which half of the simulated tables had solved it; None if half never did."""
        return self.rating.median_cards

    @property
    def remarks(self) -> list[str]:
        """What the designer should know before printing. The booklet shows none of it."""
        found = self.warnings
        if self.level != self.rating.tier:
            kept, rated = (Message(f"box.level_{tier}") for tier in (self.level, self.rating.tier))
            found.append(say("box.level_differs", self.lang, kept=kept, rated=rated))
        return found + super().remarks

    def as_dict(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        return super().as_dict() | {
            "name": self.name,
            "opening": self.opening,
            "tier": self.level,
            "usual_cards": self.usual_cards,
            "solve_rate": self.rating.solve_rate.mean,
        }


def opens_freely(rule: Rule, cards: int = 1) -> bool:
    """Whether the first card of the main trail, or the first two, may be any."""
    trails = [[], *([card] for card in range(len(rule.deck.cards)) if cards > 1)]
    return all(rule.accepted_after(np.array(trail)).all() for trail in trails)
