"""`solver generate`: make new rules."""

from typing import Annotated

from typer import Option

from ..support.console import show
from ..support.document import Line
from . import options as o
from .output import show_json



@o.examples('solver generate --count 20 > my-rules.txt', 'solver generate --count 5 --tier hard')
def generate_command(
    count: Annotated[int, o.number(help="How many rules.")] = 10,
    tier: Annotated[
        str | None,
        Option(metavar="TIER", parser=o.term("tier"), help="easy, medium, hard or impossible, as predicted."),
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="R", help="A rules file or suite to avoid. Repeat it for more.")
    ] = None,
    seed: o.Seed = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Make new rules: no two equivalent, none with a warning."""
    from ..masters.rule_files import load_rules
    from ..masters.splits import kind_of
    from ..studies.difficulty_model import generate

    excluded = [rule for source in exclude or () for rule in load_rules(source, deck)]
    rules = generate(count, tier=tier, seed=seed or 0, deck=deck, exclude=excluded)
    if as_json:
        listed = [
            {"name": name, "rule": rule.text, "description": rule.describe(lang.value), "kind": kind_of(rule)}
            for name, rule in rules
        ]
        show_json({"rules": listed})
    else:
        lines = (f"{rule.in_language(lang.value)}  # {rule.describe(lang.value)}" for _, rule in rules)
        show([Line("\n".join(lines))], lang.value)
