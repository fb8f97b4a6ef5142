"""A run and a replayed round as HTML."""

from typing import TYPE_CHECKING

from ..cards.faces import layout_html
from ..support.markup import Html, code, note, shown, table, tag

if TYPE_CHECKING:
    from .replay import Replay
    from .results import Results

MOST_CELLS = 20


def results_html(results: "Results") -> Html:
    """What each cell played. No shard is read."""
    cells, rows = results.cells, []
    keys = [key for key in cells[0] if key not in ("mode", "players", "agents", "deck")]
    for cell, swept in enumerate(cells[:MOST_CELLS]):
        setup, agents = results.setup(cell), " + ".join(results.agents(cell))
        sizes = f"{len(results.rules(cell)):,}", f"{results._rounds:,}"
        rows.append([cell, setup.mode, setup.players, agents, setup.deck.name, *sizes, *map(swept.get, keys)])
    more = f"The first {MOST_CELLS} of {len(cells):,} cells. " * (len(cells) > MOST_CELLS)
    return shown(
        table(rows, ["cell", "mode", "players", "investigators", "deck", "rules", "rounds", *keys]),
        note(f"{more}The tables are .rounds and .turns; solver_ai.summarize gives the figures."),
    )


def replay_html(played: "Replay") -> Html:
    """The secret, the layout, and every turn."""
    outcome, layout = played.outcome, played.layout
    labels = {card.code: layout.deck.label(card) for card in layout.cards}
    trails = {True: "main", False: "error", None: None}
    rows = [
        [
            *(turn["turn"], turn["seat"], labels.get(turn["card"]), trails[turn["accepted"]]),
            *(turn["action"], turn["guess"] and code(turn["guess"]), turn["feedback"]),
        ]
        for turn in played.turns
    ]
    end = f"solved by seat {outcome['winner']} ({outcome['winner_agent']}) with"
    end = end if outcome["solved"] else "unsolved after"
    return shown(
        tag("p", tag("b", f"Round {outcome['round']}, {end} {outcome['cards']} cards")),
        code(outcome["rule"]),
        layout_html(layout),
        table(rows, ["turn", "seat", "card", "trail", "action", "guess", "feedback"]),
    )
