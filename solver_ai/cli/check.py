"""`solver check`."""

from typing import Annotated

from typer import Argument, Option

from . import options as o
from .output import say, show_json, show_table

EXAMPLES = (
    "solver check 'card.color != prev.color'",
    "solver check 'se anterior.cor == preta então carta.figura' --lang pt --layout '9♣ [5♥] J♥'",
)


def command(
    rule: Annotated[str, Argument(help="A rule, in English or Portuguese.")],
    layout: Annotated[
        str | None, Option(metavar="TEXT", help="Cards in order, rejected ones in brackets.")
    ] = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Explain and lint a rule; judge a layout by it."""
    from ..rules.check import check
    from ..rules.lint import WARNINGS

    found = check(rule, layout, deck=deck, lang=lang.value)
    elements = [element.condition.text for element in found.rule.elements]
    if as_json:
        keys = "rule", "description", "acceptance_rate", "warnings", "exact", "layout_matches", "misjudged"
        show_json({key: getattr(found, key) for key in keys} | {"elements": elements})
        return
    say(found.rule, "bold")
    say(found.description)
    rows = [("Accepts", f"{found.acceptance_rate:.1%} of cards" + ("" if found.exact else " (sampled)"))]
    rows += [("Element", element) for element in elements]
    rows += [("Warning", f"{code}: {WARNINGS[code]}") for code in found.warnings] or [("Warnings", "none")]
    if found.layout is not None:
        rows.append(("Layout", "matches the rule" if found.layout_matches else "does not match the rule"))
        for place in found.misjudged:
            card, accepted = found.layout[place]
            name, trail = found.rule.deck.label(card), "error" if accepted else "main"
            rows.append(("", f"card {place + 1}, {name}, belongs on the {trail} trail"))
    show_table(rows)
