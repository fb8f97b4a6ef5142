"""`solver rate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..support.console import show
from ..support.document import Line
from ..support.errors import InputError
from ..support.messages import Message, say
from . import options as o
from .json_output import rating_json, refusal_json
from .output import complain, progress_bar, show_json



@o.examples("solver rate 'if prev.color == black then card.face'", 'solver rate --rules my-rules.csv --players 5 --json', 'solver rate --rules ideias.xlsx --lang pt --out notas.xlsx')
def rate_command(
    rule: Annotated[list[str] | None, Argument(help="Rules to rate.")] = None,
    one: Annotated[str | None, Option("--rule", metavar="TEXT", help="The same as a RULE.")] = None,
    rules: o.Rules = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a row for each rule: .csv or .xlsx.")
    ] = None,
    players: o.Players = None,
    settings: o.Settings = None,
    precision: Annotated[
        float, Option(metavar="POINTS", parser=o.decimal, help="Play until the interval is this tight.")
    ] = 3.0,
    profile: o.Profile = None,
    deck: o.Deck = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Rate how hard rules are to deduce, from 0 to 100."""
    given = o.arguments(locals(), "rule", "one", "rules", "out", "lang")
    from ..cards.deck_files import load_deck
    from ..masters.rule_files import MOST_ERRORS_SHOWN, listed_rules
    from ..studies.ratings import Ratings, rate, write_rating_sheet
    from ..support.outputs import check_output
    from ..support.tables import SUFFIXES

    texts = [*(rule or ()), *([] if one is None else [one])]
    if not texts and not rules:
        raise InputError.of("commands.nothing_to_rate")
    if file := next((text for text in texts if text.lower().endswith((*SUFFIXES, ".txt"))), None):
        raise InputError.of("commands.file_as_rule", file=file)
    if out:
        check_output(out, "ratings", read=rules)
    cards = given["deck"] = load_deck(given["house_rules"].pop("deck", deck))
    rows = [row for source in (texts, rules) if source for row in listed_rules(source, cards)]
    good = [(row.name or row.rule.text, row.rule) for row in rows if row.rule is not None]
    bad = [row for row in rows if row.error]
    if len(rows) == 1 and rows[0].error and not (rules or out):
        raise rows[0].error
    ratings = Ratings()
    if good:
        with progress_bar("commands.rating", lang.value) as progress:
            ratings = rate(good, **given, progress=progress)
    if out:
        write_rating_sheet(out, rows, ratings, lang.value)
    if as_json:
        rated = [rating_json(rating, lang.value) for rating in ratings]
        show_json({"rules": rated, "refused": list(map(refusal_json, bad)), "out": out})
    else:
        wrote = [Line(Message("commands.wrote", out=out))] if out else []
        show([*(ratings.parts() if ratings else ()), *wrote], lang.value)
    if bad:
        faults = [row.fault for row in bad[:MOST_ERRORS_SHOWN]]
        left_out = Message("rating_sheet.left_out", count=len(bad), total=len(rows), faults=faults)
        complain(say("commands.error", lang.value, text=left_out))
        raise Exit(2)
