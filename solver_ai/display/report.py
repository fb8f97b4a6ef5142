"""A run as one self-contained HTML page."""

import base64
import io
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import matplotlib
from matplotlib.figure import Figure

from ..rules.rule import parse_rule
from ..runs.displays import replay_html
from ..runs.replay import replay
from ..runs.results import Results
from ..runs.store import write_atomically
from ..studies.bench import Bench
from ..studies.displays import summaries_html, summary_html
from ..studies.measures import RunLike, cells_of
from ..studies.summary import Summary, summarize
from ..support.errors import InputError, RunError
from ..support.markup import Html, code, note, table
from ..support.messages import Lang
from ..support.text import check_language, plain_line
from .plots.curves import plot_solve_curves
from .plots.heat_map import plot_heat_map
from .plots.rankings import plot_bench
from .plots.runs import plot_summary_points, plot_sweep
from .plots.style import MOST_SERIES

# However large the run, the page stays small enough to open and to send.
MOST_CELLS, MOST_IN_FULL, MOST_RULES = 1_000, MOST_SERIES, 200


class _Picture(NamedTuple):
    title: str
    svg: str  # in base 64


def report(run: RunLike, out: str | os.PathLike[str] | None = None, *, lang: Lang = "en") -> Path:
    """Write a run's configuration, tables and plots as one page; by default `report.html` in its folder.

    `lang` is the language of the rules' descriptions.
    """
    check_language(lang)
    if out is not None and Path(out).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report {out} must end in .html")
    results, names = cells_of(run)
    if out is None and results.out is None:
        raise InputError("the run is in memory, so say where to write its report with out=")
    path = Path(out or Path(results.out or "", "report.html"))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser supplies the letters
        page = _page(run if isinstance(run, Bench) else results, results, names, lang)
    try:
        write_atomically(path, page.encode("utf-8", "replace"))
    except RunError as error:  # the user chose the place, and no run is at stake
        raise InputError(str(error)) from None
    return path


def _page(run: Results | Bench, results: Results, names: dict[int, str], lang: Lang) -> str:
    summaries = summarize(results)
    played = [summary for summary in summaries if summary.rounds and summary.cell in names]
    in_full = played[:MOST_IN_FULL]
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return pages.get_template("report.html.jinja").render(
        name=plain_line(results.out.resolve().name) if results.out else "",
        stored=sum(summary.rounds for summary in summaries),
        planned=results._rounds * len(summaries),
        cell_count=len(summaries),
        summary=summaries_html(summaries, MOST_CELLS),
        pictures=[_picture(*one) for one in _figures(run, played, names)] if played else [],
        cells=[(plain_line(names[s.cell]), s, summary_html(s), _rules(s, lang)) for s in in_full],
        cells_left_out=len(played) - len(in_full),
        example=_example(results, played[0].cell) if played else None,
        configuration=_configuration(results),
    )


def _figures(
    run: Results | Bench, played: list[Summary], names: dict[int, str]
) -> Iterator[tuple[str, Figure]]:
    first = played[:MOST_IN_FULL]
    cells = [summary.cell for summary in first]
    if isinstance(run, Bench):
        yield "The agents from best to worst", plot_bench(run)
    elif len(played) > 1:
        yield "Rounds solved across the sweep", plot_sweep(run)
        paid, solo = any(s.master_points for s in played), any(s.mean_score for s in played)
        measure = "master_points" if paid else "score" if solo else "cards"
        yield "Points or cards across the sweep", plot_sweep(run, measure)
    yield "The chance of a solution by each card", plot_solve_curves(run, cells=cells)
    if any(summary.setup.traits.race for summary in first):
        yield "Points or wins by role and seat", plot_summary_points(first, names)
    if any(len(summary.rules) > 1 for summary in first):
        yield "A heat map of tables against rules", plot_heat_map(run, cells=cells)


def _picture(title: str, figure: Figure) -> _Picture:
    # The browser draws the text, so it has every script's letters, and an image can run nothing.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "solver"}):
        figure.savefig(image := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return _Picture(title, base64.b64encode(image.getvalue()).decode())


def _rules(summary: Summary, lang: Lang) -> list[Html]:
    rules, half = summary.rules[::-1], MOST_RULES // 2
    rows = [
        [
            *(None if r.name == r.rule else r.name, code(r.rule)),
            parse_rule(r.rule, summary.setup.deck).describe(lang),
            *(f"{r.solve_rate.n:,}", f"{r.solve_rate:.0%}", f"{r.mean_cards:.1f}"),
        ]
        for r in (rules if len(rules) <= MOST_RULES else rules[:half] + rules[-half:])
    ]
    cut = f"The hardest {half} and the easiest {half} of {len(rules):,}. " * (len(rules) > MOST_RULES)
    return [
        table(rows, ["name", "rule", "in words", "rounds", "solved", "cards"]),
        note(f"{cut}In brackets: 95% intervals for more rounds of the same rule."),
    ]


def _example(results: Results, cell: int) -> Html | None:
    """A round of middling length from the cell's first shard, if turns were logged."""
    if results.manifest["configuration"]["log"] != "turns":
        return None
    for shard in results._shards():
        rounds = results._read(shard, "rounds", ["round", "cards"]) if shard.cell == cell else None
        if rounds is not None and results._read(shard, "turns", ["round"]) is not None:
            return replay_html(
                replay(results, rounds.sort_by("cards")["round"][len(rounds) // 2].as_py(), cell)
            )
    return None


def _configuration(results: Results) -> Html:
    """Each setting, with every value that it takes in some cell."""
    values: dict[str, dict[str, None]] = {}
    for cell, stored in enumerate(results._cells):
        setup, agents = results.setup(cell), results.agents(cell)
        settings: dict[str, Any] = {
            "mode": setup.mode,
            "players": setup.players,
            "investigators": " + ".join(agents if len(set(agents)) > 1 else agents[:1]),
            "deck": f"{setup.deck.name}, {setup.deck.size} cards",
            "rules": f"{len(results.manifest['configuration']['rule_lists'][stored['rules']]):,}",
            "seed": stored["seed"],
            **stored["house_rules"],
            "hand_size": setup.hand_size,
        }
        settings["card_limit"] = settings.get("card_limit") or "the mode's own"
        for name, value in settings.items():
            values.setdefault(name, {})[str(value).lower() if isinstance(value, bool) else str(value)] = None
    manifest = results.manifest
    return table(
        [
            ("rounds per cell", f"{results._rounds:,}"),
            *((name, " | ".join(taken)) for name, taken in values.items()),
            ("log", manifest["configuration"]["log"]),
            ("versions", ", ".join(f"{name} {number}" for name, number in manifest["versions"].items())),
        ]
    )
