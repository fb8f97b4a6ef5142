"""`solver bench`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from . import options as o
from .frames import figure, records
from .output import heading, progress_bar, say, show_json, show_table

if TYPE_CHECKING:
    from ..studies.bench import Bench
    from ..support.messages import Lang

EXAMPLES = (
    "solver bench --agent bayes --agent human --mode solo --rules eleusis-llm --rounds 2600",
    "solver bench --agent my_agent.py:MyAgent --agent bayes --mixed --rounds 1000",
)
FORMATS = {"solve_rate": ".1%", "mean_cards": ".1f", "mean_score": ".2f"}
TITLES = {"solve_rate": "solved", "mean_cards": "cards", "mean_score": "score"}
MOST_RULES_SHOWN = 60


def command(
    agent: o.Agents = None,
    mixed: Annotated[
        bool, Option("--mixed", help="Also seat the agents together, in every rotation.")
    ] = False,
    rounds: o.Rounds = None,
    mode: o.Mode = None,
    players: o.Players = None,
    rule: o.Rule = None,
    rules: o.Rules = None,
    rule_count: o.RuleCount = None,
    settings: o.Settings = None,
    deck: o.Deck = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    log: o.Log = None,
    out: o.OutFolder = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="The plot: .png, .svg or .pdf. [default: DIR/bench.png]")
    ] = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Compare agents: each fills the table, on the same deals."""
    from ..display.plots.rankings import plot_bench
    from ..display.plots.style import check_picture_name, save
    from ..runs.runner import execute
    from ..studies.bench import bench_of, bench_plan

    if plot:
        check_picture_name(plot)
    agents = agent or ["bayes"]
    options = {
        **{"rounds": rounds, "mode": mode, "players": players, "rule": rule, "rules": rules, "log": log},
        **{"rule_count": rule_count, "deck": deck, "house_rules": o.house_rules(settings), "seed": seed},
    }
    with progress_bar("Playing") as progress:
        plan = bench_plan(agents, mixed, options)
        folder = out or plan.default_folder
        found = bench_of(execute(plan, folder, workers, scheduler, None, progress), len(agents))
    save(plot_bench(found), plot := plot or folder / "bench.png")
    if as_json:
        tables = "agents", "rules", "differences", "calibration", "mixed", "language_models"
        show_json(
            {name: records(getattr(found, name)) for name in tables} | {"out": str(folder), "plot": str(plot)}
        )
    else:
        _show(found, lang.value)
        say(f"\nIn brackets: 95% intervals, treating the rules as a sample.\nStored in {folder}", "dim")
        say(f"Plotted in {plot}", "dim")


def _show(found: "Bench", lang: "Lang") -> None:
    from ..studies.bench import LANGUAGE_MODELS_CREDIT

    titles = [TITLES[name] for name in found.measures]

    def figures(row: dict[str, Any], sign: str = "") -> list[str]:
        return [figure(row, name, sign + FORMATS[name]) for name in found.measures]

    agents = found.agents.to_dict("records")
    say(
        f"{agents[0]['rounds']:,} {found.results.setup().mode} rounds for each agent, on the same deals",
        "bold",
    )
    show_table([[row["agent"], *figures(row)] for row in agents], ["agent", *titles])
    if len(found.language_models):
        heading("Published language-model scores")
        show_table([(row.model, f"{row.mean_score:.2f}") for row in found.language_models.itertuples()])
        say(f"  From {LANGUAGE_MODELS_CREDIT}.", "dim")
    if len(found.differences):
        heading("Paired differences")
        rows = found.differences.to_dict("records")
        show_table(
            [[f"{row['agent']} - {row['minus']}", *figures(row, "+")] for row in rows], ["agents", *titles]
        )
    if len(found.mixed):
        heading("Mixed tables: rounds won by one seat")
        show_table([(row["agent"], figure(row, "win_rate", ".1%")) for row in found.mixed.to_dict("records")])
    if len(found.calibration):
        heading("Calibration of guesses")
        rows = found.calibration.to_dict("records")
        cells = [
            (r["agent"], f"{r['confidence']:.0%}", figure(r, "right", ".0%"), f"{r['guesses']:,}")
            for r in rows
        ]
        show_table(cells, ["agent", "confidence", "right", "guesses"], right=[1, 3])
    _show_rules(found, lang)


def _show_rules(found: "Bench", lang: "Lang") -> None:
    from ..rules.rule import parse_rule

    measure = "mean_score" if "mean_score" in found.measures else "solve_rate"
    table = found.rules.pivot_table(measure, ["rule_name", "rule"], "agent", sort=False)[found.names]
    if len(table) > 1:
        whole = len(table) <= MOST_RULES_SHOWN
        table = table.loc[table.mean(axis=1).sort_values(kind="stable").index[: None if whole else 10]]
        order = "hardest first" if whole else "the hardest ten"
        each = f"about {found.rules.rounds.mean():.0f} rounds each"
        heading(f"{TITLES[measure].capitalize()} by rule, {order} ({each})")
        deck, rows = found.results.setup().deck, []
        for (name, text), row in table.iterrows():
            label = f"{name}: " * (name != text) + parse_rule(text, deck).in_language(lang)
            rows.append([*(format(value, FORMATS[measure]) for value in row), label])
        show_table(rows, [*found.names, "rule"], right=range(len(found.names)))
