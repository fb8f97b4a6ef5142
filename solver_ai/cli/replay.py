"""`solver replay`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from . import options as o
from .output import say, show_json, show_table

EXAMPLES = ("solver run --rounds 100 --out my-run", "solver replay my-run 17")
ENDS = {
    "card_limit": "the cards reached their limit",
    "all_out": "everyone was out",
    "no_lives": "no lives were left",
}


def command(
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.")],
    number: Annotated[int, Argument(metavar="ROUND", parser=o.whole, help="The round, from 0.")],
    cell: Annotated[int, o.number(help="The cell of a sweep.")] = 0,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Show one stored round, turn by turn."""
    from ..runs.replay import replay

    played = replay(folder, number, cell)
    outcome, layout, description = played.outcome, played.layout, played.rule.describe(lang.value)
    if as_json:
        show_json(outcome | {"description": description, "layout": str(layout), "turns": played.turns})
        return
    say(f"Round {number}, {outcome['mode']}. Secret: {played.rule.in_language(lang.value)}", "bold")
    say(description)
    labels = {card.code: layout.deck.label(card) for card in layout.cards}
    rows = [_row(turn, labels) for turn in played.turns]
    show_table(
        rows, ["turn", "seat", "card", "trail", "hand", "action", "feedback", "guess"], right=[0, 1, 4]
    )
    say(f"\n{layout.text(layout.deck.label)}")
    if outcome["solved"]:
        say(f"Solved by seat {outcome['winner']} ({outcome['winner_agent']}) with {outcome['cards']} cards.")
    else:
        say(f"Unsolved after {outcome['cards']} cards: {ENDS[outcome['end']]}.")
    if outcome["master_points"] is not None:
        verdict = f"; the table found the rule {outcome['verdict']}" if outcome["verdict"] else ""
        say(f"Master's points: {outcome['master_points']}{verdict}.")
    if outcome["score"] is not None:
        say(f"Score: {outcome['score']}.")


def _row(turn: dict[str, Any], labels: dict[str, str]) -> list[object]:
    trail = {True: "main", False: "error", None: None}[turn["accepted"]]
    cells = [turn["turn"], turn["seat"], labels.get(turn["card"]), trail, turn["hand_size"]]
    return [
        "" if cell is None else cell for cell in (*cells, turn["action"], turn["feedback"], turn["guess"])
    ]
