"""What a guide says, whatever its format: an entry for each rule, and the words around the entries."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..cards.deck_files import load_deck
from ..cards.layout import Layout
from ..game.master import NamedRule
from ..game.setup import HouseRules, Setup
from ..rules.equivalence import compare
from ..rules.rule import Rule
from ..studies.panel import TIERS
from ..studies.ratings import Rating
from ..studies.statistics import Estimate, estimate
from ..support.messages import Lang, Message, say
from ..support.text import fold
from ..words.describe.explanations import explain_elements, explain_warning
from ..words.lexicon import Words
from .edits import FLAWS, Edits, stock_sentence
from .examples import example_layout
from .families import names_for, translated
from .hints import hints
from .plain_rules import opens_freely

PREFACES = {  # each edition's paragraphs, by their names in the catalogue
    "box": ("choose", "judge", "answer", "help", "cards", "levels"),
    "study": ("choosing", "judging", "cards", "answering", "figures", "house_rules"),
}
ESTIMATES = ("solve_rate", "mean_cards", "master_points")  # fields of `Rating`
LEVELS = (*TIERS, *FLAWS)  # in the order of their pages
LEVEL_INKS = dict(zip(LEVELS, ("#1d6b4f", "#1f4e8c", "#8c1d40", "#222222", *["#9a4a00"] * 2), strict=True))
UNPLAYABLE = {"dead_end", "too_strict", "too_loose"}  # a rule with any other warning still makes a round


class WrongGuess(NamedTuple):
    """A rule that tables take for the secret, how often, and the feedback card that it earns."""

    rule: Rule
    share: Estimate  # of rounds in which someone guessed it
    feedback: str


@dataclass(frozen=True)
class Entry:
    """One rule of a guide. The designer's `edits` take the place of the generated wording."""

    number: int
    name: str
    rating: Rating
    example: Layout
    edits: Edits
    edition: str
    lang: Lang
    repeats: int = 0  # the number of another entry whose rule is the same

    @property
    def rule(self) -> Rule:
        """The secret rule."""
        return self.rating.rule

    @property
    def flaw(self) -> str:
        """`unplayable` or `repeated`; empty if the rule is ready to play."""
        return "unplayable" if UNPLAYABLE & set(self.rating.warnings) else "repeated" if self.repeats else ""

    @property
    def level(self) -> str:
        """What the rule is printed under: its flaw, or the designer's tier, or else the rating's."""
        return self.flaw or self.edits.level or self.rating.tier

    @property
    def pips(self) -> str:
        """The level as dots, such as `●●○`, which need no colour."""
        return "⚠" if self.flaw else ("●" * (LEVELS.index(self.level) + 1)).ljust(3, "○")

    @property
    def sentence(self) -> str:
        """The rule in words. The box edition also names the cases in which any card goes."""
        wording = stock_sentence if self.edition == "box" else Rule.describe
        return self.edits.sentence or wording(self.rule, self.lang)

    @property
    def opening(self) -> str:
        """How to judge while the trail is too short to look back at; empty if the rule never looks back."""
        reads = self.rule.node.reads
        if not reads & {"prev", "prev2", "prev3", "first"}:
            return ""
        if "prev3" not in reads and "prev2" in reads and opens_freely(self.rule, 2):
            return say("guidebook.two_open", self.lang)
        if "prev3" in reads or not opens_freely(self.rule):
            return say("guidebook.some_open", self.lang)
        return say("guidebook.one_opens_then_some" if "prev2" in reads else "guidebook.one_opens", self.lang)

    @property
    def hints(self) -> tuple[str, str]:
        """A gentle hint, then a strong one."""
        gentle, strong = hints(self.rule, self.lang)
        return self.edits.hint_1 or gentle, self.edits.hint_2 or strong

    @property
    def elements(self) -> list[str]:
        """The parts of the rule that feedback cards count, in words."""
        return explain_elements(self.rule, self.lang)

    @cached_property
    def wrong_guesses(self) -> tuple[WrongGuess, ...]:
        """The wrong guesses that the simulated tables made most."""
        rounds, feedback = self.rating.rounds, self.rating.setup.house_rules.feedback
        guesses = []
        for guess, share in self.rating.mistaken_for:
            made = estimate(np.arange(rounds) < round(share * rounds))
            guesses.append(WrongGuess(guess, made, compare(self.rule, guess, feedback=feedback).feedback))
        return tuple(guesses)

    @property
    def warnings(self) -> list[str]:
        """The rule's warnings in words, and whether it repeats another or is out of the players' reach."""
        found = [explain_warning(code, self.lang) for code in self.rating.warnings]
        found += [say("guidebook.repeats", self.lang, number=self.repeats)] if self.repeats else []
        return found if self.rating.in_reach else [*found, say("guidebook.out_of_reach", self.lang)]

    @property
    def remarks(self) -> list[str]:
        """What the designer should know before printing: the warnings, and doubts about their edits."""
        found = self.warnings
        if not self.flaw and self.level != self.rating.tier:
            kept, rated = (Message(f"guidebook.level_{tier}") for tier in (self.level, self.rating.tier))
            found.append(say("guidebook.level_differs", self.lang, kept=kept, rated=rated))
        return found + self.edits.remarks(self.rule, self.lang)

    def in_language(self, lang: Lang) -> "Entry":
        """The entry in another language. Only the box edition's stock names are translated."""
        is_stock = self.edition == "box" and not self.edits.own_name
        return replace(self, lang=lang, name=translated(self.name, lang) if is_stock else self.name)

    def as_dict(self) -> dict[str, Any]:
        """The entry as plain values, for JSON. Each `_ci` is a 95% interval."""
        rating = self.rating
        guesses = [
            {"rule": rule.text, "description": rule.describe(self.lang), "share": made.mean, "feedback": card}
            for rule, made, card in self.wrong_guesses
        ]
        return {
            "number": self.number,
            "name": self.name,
            "rule": self.rule.text,
            "description": self.sentence,
            "opening": self.opening,
            "tier": self.level,
            "example": str(self.example),
            "hints": list(self.hints),
            "elements": self.elements,
            "wrong_guesses": guesses,
            "difficulty": rating.difficulty,
            "difficulty_ci": list(rating.difficulty_ci),
            **{name: getattr(rating, name).mean for name in ESTIMATES},
            **{f"{name}_ci": getattr(rating, name).interval for name in ESTIMATES},
            "usual_cards": rating.median_cards,
            "acceptance_rate": rating.acceptance_rate,
            "rounds": rating.rounds,
            "in_reach": rating.in_reach,
            "warnings": list(rating.warnings),
            "remarks": self.remarks,
        }


def entries_of(
    ratings: Sequence[Rating], edits: Sequence[Edits], edition: str, lang: Lang, seed: int, generated: bool
) -> tuple[Entry, ...]:
    """Number and name rated rules. The box keeps their order within a level; the study goes by difficulty."""
    entries: list[Entry] = []
    for number, (rating, edited) in enumerate(zip(ratings, edits, strict=True), 1):
        example = example_layout(rating.rule, [guess for guess, _ in rating.mistaken_for], seed)
        alike = (entry for entry in entries if entry.rule.fingerprint == rating.rule.fingerprint)
        twin = next((entry.number for entry in alike if compare(entry.rule, rating.rule).equivalent), 0)
        entry = Entry(number, rating.name, rating, example, edited, edition, lang, twin)
        entries.append(entry.in_language(lang))
    if edition == "box":
        entries.sort(key=lambda entry: LEVELS.index(entry.level))
        names = names_for([NamedRule(entry.name, entry.rule) for entry in entries], lang, generated)
    else:
        entries.sort(key=lambda entry: (LEVELS.index(entry.level), entry.rating.difficulty))
        names = [f"guide-{number:02}" if generated else e.name for number, e in enumerate(entries, 1)]
    numbers = {entry.number: place for place, entry in enumerate(entries, 1)}
    return tuple(
        replace(entry, number=numbers[entry.number], name=name, repeats=numbers.get(entry.repeats, 0))
        for entry, name in zip(entries, names, strict=True)
    )


@dataclass(frozen=True)
class Contents:
    """All that a renderer needs: the entries, level by level, and the game that they were rated in."""

    entries: tuple[Entry, ...]
    edition: str  # `box` or `study`
    setup: Setup
    seed: int
    lang: Lang
    generated: bool  # False for a designer's own rules
    cut_out: bool  # a card for each rule, in place of the booklet
    source: Path | None  # the edited sheet that it was made from
    bleed: bool = False  # the PDF's pages are larger, for a print shop to trim

    @property
    def words(self) -> Words:
        """The vocabulary of the guide's deck in its language."""
        return Words(self.setup.deck, self.lang)

    @property
    def has_standard_deck(self) -> bool:
        """Whether the guide is for ordinary playing cards."""
        return self.setup.deck is load_deck()

    def say(self, name: str, /, **facts: Any) -> str:
        """A text of `catalogue/guidebook.toml`, in the guide's language."""
        return say(f"guidebook.{name}", self.lang, **facts)

    def levels(self) -> list[tuple[str, list[Entry]]]:
        """Each level that has rules, easiest first, with its entries."""
        return [(level, list(entries)) for level, entries in groupby(self.entries, lambda entry: entry.level)]

    def by_name(self) -> list[Entry]:
        """The entries in alphabetical order, for the index."""
        return sorted(self.entries, key=lambda entry: fold(entry.name))

    def cover_lines(self) -> list[str]:
        """The lines under the booklet's title."""
        flawed = sum(bool(entry.flaw) for entry in self.entries)
        lines = [self.say("so_many_rules", count=len(self.entries) - flawed)]
        lines += [self.say("so_many_flawed", count=flawed)] if flawed else []
        return lines if self.has_standard_deck else [*lines, self.say("for_deck", name=self.setup.deck.name)]

    def preface(self) -> list[tuple[str, str]]:
        """How to use the guide: each paragraph's title and text. One with nothing to say is left out."""
        usual, used = HouseRules().model_dump(), self.setup.house_rules.model_dump()
        changed = "; ".join(f"{key} = {value}" for key, value in used.items() if value != usual[key])
        texts = {"cards": " ".join(_deck_notes(self.words)), "house_rules": changed and f"{changed}."}
        return [
            (self.say(f"{name}_title"), text)
            for name in PREFACES[self.edition]
            if (text := texts[name] if name in texts else self.say(name, players=self.setup.players))
        ]

    def elements_line(self, entry: Entry) -> str:
        """An entry's elements as one sentence."""
        return ("; ".join(entry.elements) or self.say("no_elements")) + "."

    def badge(self, entry: Entry) -> str:
        """An entry's level, in dots and words, and its usual number of cards."""
        level, cards = f"{entry.pips} {self.say(f'level_{entry.level}')}", entry.rating.median_cards
        said = self.say("seldom_solved" if cards is None else "usual_cards", level=level, cards=cards)
        return level if entry.flaw else said


def _deck_notes(w: Words) -> list[str]:
    """Sentences that explain the words which a card doesn't show, such as `face` or an ace's rank."""
    notes = []
    for attribute in w.deck.attributes.values():
        source, title = w.deck.attributes.get(attribute.source or ""), w.name(attribute).word.capitalize()
        if not source and attribute.names:
            notes.append(f"{title}: {', '.join(f'{w.word(k)} = {v}' for k, v in attribute.names.items())}.")
        elif source and attribute.kind != "number":
            pairs = dict(zip(source.of_card, attribute.of_card, strict=True))
            groups = []
            for value in [True] if attribute.kind == "flag" else attribute.values:
                members = ", ".join(w.value(source, v) for v in source.values if pairs[v] == value)
                named = w.value(attribute, value, w.name(attribute).feminine)
                groups.append(members if attribute.kind == "flag" else f"{named} ({members})")
            notes.append(f"{title}: {w.either(groups)}.")
    return notes
