"""Runs and playtests as one self-contained HTML page.

One simulated run's part of a report.
"""

import base64
import io
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import matplotlib
from matplotlib.figure import Figure

from ..rules.rule import parse_rule
from ..runs.plugins import AgentLike
from ..runs.replay import Replay, replay
from ..runs.results import Results
from ..studies.bench import Bench
from ..studies.measures import RunLike, cells_of
from ..studies.real_play import RealPlay, real_play
from ..studies.reliability import calibration_of
from ..studies.summary import Summary, summarize
from ..support.document import Amount, Code, Html, Note, Part, Stack, Table, Text, as_html, titles
from ..support.errors import InputError
from ..support.messages import Lang, Message, say
from ..support.outputs import check_output, write_output
from ..support.text import check_language, plain_line
from .ranking_plots import plot_bench, plot_bins
from .run_plots import plot_heat_map, plot_real_play, plot_solve_curves, plot_summary_points, plot_sweep
from .style import MOST_SERIES

# However large the run, the page stays small enough to open and to send.
MOST_CELLS, MOST_IN_FULL, MOST_RULES = 1_000, MOST_SERIES, 200


class _Picture(NamedTuple):
    title: str
    svg: str  # in base 64


def run_section(run: Results | Bench, lang: Lang) -> dict[str, Any]:
    """What the page's template shows of one simulated run."""
    results, names = cells_of(run)
    summaries = summarize(results)
    played = [summary for summary in summaries if summary.rounds and summary.cell in names]
    in_full, figures = played[:MOST_IN_FULL], _figures(run, played, names, lang) if played else ()

    def drawn(parts: Iterable[Part]) -> Html:
        return as_html(parts, lang, MOST_CELLS)

    example = _example(results, played[0].cell) if played else None
    return {
        "name": folder_name(results),
        "stored": sum(summary.rounds for summary in summaries),
        "planned": results.planned_rounds * len(summaries),
        "cell_count": len(summaries),
        "summary": drawn(summaries.parts()),
        "pictures": [picture(title.worded(lang), plot) for title, plot in figures],
        "cells": [(plain_line(names[s.cell]), s, drawn(s.parts()), drawn(_rules(s))) for s in in_full],
        "cells_left_out": len(played) - len(in_full),
        "example": drawn(example.parts()) if example else None,
        "configuration": drawn([_configuration(results)]),
    }


def folder_name(results: Results) -> str:
    """What a page calls a run."""
    return plain_line(results.out.resolve().name) if results.out else ""


def _figures(
    run: Results | Bench, played: list[Summary], names: dict[int, str], lang: Lang
) -> Iterator[tuple[Message, Figure]]:
    first = played[:MOST_IN_FULL]
    cells = [summary.cell for summary in first]
    if isinstance(run, Bench):
        yield Message("report.plot_bench"), plot_bench(run, lang=lang)
    elif len(played) > 1:
        yield Message("report.plot_solved"), plot_sweep(run, lang=lang)
        paid, solo = any(s.master_points for s in played), any(s.mean_score for s in played)
        measure = "master_points" if paid else "score" if solo else "cards"
        yield Message("report.plot_paid"), plot_sweep(run, measure, lang=lang)
    yield Message("report.plot_curves"), plot_solve_curves(run, cells=cells, lang=lang)
    if any(summary.setup.traits.race for summary in first):
        yield Message("report.plot_points"), plot_summary_points(first, names, lang)
    if any(len(summary.rules) > 1 for summary in first):
        yield Message("report.plot_heat_map"), plot_heat_map(run, cells=cells, lang=lang)
    if bins := calibration_of(cells_of(run)[0], cells):
        yield Message("reliability.title"), plot_bins(bins, names, lang)


def picture(title: str, figure: Figure) -> _Picture:
    """A plot as a page holds it."""
    # The browser draws the text, so it has every script's letters, and an image can run nothing.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "solver"}):
        figure.savefig(image := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return _Picture(title, base64.b64encode(image.getvalue()).decode())


def _rules(summary: Summary) -> Iterator[Part]:
    rules, half, rows = summary.rules[::-1], MOST_RULES // 2, []
    for r in rules if len(rules) <= MOST_RULES else rules[:half] + rules[-half:]:
        rule = parse_rule(r.rule, summary.setup.deck)
        figures = Amount(r.solve_rate.n), Amount(r.solve_rate, ".0%"), Amount(r.mean_cards, ".1f")
        rows.append(
            [None if r.name == r.rule else r.name, Code(rule.in_language), Text(rule.describe), *figures]
        )
    yield Table(rows, titles("name", "rule", "in_words", "rounds", "solved", "cards"))
    if len(rules) > MOST_RULES:
        yield Note(Message("report.rules_cut", half=half, rules=len(rules)))
    yield Note(Message("report.same_rule"))


def _example(results: Results, cell: int) -> Replay | None:
    """A round of middling length from the cell's first shard, if turns were logged."""
    if results.manifest["configuration"]["log"] != "turns":
        return None
    for _, start, rounds in results.scan("rounds", ["round", "cards"], cells=[cell]):
        if any(results.scan("turns", ["round"], cells=[cell], round=start)):
            return replay(results, rounds.sort_by("cards")["round"][len(rounds) // 2].as_py(), cell)
    return None


def _configuration(results: Results) -> Table:
    """Each setting, with every value that it takes in some cell."""
    values: dict[str, dict[str, None]] = {}
    names = titles("mode", "players", "investigators", "deck", "rules", "seed")
    for cell in range(len(results.cells)):
        setup, agents = results.setup(cell), results.agents(cell)
        game = [
            Message(f"terms.mode_{setup.mode}"),
            setup.players,
            " + ".join(agents if len(set(agents)) > 1 else agents[:1]),
            Message("report.deck", name=setup.deck.name, size=setup.deck.size),
            Message("report.count", count=len(results.rules(cell))),
            results.seed(cell),
        ]
        stored = results.manifest["configuration"]["cells"][cell]["house_rules"]
        settings: dict[str, Any] = {
            **dict(zip(names, game, strict=True)),
            **stored,
            "hand_size": setup.hand_size,
        }
        settings["card_limit"] = settings.get("card_limit") or Message("report.modes_own")
        for name, value in settings.items():
            text = (
                str(value).lower()
                if isinstance(value, bool)
                else value
                if isinstance(value, str)
                else str(value)
            )
            values.setdefault(name, {})[text] = None
    versions = [f"{name} {number}" for name, number in results.manifest["versions"].items()]
    return Table(
        [
            (Message("report.rounds_per_cell"), Amount(results.planned_rounds)),
            *((name, Stack(*taken)) for name, taken in values.items()),
            ("log", results.manifest["configuration"]["log"]),
            (Message("report.versions"), versions),
        ]
    )


MOST_REPLAYS = 100


def report(
    run: RunLike | Sequence[RunLike],
    out: str | os.PathLike[str] | None = None,
    *,
    lang: Lang = "en",
    agent: AgentLike = "human",
) -> Path:
    """Write the tables and plots of one run or several as one page; by default `report.html` in its folder.

    Rounds that people played are shown beside simulated ones of the same rules and table sizes: from the
    simulated runs given, or else played now by `agent`.
    """
    check_language(lang)
    runs = _opened(run if isinstance(run, list | tuple) else [run])
    path = Path(out or _own_page(list(runs)))
    check_output(path, "report")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser supplies the letters
        page = _page(runs, agent, lang)
    write_output({path: page.encode("utf-8", "replace")}, "report")
    return path


def _opened(runs: Sequence[Any]) -> dict[Results, Results | Bench]:
    """Each run's results, to what its section is drawn from. A folder named twice counts once."""
    if not runs:
        raise InputError.of("report.no_runs")
    opened = [(cells_of(run)[0], run) for run in runs]
    distinct = {results.out.resolve() if results.out else results: (results, run) for results, run in opened}
    return {results: run if isinstance(run, Bench) else results for results, run in distinct.values()}


def _own_page(runs: list[Results]) -> Path:
    if len(runs) > 1:
        raise InputError.of("report.several_need_out")
    if runs[0].out is None:
        raise InputError.of("report.in_memory")
    return runs[0].out / "report.html"


def _page(runs: dict[Results, Results | Bench], agent: AgentLike, lang: Lang) -> str:
    simulated = [results for results in runs if not results.recorded]
    real = real_play([results for results in runs if results.recorded], simulated, agent)
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return pages.get_template("report.html.jinja").render(
        lang=lang,
        say=lambda name, /, **facts: say(f"report.{name}", lang, **facts),
        name=", ".join(filter(None, map(folder_name, runs))),
        several=len(runs) > 1,
        people=_people_section(real, lang) if len(simulated) < len(runs) else None,
        runs=[run_section(runs[results], lang) for results in simulated],
    )


def _people_section(real: RealPlay, lang: Lang) -> dict[str, Any]:
    section = {"count": len(real.rounds), "finding": real.finding.worded(lang)}
    if not real.rounds:
        return section
    return section | {
        "table": as_html(real.parts(), lang, MOST_CELLS),
        "picture": picture(say("real_play.plot", lang), plot_real_play(real, lang=lang)),
        "replays": [
            (
                plain_line(f"{one.name}: {one.played.rule.in_language(lang)}"),
                as_html(one.played.parts(), lang),
            )
            for one in real.rounds[:MOST_REPLAYS]
        ],
    }
