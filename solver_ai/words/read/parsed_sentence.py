"""Parsing one sentence in one language: its tokens, its phrases, the words to skip, and its meanings."""

import re

from ...support.errors import InputError
from ..lexicon import Words
from .chart_parser import Costs, Edge, Work, parse
from .senses import likely, within
from .table_talk import asides, clauses
from .vocabulary import UNACCENTED, WORD, grammar, own_vocabulary, speech, split, spoken_vocabulary

MAX_WORDS = {"own": 600, "speech": 120}
MAX_STEPS = {"own": 90_000, "speech": 50_000}  # counted and not timed, so that every machine reads alike
MAX_CORRECTIONS = 12
# What it costs to pass over a word that the grammar has no place for. No other word is ever passed over.
SKIPS = {"Filler": 1, "Article": 1, "Cards": 1, "Verb": 5, "Be": 5, "Ok": 7, "Number": 7, "OnTrail": 9}
SKIPS |= {"Usually": 1, "Each": 6, "Must": 30, ",": 28, ":": 28, "(": 12, ")": 12}
_NEGATIONS = ("Not", "Cannot", "None", "Nothing")
# All that `kings, not allowed` may say after its pause.
_VERDICT = ("Not", "Cannot", "Ok", "Be", "Verb", "Too")
_TALK = ("Chat", "That", "Talk", "Hedge", "Story", "Outcry", "Stating", "Pointing")


def _may_be_a_numeral(edge: Edge) -> bool:
    """Whether a sense is a number's, or rivals one. `as` may also be `às` without its accent."""
    return edge.category in ("Article", "Many", "Num") or (
        edge.category == "Filler" and edge.cost > UNACCENTED
    )


class ParsedSentence:
    """A sentence under one grammar: `own`, for the describer's sentences, or `speech`."""

    def __init__(self, text: str, w: Words, name: str, respell: bool = True) -> None:
        self.text, self.w, self.name = text, w, name
        for pattern, replacement in speech(w.lang)["rewrites"] if name == "speech" else ():
            text = re.sub(pattern, replacement, text)
        known, speller = (own_vocabulary if name == "own" else spoken_vocabulary)(w)
        self.typed = split(text)
        while self.typed and self.typed[-1] in (".", ":"):
            self.typed.pop()
        if len(self.typed) > MAX_WORDS[name]:
            raise InputError.of("reading.too_intricate")
        self.words: list[dict[str, int]] = []
        self.corrected: list[int] = []
        for place, typed in enumerate(token.lower() for token in self.typed):
            found = speller.spellings(typed) if respell else {typed: 0}
            if not found and not typed.isdigit():
                self.corrected.append(place)
                found = speller.corrections(typed) if len(self.corrected) <= MAX_CORRECTIONS else {}
            self.words.append(found or {typed: 0})
        self.edges = [edge for one in known for edge in one.edges(self.words) if self._fits(edge)]
        self.edges += [
            Edge(place, place + 1, "Num", str(int(typed)), WORD)
            for place, typed in enumerate(self.typed)
            if re.fullmatch("[0-9]{1,19}", typed)
        ]
        if name == "speech":
            self.edges = likely(self.typed, self.edges)
        self.known = speller

    def _fits(self, edge: Edge) -> bool:
        """Whether a sense fits its neighbours, which tell if `a` or `one` is an article or a number."""
        if edge.category == "Chat" and edge.cost > WORD:  # `o` is not `ô`, nor `nice` a slip for `niece`
            typed = self.typed[edge.start]
            return len(typed) > 4 or edge.end - edge.start > 1 or typed[-2:] == typed[-1] * 2
        pattern = speech(self.w.lang)["numerals"].get(self.typed[edge.start].lower())
        if pattern is None or edge.end - edge.start > 1 or not _may_be_a_numeral(edge):
            return True
        before, after = self.typed[max(edge.start - 1, 0) : edge.start], self.typed[edge.end : edge.end + 2]
        shouted = all(word.isupper() for word in self.typed if word.isalpha())
        capital = (
            self.typed[edge.start] in ("A", "Q") and not shouted and before not in ([], ["."], [":"], [";"])
        )
        around = " ".join([*before, "_", *after]).lower()
        return (capital or bool(re.search(pattern, around))) == (edge.category == "Num")

    def unknown(self) -> list[str]:
        """The words that are in no phrase."""
        covered = {place for edge in self.edges for place in range(edge.start, edge.end)}
        return [
            typed
            for place, typed in enumerate(self.typed)
            if place not in covered and not (typed.isascii() and typed.isdigit())
            if typed.isalpha() or not self.known.spellings(typed)
        ]

    def stray_talk(self) -> list[str]:
        """The words that are known only as table talk, and stand in the midst of the rule."""
        used = [edge for edge in self.edges if edge.category not in _TALK]
        covered = {
            p for edge in (*used, *asides(self.typed, self.edges)) for p in range(edge.start, edge.end)
        }
        return [typed for place, typed in enumerate(self.typed) if place not in covered and typed.isalpha()]

    def beyond(self) -> Edge | None:
        """A phrase about something that rules can't see, unless it is part of a harmless one."""
        others = [edge for edge in self.edges if edge.category != "Beyond"]
        found = [e for e in self.edges if e.category == "Beyond" and e.start not in self.corrected]
        return next((edge for edge in found if not any(within(edge, other) for other in others)), None)

    def has(self, *categories: str) -> bool:
        """Whether some phrase is of one of these categories."""
        return any(edge.category in categories for edge in self.edges)

    def insists_on(self, category: str) -> bool:
        """Whether the sentence has any `standing` phrase of this category."""
        return bool(self.standing(category))

    def standing(self, category: str) -> list[Edge]:
        """The phrases of a category that are neither set aside nor part of a longer one."""
        found = [edge for edge in self.edges if edge.category == category and edge.cost == WORD]
        wholes = [*self.edges, *asides(self.typed, self.edges)] if found else []
        return [e for e in found if not any(within(e, one) and one[:2] != e[:2] for one in wholes)]

    def meanings(self, work: Work) -> Costs:
        """Run the chart parser: what the whole sentence can mean, and at what cost."""
        if self.name == "own" and not all(
            word.isdigit() or self.known.spellings(word) for one in self.words for word in one
        ):
            return {}
        edges = list(self.edges)
        for place, spellings in enumerate(self.words):  # the grammars also name words themselves
            edges += [Edge(place, place + 1, word, "", cost) for word, cost in spellings.items()]
        costs = SKIPS if self.name == "speech" else {"Filler": 0}
        skips = [
            edge._replace(cost=edge.cost + costs[edge.category]) for edge in edges if edge.category in costs
        ]
        if self.name == "speech":
            skips += asides(self.typed, self.edges)
            skips = [one for one in skips if not self._stretches_a_negation(one)]
        productions, steps = grammar(self.name, self.w.lang), MAX_STEPS[self.name]
        return parse(productions, edges, skips, len(self.words), self.w.deck, steps, work)

    def _stretches_a_negation(self, skip: Edge) -> bool:
        """Whether a skip would carry a negation past a pause: `no, it's red` and `red? no idea`."""
        negations = [edge for edge in self.edges if edge.category in _NEGATIONS]
        if self.typed[skip.start] in ",.;" and any(edge[1:3] == (skip.start, "Not") for edge in negations):
            return True
        verdict = {p for edge in self.edges if edge.category in _VERDICT for p in range(edge.start, edge.end)}
        goes_on = any(edge.start == skip.end and edge.category == "Nor" for edge in self.edges)
        return (
            skip.category != "Aside"
            and not goes_on
            and any(
                any(before < edge.start < after for edge in negations)
                and not verdict.issuperset(range(before + 1, after))
                for before, after in clauses(self.typed)
                if skip.start == before or (skip.start == after and skip.category == ",")
            )
        )
