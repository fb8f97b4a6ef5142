"""Which of a sentence's readings somebody could have meant."""

import re
from collections.abc import Sequence

from ...rules.pruning import pruned
from ...rules.rule import Rule
from ..lexicon import forms
from .conditions import attributes
from .formulas import always, negated, tallies, the_number
from .hearing import Hearing
from .moods import is_a_remark

_UP_OR_DOWN = re.compile(r"(card\.\w+) [<>] (prev\.\w+) or \1 [<>] \2")  # asks which, and states no rule

_MARKS = {"Num": "N", "Flag": "N", "Adj": "A", "Noun": "S", "Filler": " "}  # a letter for each word

# A value compared with itself, or one alternative given twice.
_STUTTER = re.compile(
    r"(?:^|if |and |or )(?:([\w.]+) [=!<>]=? \1|(\S+ \S+ \S+) or \2)(?: (?:and|or|then)\b|$)"
)


def is_a_rule(rule: Rule) -> bool:
    """Nobody means a rule that doesn't look at the card, or that every card meets, or none."""
    if rule.text == "true":
        return True
    deck, text = rule.deck, rule.text
    return "card" in rule.node.reads and not always(deck, text) and not always(deck, negated(text))


def plausible(readings: Sequence[Rule], hearing: Hearing) -> list[Rule]:
    """Without those that are talk about one card, a shrug, or less lean than a rival."""
    kept = [
        rule
        for rule in readings
        if rule.text != "true" or _frees_every_card(hearing)
        if not _UP_OR_DOWN.fullmatch(rule.text) and not _STUTTER.search(rule.text)
        if not _forgets_the_number(rule, hearing)
        if not is_a_remark(rule, hearing)
    ]
    return leanest(kept)


def shares_a_trait(hearing: Hearing) -> bool:
    """`Jack or queen of hearts`, which the describer's grammar would split after `jack`.

    The describer puts a comma there when it means that, so such a list is left to the grammar of speech.
    """
    w = hearing.w
    marks = [" " if word.lower() in forms(w.phrase("card"), w.lang) else "." for word in hearing.typed]
    for edge in hearing.edges:
        if edge.end == edge.start + 1 and marks[edge.start] in ". ":
            marks[edge.start] = _MARKS.get(edge.category, marks[edge.start])
    for place, word in enumerate(hearing.typed):
        if word.lower() in (w.lexicon.or_word, w.phrase("nor")):
            marks[place] = "|"
    shared = r"N\|N[AS]" if w.style.head_first else r"N\|NS|AN\|N"
    return bool(re.search(shared, "".join(marks).replace(" ", "")))


def wastes_words(rule: Rule) -> bool:
    """Whether a conjunction has an idle part. Only those on two cards are tried, which is quick."""
    simple = rule.node.reads <= {"card", "prev"} and not re.search(r"\b(or|if|it)\b", rule.text)
    return simple and pruned(rule.node, rule.deck) is not rule.node


def leanest(readings: list[Rule]) -> list[Rule]:
    """Those in which every part does something, if there are any: a reading shouldn't waste words."""
    if len(readings) < 2 or tallies(readings):
        return readings
    return [rule for rule in readings if pruned(rule.node, rule.deck) is rule.node] or readings


def _forgets_the_number(rule: Rule, hearing: Hearing) -> bool:
    """`Number` may be passed over in `an even number`, but not in a rule that takes no notice of it."""
    number = the_number(rule.deck)
    if number is None or not hearing.insists_on("Number") or hearing.has("Any") or hearing.has("Free"):
        return False
    if hearing.insists_on("MayRepeat"):
        return False
    read = [rule.deck.attributes.get(name) for name in attributes(rule.deck, rule.text)]
    return "position" not in rule.text and not any(
        one and number.name in (one.name, one.source) for one in read
    )


def _frees_every_card(hearing: Hearing) -> bool:
    """`Anything goes` does; `whatever` is a shrug, and `joker` only a word."""
    said = hearing.has("Any") or hearing.has("Cards")
    return said and not hearing.has("Dismiss") and not hearing.insists_on("Attr")
