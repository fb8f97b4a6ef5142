"""What the booklet says of one rule: our wording, unless the designer has put in theirs."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...cards.layout import Layout
from ...rules.equivalence import difference
from ...rules.rule import Rule
from ...studies.ratings.rated import Rating
from ...support.messages import LANGUAGES, Lang, Message, say
from ...words.describing.sentences import describe
from ...words.explaining import explain_elements, explain_warning
from ...words.reading.reader import read_rule
from ..hints import hints


class Edits(NamedTuple):
    """A designer's cells for one rule. An empty one leaves ours."""

    level: str = ""
    sentence: str = ""
    hint_1: str = ""
    hint_2: str = ""

    def own(self, rule: Rule) -> "Edits":
        """Without the cells that are as we wrote them, which then follow the booklet's language."""
        ours = {
            said
            for lang in LANGUAGES
            for said in (stock_sentence(rule, lang), rule.describe(lang), rule.in_language(lang))
        }
        sentence = "" if self.sentence in ours else self.sentence
        given = zip((self.hint_1, self.hint_2), *(hints(rule, lang) for lang in LANGUAGES), strict=True)
        return Edits(self.level, sentence, *("" if hint in stock else hint for hint, *stock in given))


@dataclass(frozen=True)
class BoxEntry:
    """One rule of the booklet."""

    number: int
    name: str
    rating: Rating
    example: Layout
    edits: Edits
    lang: Lang

    @property
    def rule(self) -> Rule:
        """The secret rule."""
        return self.rating.rule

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
    def hints(self) -> tuple[str, str]:
        """A gentle hint, then a strong one."""
        gentle, strong = hints(self.rule, self.lang)
        return self.edits.hint_1 or gentle, self.edits.hint_2 or strong

    @property
    def elements(self) -> list[str]:
        """What feedback cards count, in words."""
        return explain_elements(self.rule, self.lang)

    @property
    def usual_cards(self) -> int | None:
        """The cards by which half of the simulated tables had solved it; None if half never did."""
        return self.rating.median_cards

    @property
    def remarks(self) -> list[str]:
        """What the designer should know before printing. The booklet shows none of it."""
        found = [explain_warning(code, self.lang) for code in self.rating.warnings]
        if self.level != self.rating.tier:
            kept, rated = (Message(f"box.level_{tier}") for tier in (self.level, self.rating.tier))
            found.append(say("box.level_differs", self.lang, kept=kept, rated=rated))
        if not self.edits.sentence or means(self.sentence, self.rule, self.lang):
            return found
        readings = read_rule(self.sentence, self.lang, self.rule.deck)
        if not readings:
            remark = Message("box.sentence_unread", ours=stock_sentence(self.rule, self.lang))
        elif len(readings) > 1 and any(_alike(self.rule, reading) for reading in readings):
            other = next(reading for reading in readings if not _alike(self.rule, reading))
            remark = Message("box.sentence_ambiguous", read=other.describe(self.lang))
        else:
            read, ours = readings[0].describe(self.lang), stock_sentence(self.rule, self.lang)
            remark = Message("box.sentence_differs", read=read, ours=ours)
        return [*found, remark.worded(self.lang)]

    def as_dict(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        return {
            "number": self.number,
            "name": self.name,
            "rule": self.rule.text,
            "description": self.sentence,
            "opening": self.opening,
            "tier": self.level,
            "usual_cards": self.usual_cards,
            "solve_rate": self.rating.solve_rate.mean,
            "acceptance_rate": self.rating.acceptance_rate,
            "warnings": list(self.rating.warnings),
            "remarks": self.remarks,
            "example": str(self.example),
            "hints": list(self.hints),
            "elements": self.elements,
        }


def stock_sentence(rule: Rule, lang: Lang) -> str:
    """Our own sentence, which also names the cases in which any card goes."""
    return describe(rule.node, rule.deck, lang, every_case=True)


def means(sentence: str, rule: Rule, lang: Lang) -> bool:
    """Whether a sentence reads back as this rule and no other."""
    readings = read_rule(sentence, lang, rule.deck)
    return len(readings) == 1 and _alike(rule, readings[0])


def opens_freely(rule: Rule, cards: int = 1) -> bool:
    """Whether the first card of the main trail, or the first two, may be any."""
    trails = [[], *([card] for card in range(len(rule.deck.cards)) if cards > 1)]
    return all(rule.accepted_after(np.array(trail)).all() for trail in trails)


def _alike(rule: Rule, reading: Rule) -> bool:
    return difference(rule, reading)[0] is None
