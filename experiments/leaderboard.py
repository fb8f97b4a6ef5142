"""Make the leaderboard from the result cards in `results/cards/`: `python -m experiments.leaderboard`."""

import json
import re
from pathlib import Path
from typing import Any

from solver_ai.display.labels import plain
from solver_ai.display.style import GREY, Plot, look, save, style
from solver_ai.studies.benchmark import NAME, Protocol
from solver_ai.support.text import plain_line

from .studies.common import RESULTS

CARDS = RESULTS / "cards"
Card = dict[str, Any]
MOST_DRAWN = 8
ABOUT = f"""# Leaderboard of `{NAME}`

`python -m experiments.leaderboard` makes this page from the [result cards](cards). 100 is the
[reference](../docs/benchmark.md#the-score) on the same deals. In brackets are 95% intervals over rules.
An agent marked `grammar` has the generator's grammar as its prior, and one marked `fitted` learned from rules
that it played. Either flatters it.

![Scores by level](leaderboard.png)
"""


def read_cards(folder: Path) -> list[Card]:
    """The cards in a folder, best first. One that isn't of this very benchmark ends the program."""
    cards, digest = [], Protocol().identity()["digest"]
    for path in sorted(folder.glob("*.json")):
        try:
            card = json.loads(path.read_text("utf-8"))
            _cells(card), _heading(card)
            if card["digest"] != digest:
                raise ValueError("its digest is another")
        except (ValueError, KeyError, TypeError) as error:
            raise SystemExit(f"{path} is no result card of {NAME}: {error!r}") from None
        cards.append(card)
    return sorted(cards, key=lambda card: -card["benchmark_score"])


def _heading(card: Card) -> str:
    """The rounds that a card is for. Only cards with the same are ranked together."""
    private = f", private seed {card['seed']:d}" if card["seed"] else ""
    return _escaped(f"{card['split'].capitalize()} split{private}, {card['rounds']:,} rounds")


def _marks(card: Card) -> list[str]:
    names = {
        "shares_grammar": "grammar",
        "fitted_rules": "fitted",
        "copies": "copies",
        "forfeits": "forfeits",
    }
    return [name for key, name in names.items() if card[key]]


def _cells(card: Card) -> dict[str, str]:
    def figure(part: Card) -> str:
        return "{:.1f} ({:.1f} to {:.1f})".format(part["benchmark_score"], *part["benchmark_score_ci"])

    return {
        "Agent": _escaped(card["agent"]),
        "Marks": ", ".join(_marks(card)),
        "Score": figure(card),
        **{f"Level {part['level']:d}": figure(part) for part in card["levels"]},
        **{_escaped(f"{part['kind'].capitalize()} kinds"): figure(part) for part in card["kinds"]},
    }


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&!~$]", r"\\\g<0>", plain_line(text))


def page(cards: list[Card]) -> str:
    """The leaderboard in Markdown: a table for each set of rounds."""
    lines = [ABOUT]
    for heading in sorted({*map(_heading, cards)}):
        rows = [_cells(card) for card in cards if _heading(card) == heading]
        table = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
        lines += [f"## {heading}\n", *(f"| {' | '.join(cells)} |" for cells in table), ""]
    return "\n".join(lines)


def plot(cards: list[Card]) -> Plot:
    """Each agent's score by level. Call it inside `style()`."""
    figure = Plot(figsize=(8, 4.2))
    ax = figure.subplots()
    for series, card in enumerate(cards):
        levels = [part["level"] + 0.04 * (series - (len(cards) - 1) / 2) for part in card["levels"]]
        means, ends = (
            [part[key] for part in card["levels"]] for key in ("benchmark_score", "benchmark_score_ci")
        )
        bars = [[abs(mean - own[side]) for mean, own in zip(means, ends, strict=True)] for side in (0, 1)]
        label = f"{plain(card['agent'], 24)}{'*' * bool(_marks(card))}: {card['benchmark_score']:.1f}"
        ax.errorbar(levels, means, bars, label=label, capsize=2.5, **look(series))
    ax.axhline(100, color=GREY, linewidth=0.8)
    ax.set(
        xticks=range(1, 6),
        xlabel="Level, from the most deducible rules",
        ylabel="Score (the reference is 100)",
    )
    ax.set_title(f"{NAME}: scores on the test split", loc="left")
    note = (
        "1,000 rounds, with 95% intervals over rules. * Shares the generator's grammar, or has another mark."
    )
    figure.supxlabel(note, x=0.01, ha="left", fontsize=8, color=GREY)
    figure.legend(loc="outside right upper", title="Agent: overall score")
    return figure


def write_leaderboard(folder: Path = RESULTS) -> None:
    """Write the page and its plot beside a folder's `cards`."""
    cards = read_cards(folder / CARDS.name)
    (folder / "leaderboard.md").write_text(page(cards), "utf-8")
    public = [card for card in cards if Protocol(*(card[key] for key in Protocol._fields)) == Protocol()]
    (folder / "leaderboard.png").unlink(
        missing_ok=True
    )  # the library won't replace one that came with the clone
    with style():
        save(plot(public[:MOST_DRAWN]), folder / "leaderboard.png")


if __name__ == "__main__":
    write_leaderboard()
