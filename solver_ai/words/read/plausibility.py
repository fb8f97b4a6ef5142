"""Filtering a sentence's readings, the rules that it parses to, down to those that somebody could mean."""

import re
from collections.abc import Sequence
from itertools import groupby

from ...cards.deck import Deck
from ...rules.nodes import Constant, Node, Or
from ...rules.pruning import pruned
from ...rules.rule import Rule
from ..lexicon import forms
from .connectives import attributes, is_relation
from .formulas import always, any_of, is_negative, negated, the_number, tidy
from .non_rules import is_a_remark
from .parsed_sentence import ParsedSentence
from .table_talk import clauses

_UP_OR_DOWN = re.compile(r"(card\.\w+) [<>] (prev\.\w+) or \1 [<>] \2")  # asks which, and states no rule

_MARKS = {"Num": "N", "Flag": "N", "Adj": "A", "Noun": "S", "Filler": " "}  # a letter for each word

# What pruning leaves of a part that was said twice.
_TRACE = re.compile(r"(?<!= )\b(true and|false or) | (and true|or false)\b|^if true then (?!.* else )")


def sensible(readings: Sequence[Rule]) -> list[Rule]:
    """The readings with no part that is idle, contradicts another or fits no card.

    Only where there are none may a reading have said a thing twice: `only red, no black`.
    """
    left = {rule: pruned(rule.node, rule.deck) for rule in readings if _sorts_cards(rule)}
    lean = [rule for rule, node in left.items() if node is rule.node]
    return lean or [once for rule, node in left.items() if (once := _said_once(rule, node))]


def regrouped(kept: list[Rule], readings: Sequence[Rule], parsed: ParsedSentence) -> list[Rule]:
    """`kept`, and the other grouping of a bare `black and odd or a king`, even if a part of it is idle."""
    joiners = (parsed.w.lexicon.and_word, parsed.w.lexicon.or_word)
    said = [[word.lower() for word in parsed.typed[a + 2 : b]] for a, b in clauses(parsed.typed)]
    bare = any(len(list(groupby(word for word in words if word in joiners))) == 2 for words in said)
    flat = {re.sub("[()]", "", rule.text) for rule in kept if bare}
    others = [rule for rule in readings if rule not in kept and re.sub("[()]", "", rule.text) in flat]
    left = [tidy(rule.deck, _TRACE.sub("", pruned(rule.node, rule.deck).text)) for rule in others]
    return kept + sensible([rule for rule in left if rule])


def _sorts_cards(rule: Rule) -> bool:
    return rule.text == "true" or ("card" in rule.node.reads and _may_go_either_way(rule.deck, rule.text))


def _may_go_either_way(deck: Deck, text: str) -> bool:
    return not always(deck, text) and not always(deck, negated(text))


def _said_once(rule: Rule, left: Node) -> Rule | None:
    """What pruning left of a rule, if all that it took out was said again there."""
    text = _TRACE.sub("", left.text)
    restated = all(_restates(rule.deck, part, left) for part in _idle_parts(rule.node, left))
    return tidy(rule.deck, text) if restated and not re.search(r"\b(true|false)\b", text) else None


def _idle_parts(node: Node, left: Node) -> list[Node]:
    if isinstance(left, Constant) or len(left.parts) != len(node.parts):
        return [] if left == node else [node]
    return [part for pair in zip(node.parts, left.parts, strict=True) for part in _idle_parts(*pair)]


def _restates(deck: Deck, part: Node, left: Node) -> bool:
    """Whether an idle part only says the rest again, as in `up to 10, no face cards`.

    In `face cards, kings` it doesn't, since the kings may be an example.
    """
    if not _may_go_either_way(deck, part.text):
        return isinstance(part, Or) and always(deck, part.text)  # `red or black`
    if is_relation(part.text) or is_negative(part.text) or " != " in part.text:
        return True
    others = [one.text for one in left.walk() if one.is_condition and not isinstance(one, Constant)]
    return any(
        always(deck, any_of([side, one])) for one in others for side in (part.text, negated(part.text))
    )


def plausible(readings: Sequence[Rule], parsed: ParsedSentence) -> list[Rule]:
    """The readings, without those that are talk about one card, or a shrug."""
    return [
        rule
        for rule in readings
        if rule.text != "true" or _frees_every_card(parsed)
        if not _UP_OR_DOWN.fullmatch(rule.text)
        if not _forgets_the_number(rule, parsed)
        if not is_a_remark(rule, parsed)
    ]


def shares_a_trait(parsed: ParsedSentence) -> bool:
    """Whether a list may share its last trait, as in `jack or queen of hearts`.

    The describer's grammar would split it after `jack`, but the describer puts a comma there when it means
    that. So such a list is left to the grammar of speech.
    """
    w = parsed.w
    marks = [" " if word.lower() in forms(w.phrase("card"), w.lang) else "." for word in parsed.typed]
    for edge in parsed.edges:
        if edge.end == edge.start + 1 and marks[edge.start] in ". ":
            marks[edge.start] = _MARKS.get(edge.category, marks[edge.start])
    for place, word in enumerate(parsed.typed):
        if word.lower() in (w.lexicon.or_word, w.phrase("nor")):
            marks[place] = "|"
    shared = r"N\|N[AS]" if w.style.head_first else r"N\|NS|AN\|N"
    return bool(re.search(shared, "".join(marks).replace(" ", "")))


def _forgets_the_number(rule: Rule, parsed: ParsedSentence) -> bool:
    """Whether the sentence says `number` and the rule ignores it. In `an even number` it may be skipped."""
    number = the_number(rule.deck)
    if number is None or not parsed.insists_on("Number") or parsed.has("Any", "Free", "MayRepeat"):
        return False
    read = [rule.deck.attributes.get(name) for name in attributes(rule.deck, rule.text)]
    return "position" not in rule.text and not any(
        one and number.name in (one.name, one.source) for one in read
    )


def _frees_every_card(parsed: ParsedSentence) -> bool:
    """Whether a sentence allows any card, as `anything goes` does. `Whatever` is only a shrug."""
    said = parsed.has("Any", "Cards")
    return said and len(parsed.typed) > 1 and not parsed.has("Dismiss") and not parsed.insists_on("Attr")
