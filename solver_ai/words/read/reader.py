"""Reading a rule from a sentence: the parses to try, in order, and the error when no single rule results."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ...cards.deck import Deck
from ...cards.deck_files import DeckLike, load_deck
from ...rules.equivalence import difference
from ...rules.rule import Rule, parse_rule
from ...rules.syntax import MAX_CHARACTERS
from ...support.document import Text
from ...support.errors import InputError, ParseError
from ...support.messages import LANGUAGES, Lang, Message, quoted
from ...support.text import check_language
from ..lexicon import Words
from .chart_parser import Work
from .formulas import MAX_TALLIES, agree_on_a_sample, alike_within, steps_per_search, tallies, tidy
from .non_rules import states_no_rule
from .parsed_sentence import ParsedSentence
from .plausibility import plausible, regrouped, sensible, shares_a_trait
from .statements import formulas_of
from .vocabulary import lowered

MARGIN = 2  # a reading that costs no more than this above the best is its rival
SECOND_BEST = 12  # how much costlier a reading may be, when the cheaper ones add up to no rule
MAX_READINGS = 6
MAX_WORDS_SHOWN = 8  # of those that were not understood
CHART_STEPS = 150_000  # for one sentence, under all grammars and in both languages
LONG_FORMULA = 150  # characters, past which rivals with even one tally take seconds to tell apart
# A card with a dot makes a text a formula. Other signs of one count only if it can't be read as a sentence.
_FORMULA = re.compile(r"\b(card|carta|prev\d?|anterior\d?|first|primeira|it|ela)\.[^\W\d]", re.IGNORECASE)
_FORMULA_LIKE = re.compile(r"[=!]=|[^\W\d]\(")


def read_rule(text: str, lang: Lang | None = None, deck: DeckLike = None) -> list[Rule]:
    """What a sentence or a formula means: one rule if it is understood, several if ambiguous, else none.

    With no `lang`, or when `lang` reads nothing, both languages are tried.
    """
    deck, languages = load_deck(deck), _languages(lang)
    try:
        return [parse_rule(text, deck)]
    except InputError:
        if not isinstance(text, str):
            raise
    if len(text) > MAX_CHARACTERS or _FORMULA.search(text):
        return []
    try:
        return list(_readings(text, deck, languages))
    except InputError:
        return []


def understand(text: str | Rule, deck: DeckLike = None, lang: Lang | None = None) -> Rule:
    """The one rule that a formula or a sentence states.

    Else an `InputError`: `reading.ambiguous` (facts: `readings`, as canonical texts, and `explained`),
    `reading.not_understood` (`words`), `reading.beyond` (`topic`, `words`), `reading.too_intricate`,
    or a formula's own error.
    """
    languages = _languages(lang)
    try:
        return parse_rule(text, deck)
    except ParseError as error:
        if isinstance(text, Rule) or _FORMULA.search(text):
            raise
        mistake = error
    deck = load_deck(deck)
    try:
        found = _readings(text, deck, languages)
    except InputError as error:
        raise (mistake if _FORMULA_LIKE.search(text) else error) from None
    if len(found) == 1:
        return found[0]
    if found:
        raise _ambiguous_error(found)
    if _FORMULA_LIKE.search(text):
        raise mistake
    raise _unread_error(
        [ParsedSentence(text, Words(deck, one), "speech") for group in languages for one in group]
    )


def _languages(lang: Lang | None) -> tuple[tuple[Lang, ...], ...]:
    """The groups of languages to try, in order; those of one group are tried together."""
    if lang is None:
        return (LANGUAGES,)
    check_language(lang)
    return (lang,), tuple(other for other in LANGUAGES if other != lang)


@lru_cache(maxsize=1024)
def _readings(text: str, deck: Deck, languages: tuple[tuple[Lang, ...], ...]) -> tuple[Rule, ...]:
    groups = [[Words(deck, lang) for lang in group] for group in languages]
    work = Work(CHART_STEPS)
    for words in groups:
        if found := [rule for w in words for rule in _as_described(text, w, work, respell=False)]:
            return _distinct(found)
    parses = [ParsedSentence(text, w, "speech") for words in groups for w in words]
    parses = [parsed for parsed in parses if not parsed.unknown()]
    # A word of one language is not a slip in the other.
    fewest = min((len(parsed.corrected) for parsed in parses), default=0)
    parses = [parsed for parsed in parses if len(parsed.corrected) == fewest]
    if any(parsed.beyond() for parsed in parses):
        return ()
    for words in groups:
        found = [rule for parsed in parses if parsed.w in words for rule in _as_spoken(parsed, work)]
        if found := found or [rule for w in words for rule in _as_described(text, w, work, respell=True)]:
            return _distinct(found)
    return ()


def _as_described(text: str, w: Words, work: Work, respell: bool) -> list[Rule]:
    """Parse by the describer's own phrases. Of several readings, one that would be worded just so wins."""
    parsed = ParsedSentence(text, w, "own", respell)
    costs = parsed.meanings(work)
    ranked = sorted(costs, key=costs.__getitem__)[:MAX_READINGS]
    found = [(rule, costs[formula]) for formula in ranked if (rule := tidy(w.deck, formula))]
    if exact := [rule for rule, _ in found if lowered(rule.describe(w.lang)) == lowered(text)]:
        return exact
    if shares_a_trait(parsed):
        return []
    cheapest = [rule for rule, cost in found if cost == found[0][1]]
    near = sensible([rule for rule, cost in found if cost <= found[0][1] + MARGIN])
    if not near and re.search(r"[;(].*\.$", text):
        return cheapest  # spelling a rule out in cases and brackets, the describer may word an idle part
    return [rule for rule in sensible(cheapest) if rule in near] or near


def _as_spoken(parsed: ParsedSentence, work: Work) -> list[Rule]:
    """Parse by the grammar of speech, and keep the cheapest readings: a costlier one would be a guess."""
    if states_no_rule(parsed):
        return []
    deck, costs = parsed.w.deck, parsed.meanings(work)
    found: list[Rule] = []
    limit = min(costs.values(), default=0) + SECOND_BEST
    for said in sorted(costs, key=costs.__getitem__)[:MAX_READINGS]:
        if costs[said] > limit:
            break
        formulas = list(dict.fromkeys(formulas_of(deck, said)))[:MAX_READINGS]
        found += [rule for text in formulas if (rule := tidy(deck, text))]
        limit = min(limit, costs[said] + MARGIN) if found else limit
    return plausible(regrouped(sensible(found), found, parsed), parsed)


def _distinct(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    kept: list[Rule] = []
    rules = list(dict.fromkeys(rules))
    long = any(len(rule.text) > LONG_FORMULA for rule in rules)
    if len(rules) > 1 and tallies(rules) > (0 if long else MAX_TALLIES):
        raise InputError.of("reading.too_intricate")
    steps = steps_per_search(len(rules))
    for rule in rules:
        if len(kept) < MAX_READINGS and not _is_among(rule, kept, steps):
            kept.append(rule)
    return tuple(kept)


def _is_among(rule: Rule, others: Sequence[Rule], steps: int) -> bool:
    # A search that finds no difference between two tallies has to exhaust its states, which takes seconds.
    if tallies([rule]) and any(agree_on_a_sample(other, rule) for other in others):
        return True
    return any(alike_within(other, rule, steps) for other in others)


def _ambiguous_error(readings: Sequence[Rule]) -> InputError:
    """The error that lists each reading, with a card that tells it from another."""
    explained, steps = [], steps_per_search(len(readings))
    for place, rule in enumerate(readings):
        rival = 1 if place == 0 else 0
        found, _ = difference(rule, readings[rival], work=steps)
        if found is None:
            found, _ = difference(readings[rival], rule, work=steps)
        if found is None:  # they differ, but too far along the trail for the search
            return InputError.of("reading.too_intricate")
        *trail, card = (rule.deck.cards[index] for index in found)
        verdict = Message("reading.accepts") if rule.accepts(card, trail) else Message("reading.rejects")
        shown = " ".join(map(rule.deck.label, trail))
        where = Message("reading.after", trail=shown) if trail else Message("reading.at_the_start")
        facts = {"number": place + 1, "rival": rival + 1, "card": rule.deck.label(card), "where": where}
        explained.append(Message("reading.reading", sentence=Text(rule.describe), verdict=verdict, **facts))
    return InputError.of("reading.ambiguous", readings=[rule.text for rule in readings], explained=explained)


def _unread_error(parses: Sequence[ParsedSentence]) -> InputError:
    """The error that names the words at fault, or what rules can't see, in the language that knows most."""
    parsed = min(parses, key=lambda one: len(one.unknown()) + len(one.corrected))
    if edge := parsed.beyond():
        words = " ".join(parsed.typed[edge.start : edge.end])
        reason = Message(f"reading.beyond_{edge.meaning}")
        return InputError.of("reading.beyond", topic=edge.meaning, words=[quoted(words)], reason=reason)
    unknown = parsed.unknown() or parsed.stray_talk() or [parsed.typed[place] for place in parsed.corrected]
    if unknown:
        shown = [quoted(word) for word in dict.fromkeys(unknown)][:MAX_WORDS_SHOWN]
        return InputError.of("reading.not_understood", words=shown, hint="")
    whole = quoted(" ".join(parsed.text.split()))
    return InputError.of("reading.not_understood", words=[whole], hint=Message("reading.words_make_no_rule"))
