"""`solver check`: explain and lint a rule."""

from typing import Annotated

from typer import Argument, Option

from . import options as o
from .output import show_result



@o.examples("solver check 'card.color != prev.color'", "solver check 'after a black card, only face cards'", "solver check 'se anterior.cor == preta então carta.figura' --lang pt --layout '9♣ [5♥] J♥'")
def check_command(
    rule: Annotated[str, Argument(help="A sentence or a formula, in English or Portuguese.")],
    layout: Annotated[
        str | None, Option(metavar="TEXT", help="Cards in order, rejected ones in brackets.")
    ] = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Explain and lint a rule; judge a layout by it."""
    from ..studies.checking import check
    from ..words.describe.explanations import explain_elements

    found = check(rule, layout, deck=deck, lang=lang.value)
    keys = "rule", "description", "acceptance_rate", "warnings", "exact", "layout_matches", "misjudged"
    data = {key: getattr(found, key) for key in keys}
    data["elements"] = [element.condition.text for element in found.rule.elements]
    data["in_words"] = explain_elements(found.rule, lang.value)
    show_result(as_json, data, found.parts(), lang.value)
