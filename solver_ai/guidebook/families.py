"""Classifying rules by their idea, to keep a guide varied and to give each rule a fitting name."""

import re
import zlib
from collections.abc import Sequence
from itertools import count

from ..game.master import NamedRule
from ..rules import nodes as n
from ..rules.rule import Rule
from ..support.messages import LANGUAGES, Lang, say, templates


def needs_arithmetic(rule: Rule) -> bool:
    """Whether judging a card takes more than comparing, odd and even, or a small step between cards."""
    for part in rule.node.walk():
        match part:
            case n.Arithmetic((n.Feature() | n.Position(), n.Constant(2)), ("%",)):
                pass
            case n.Arithmetic((n.Feature(), n.Feature()), ("-",)) | n.Call(_, "abs"):
                pass
            case n.Arithmetic((n.Feature(), n.Constant(1 | 2 | 3)), ("+" | "-",)):
                pass
            case n.Arithmetic() | n.Call() | n.Tally(_, "total"):
                return True
    return False


def family_of(rule: Rule) -> str:
    """A rule's broad kind, such as `cycle`. The catalogue has names for each: `guidebook.names_FAMILY`."""
    node, reads = rule.node, rule.node.reads
    forms = {type(part) for part in node.walk()}
    branches = isinstance(node, n.If | n.Case)
    one_attribute = len({name for element in rule.elements for name in element.attributes}) == 1
    marks = {
        "sums": needs_arithmetic(rule),
        "cycle": n.Follows in forms,
        "pattern": n.Repeats in forms,
        "places": "position" in reads,
        "memory": bool(reads - {"card", "prev"}),
        "steps": n.Call in forms,
        "split": reads <= {"card"} and branches,
        "both": reads <= {"card"} and isinstance(node, n.And),
        "either": reads <= {"card"} and isinstance(node, n.Or),
        "kind": reads <= {"card"},
        "toll": isinstance(node, n.If) and node.parts[2] is n.TRUE,
        "switch": branches and not one_attribute and "prev" in node.parts[1].reads,
        "cue": branches and not one_attribute,
        "ways": isinstance(node, n.Or),
        "demands": isinstance(node, n.And),
    }
    return next((family for family, marked in marks.items() if marked), "turns")


def outline_of(rule: Rule) -> object:
    """A key for a rule without its values and directions. Twins, as `only red` and `only black`, share it."""
    parts = ((e.test, e.condition.reads, e.attributes, _form(e.condition)) for e in rule.elements)
    return family_of(rule), frozenset(parts)


def gist_of(rule: Rule) -> object:
    """A coarser key than `outline_of`: it also ignores which kind of card sets the case, or always goes."""
    compares = any(len(e.condition.reads) > 1 for e in rule.elements)
    cues = [e for e in rule.elements if len(e.condition.reads) == 1 and (e.test or compares)]
    parts = ((e.condition.reads, e.attributes, _form(e.condition)) for e in rule.elements if e not in cues)
    if not (rest := frozenset(parts)):
        return outline_of(rule)
    return family_of(rule), frozenset(e.condition.reads for e in cues), rest


def _form(condition: n.Node) -> str:
    """A condition's form: `equal` or `order` for a comparison, or else the name of its node."""
    if isinstance(condition, n.Comparison):
        return "equal" if condition.operator in ("==", "!=") else "order"
    return type(condition).__name__


def _stock(family: str, lang: Lang) -> list[str]:
    return say(f"guidebook.names_{family}", lang).split(" | ")


def names_for(rules: Sequence[NamedRule], lang: Lang, generated: bool = False) -> list[str]:
    """Each rule's own name, or else an unused stock one of its family.

    A designer's list may change, so there the name follows from the rule alone: `The Sieve 417`.
    """
    used, names = {name for name, _ in rules}, []
    for name, rule in rules:
        if name == rule.text:  # it has no name
            stock = _stock(family_of(rule), lang) + (_stock("spare", lang) if generated else [])
            if generated:
                numbered = (f"{one} {lap}" if lap > 1 else one for lap in count(1) for one in stock)
            else:
                start, place = divmod(zlib.crc32(rule.text.encode()), len(stock))
                numbered = (f"{stock[place]} {number}" for number in count(100 + start % 900))
            name = next(one for one in numbered if one not in used)
            used.add(name)
        names.append(name)
    return names


def translated(name: str, lang: Lang) -> str:
    """A stock name in `lang`, with its number if it has one. Any other name stays as it is."""
    families = [key.removeprefix("names_") for key in templates("guidebook") if key.startswith("names_")]
    stem = re.sub(r" \d+$", "", name)
    for other in (lang, *LANGUAGES):
        for family in families:
            if stem in (stock := _stock(family, other)):
                return _stock(family, lang)[stock.index(stem)] + name.removeprefix(stem)
    return name
