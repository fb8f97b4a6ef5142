"""`solver deduce`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..support.errors import InputError
from ..support.messages import Message
from . import options as o
from .json_output import deduction_json
from .output import progress_bar, show_result



@o.examples("solver deduce 'if prev.color == black then card.face'", 'solver deduce --rules published --mode solo --json', "solver deduce 'card.rank > prev.rank or card.face' --plot weight.png")
def deduce_command(
    rule: Annotated[list[str] | None, Argument(help="Rules to measure.")] = None,
    rules: o.Rules = None,
    mode: o.Mode = None,
    players: o.Players = None,
    settings: o.Settings = None,
    prior: Annotated[
        str | None, Option(metavar="FILE", help="A grammar's weights, or FILE.py:Class.")
    ] = None,
    effort: Annotated[
        float, Option(metavar="X", parser=o.decimal, help="Times the usual search for rivals.")
    ] = 1.0,
    rounds: Annotated[int, o.number(help="Rounds of each rule, for watching and for testing.")] = 20,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the first rule's weight, card by card.")
    ] = None,
    deck: o.Deck = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Measure how soon the cards single a rule out."""
    given = o.arguments(locals(), "rule", "rules", "plot", "lang")
    from ..cards.deck_files import load_deck
    from ..masters.rule_files import load_rules
    from ..studies.deducibility import deduce
    from ..support.outputs import check_output

    if not rule and not rules:
        raise InputError.of("deduce.nothing")
    if plot:
        check_output(plot, "plot")
    cards = given["deck"] = load_deck(given["house_rules"].pop("deck", deck))
    listed = [one for source in (rule, rules) if source for one in load_rules(source, cards)]
    with progress_bar("deduce.measuring", lang.value) as progress:
        found = deduce(listed, **given, progress=progress)
    if plot:
        from ..display.round_plots import plot_deduction
        from ..display.style import save

        save(plot_deduction(found[0], lang=lang.value), plot)
    parts = [*found.parts(), *([Message("commands.wrote", out=plot)] if plot else [])]
    show_result(as_json, {"rules": [deduction_json(one, lang.value) for one in found]}, parts, lang.value)
