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
    from ..studies.checking import check
    from ..words.explaining import explain_elements, explain_warning
    from ..words.lexicon import Words

    found = check(rule, layout, deck=deck, lang=lang.value)
    in_words = explain_elements(found.rule, lang.value)
    if as_json:
        keys = "rule", "description", "acceptance_rate", "warnings", "exact", "layout_matches", "misjudged"
        elements = [element.condition.text for element in found.rule.elements]
        show_json({key: getattr(found, key) for key in keys} | {"elements": elements, "in_words": in_words})
        return
    w = Words(found.rule.deck, lang.value)
    say(found.rule.in_language(w.lang), "bold")
    say(found.description)
    rate, sampled = (
        f"{found.acceptance_rate:.1%}",
        "" if found.exact else w.say(" (sampled)", " (por amostragem)"),
    )
    share = w.say(f"{rate} of cards", f"{rate.replace('.', ',')} das cartas")
    rows = [(w.say("Accepts", "Aceita"), share + sampled)]
    rows += [(w.say("Element", "Elemento"), element) for element in in_words]
    rows += [
        (w.say("Warning", "Aviso"), f"{code}: {explain_warning(code, w.lang)}") for code in found.warnings
    ]
    if not found.warnings:
        rows.append((w.say("Warnings", "Avisos"), w.say("none", "nenhum")))
    if found.layout is not None:
        matches = w.say("matches the rule", "bate com a regra")
        differs = w.say("does not match the rule", "não bate com a regra")
        rows.append((w.say("Layout", "Mesa"), matches if found.layout_matches else differs))
        for place in found.misjudged:
            card, accepted = found.layout[place]
            name = f"{w.say('card', 'a carta')} {place + 1}, {found.rule.deck.label(card)},"
            trail = w.say(
                *(("error trail", "Trilha de Erros") if accepted else ("main trail", "Trilha Principal"))
            )
            rows.append(("", f"{name} {w.say('belongs on the', 'deveria estar na')} {trail}"))
    show_table(rows)
