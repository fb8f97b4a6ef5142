"""Runs and playtests as one self-contained HTML page."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from ..runs.plugins import AgentLike
from ..runs.results import Results
from ..studies.bench import Bench
from ..studies.measures import RunLike, cells_of
from ..studies.real_play import RealPlay, real_play
from ..support.document import as_html
from ..support.errors import InputError
from ..support.messages import Lang, say
from ..support.outputs import check_output, write_output
from ..support.text import check_language, plain_line
from .plots.spreads import plot_real_play
from .run_report import MOST_CELLS, folder_name, picture, run_section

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
