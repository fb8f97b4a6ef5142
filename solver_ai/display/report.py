"""The report: runs and playtests as one self-contained HTML page, filled in from `templates/`."""

import base64
import io
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

from ..rules.rule import parse_rule
from ..runs.plugins import AgentLike
from ..runs.replay import Replay, replay
from ..runs.results import Results
from ..studies.bench import Bench
from ..studies.cells import RunLike, cells_of
from ..studies.diagnosis import ROUNDS, Diagnosis, diagnose
from ..studies.real_vs_simulated import real_play
from ..studies.summary import Summary, summarize
from ..support.document import Amount, Code, Note, Part, Stack, Table, Text, as_html, titles
from ..support.errors import InputError
from ..support.messages import Lang, Message, say
from ..support.outputs import check_output, write_output
from ..support.text import check_language, plain_line
from .ranking_plots import plot_bench
from .round_plots import plot_diagnosis, plot_real_play
from .run_plots import plot_heat_map, plot_points, plot_reliability, plot_solve_curves, plot_sweep
from .style import MOST_SERIES

# However large the run, the page stays small enough to open and to send.
MOST_CELLS, MOST_IN_FULL, MOST_RULES, MOST_REPLAYS = 1_000, MOST_SERIES, 200, 100
MOST_DIAGNOSED = 400  # rounds of a simulated run, shared among its cells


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
    path = Path(out or _default_path(list(runs)))
    check_output(path, "report")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser supplies the letters
        page = _page(runs, agent, lang)
    write_output({path: page.encode("utf-8", "replace")}, "report")
    return path


def _opened(runs: Sequence[Any]) -> dict[Results, Results | Bench]:
    """Each run's results, and its benchmark if it is one. A folder that is named twice counts once."""
    if not runs:
        raise InputError.of("report.no_runs")
    opened = [(cells_of(run)[0], run) for run in runs]
    distinct = {results.out.resolve() if results.out else results: (results, run) for results, run in opened}
    return {results: run if isinstance(run, Bench) else results for results, run in distinct.values()}


def _default_path(runs: list[Results]) -> Path:
    if len(runs) > 1:
        raise InputError.of("report.several_need_out")
    if runs[0].out is None:
        raise InputError.of("report.in_memory")
    return runs[0].out / "report.html"


def _page(runs: dict[Results, Results | Bench], agent: AgentLike, lang: Lang) -> str:
    simulated = [results for results in runs if not results.recorded]
    real = real_play([results for results in runs if results.recorded], simulated, agent)
    loader = jinja2.PackageLoader(__package__)
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    pages.filters |= {"html": lambda parts: as_html(parts, lang, MOST_CELLS), "line": plain_line, "svg": _svg}
    return pages.get_template("report.html.jinja").render(
        lang=lang,
        say=lambda name, /, **facts: say(f"report.{name}", lang, **facts),
        name=", ".join(filter(None, map(_folder_name, runs))),
        several=len(runs) > 1,
        real=real if len(simulated) < len(runs) else None,
        real_plot=(say("real_play.plot", lang), plot_real_play(real, lang=lang)) if real.rounds else None,
        replays=real.rounds[:MOST_REPLAYS],
        recorded=[(_folder_name(one), _diagnosis(one, None, lang)) for one in runs if one.recorded],
        runs=[_run_section(runs[results], lang) for results in simulated],
    )


def _folder_name(results: Results) -> str:
    return plain_line(results.out.resolve().name) if results.out else ""


def _svg(figure: Figure) -> str:
    """A plot as SVG in base 64, which a page shows as an image and so can run nothing."""
    # The browser draws the text, so it has every script's letters.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "solver"}):
        figure.savefig(image := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return base64.b64encode(image.getvalue()).decode()


def _run_section(run: Results | Bench, lang: Lang) -> dict[str, Any]:
    """What the template shows of one simulated run."""
    results, names = cells_of(run)
    summaries = summarize(results)
    played = [summary for summary in summaries if summary.rounds and summary.cell in names]
    return {
        "name": _folder_name(results),
        "stored": sum(summary.rounds for summary in summaries),
        "planned": results.planned_rounds * len(summaries),
        "cell_count": len(summaries),
        "summaries": summaries,
        "plots": _plots(run, played, lang),
        "cells": [(names[summary.cell], summary, _rules(summary)) for summary in played[:MOST_IN_FULL]],
        "cells_left_out": len(played[MOST_IN_FULL:]),
        "diagnosis": _diagnosis(results, [summary.cell for summary in played[:MOST_IN_FULL]], lang),
        "example": _example(results, played[0].cell) if played else None,
        "configuration": _configuration(results),
    }


def _plots(run: Results | Bench, played: list[Summary], lang: Lang) -> Iterator[tuple[str, Figure]]:
    """The plots that suit a run, each with its title."""
    first = played[:MOST_IN_FULL]
    cells = [summary.cell for summary in first]
    if isinstance(run, Bench):
        yield say("report.plot_bench", lang), plot_bench(run, lang=lang)
    elif len(played) > 1:
        yield say("report.plot_solved", lang), plot_sweep(run, lang=lang)
        paid, solo = any(s.master_points for s in played), any(s.mean_score for s in played)
        measure = "master_points" if paid else "score" if solo else "cards"
        yield say("report.plot_paid", lang), plot_sweep(run, measure, lang=lang)
    yield say("report.plot_curves", lang), plot_solve_curves(run, cells=cells, lang=lang)
    if any(summary.setup.traits.race for summary in first):
        yield say("report.plot_points", lang), plot_points(run, cells=cells, lang=lang)
    if any(len(summary.rules) > 1 for summary in first):
        yield say("report.plot_heat_map", lang), plot_heat_map(run, cells=cells, lang=lang)
    with suppress(InputError):  # no guess has a confidence
        yield say("reliability.title", lang), plot_reliability(run, cells=cells, lang=lang)


def _diagnosis(results: Results, cells: list[int] | None, lang: Lang) -> tuple[Diagnosis, Figure] | None:
    """The diagnosis of some cells and its plot; None without turns, or with nothing to measure in them."""
    rounds = min(ROUNDS, MOST_DIAGNOSED // len(cells)) if cells else ROUNDS
    with suppress(InputError):
        return (found := diagnose(results, rounds, cells=cells)), plot_diagnosis(found, lang=lang)
    return None


def _rules(summary: Summary) -> Iterator[Part]:
    """The table of a cell's rules, hardest first; of a long list, both ends."""
    rules, half, rows = summary.rules[::-1], MOST_RULES // 2, []
    for r in rules if len(rules) <= MOST_RULES else rules[:half] + rules[-half:]:
        rule = parse_rule(r.rule, summary.setup.deck)
        figures = Amount(r.solve_rate.n), Amount(r.solve_rate, ".0%"), Amount(r.mean_cards, ".1f")
        name = None if r.name == r.rule else r.name
        rows.append([name, Code(rule.in_language), Text(rule.describe), *figures])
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


def _configuration(results: Results) -> Iterator[Part]:
    """Each setting, with every value that it takes in some cell."""
    values, stored = dict[str, dict[str, None]](), results.manifest["configuration"]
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
        settings = dict(zip(names, game, strict=True)) | stored["cells"][cell]["house_rules"]
        settings["hand_size"] = setup.hand_size
        settings["card_limit"] = settings.get("card_limit") or Message("report.modes_own")
        for name, value in settings.items():
            text = str(value).lower() if isinstance(value, bool) else str(value)
            values.setdefault(name, {})[value if isinstance(value, Message) else text] = None
    versions = [f"{name} {number}" for name, number in results.manifest["versions"].items()]
    rounds = Message("report.rounds_per_cell"), Amount(results.planned_rounds)
    rows = [(name, Stack(*taken)) for name, taken in values.items()]
    yield Table([rounds, *rows, ("log", stored["log"]), (Message("report.versions"), versions)])
