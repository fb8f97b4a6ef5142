"""The family of ideas that a rule belongs to, which gives it a name and tells it from its neighbours."""

from collections.abc import Iterable, Sequence

from ...rules import nodes as n
from ...rules.rule import Rule
from ...support.messages import LANGUAGES, Lang, say, templates


def needs_arithmetic(rule: Rule) -> bool:
    """Whether it takes more than comparing, odd and even, or a small step from one card to another."""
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
    """The catalogue lists each family's names as `box.names_FAMILY`."""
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
    """What is left of a rule without its values and directions. Twins, such as red and black, share it."""
    parts = ((e.test, e.condition.reads, e.attributes, _form(e.condition)) for e in rule.elements)
    return family_of(rule), frozenset(parts)


def gist_of(rule: Rule) -> object:
    """The outline without its cue: whichever kind of card sets the case, or goes in any case."""
    compares = any(len(e.condition.reads) > 1 for e in rule.elements)
    cues = [e for e in rule.elements if len(e.condition.reads) == 1 and (e.test or compares)]
    parts = ((e.condition.reads, e.attributes, _form(e.condition)) for e in rule.elements if e not in cues)
    if not (rest := frozenset(parts)):
        return outline_of(rule)
    return family_of(rule), frozenset(e.condition.reads for e in cues), rest


def _form(condition: n.Node) -> str:
    """Being equal, being in order, or another kind of condition."""
    if isinstance(condition, n.Comparison):
        return "equal" if condition.operator in ("==", "!=") else "order"
    return type(condition).__name__


def _stock(family: str, lang: Lang) -> list[str]:
    return say(f"box.names_{family}", lang).split(" | ")


def names_for(rules: Sequence[Rule], lang: Lang, taken: Iterable[str] = ()) -> list[str]:
    """A name for each rule, no two alike. A family that has used up its names takes spare ones."""
    used, names = set(taken), []
    for rule in rules:
        stock = _stock(family_of(rule), lang) + _stock("spare", lang)
        lap = 1
        while not (free := [name for name in _numbered(stock, lap) if name not in used]):
            lap += 1
        used.add(free[0])
        names.append(free[0])
    return names


def _numbered(stock: list[str], lap: int) -> list[str]:
    return stock if lap == 1 else [f"{name} {lap}" for name in stock]


def translated(name: str, lang: Lang) -> str:
    """One of our own names in `lang`; a designer's stays as it is."""
    families = [code.removeprefix("names_") for code in templates("box") if code.startswith("names_")]
    for other in (lang, *LANGUAGES):
        for family in families:
            if name in (stock := _stock(family, other)):
                return _stock(family, lang)[stock.index(name)]
    return name
