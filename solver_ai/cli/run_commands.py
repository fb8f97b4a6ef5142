"""The commands that play and read runs: run, replay, bench, diagnose, conform, match, report and export."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..support.errors import RunError
from ..support.messages import Message
from . import options as o
from .json_output import figures, records, summaries_json
from .output import progress_bar, show_result


@o.examples(
    "solver run",
    "solver run --mode solo --rules eleusis-llm --rounds 2600",
    "solver run --rule 'card.color != prev.color' --agent bayes --agent random --set card_limit=20",
    "solver run --agent human --sweep players=3,6 --sweep card_limit=25,30 --rounds 1000",
    "solver run experiments/seats.toml --dry-run",
)
def run_command(
    experiment: Annotated[Path | None, Argument(help="An experiment file; options override it.")] = None,
    rounds: o.Rounds = None,
    mode: o.Mode = None,
    players: o.Players = None,
    agent: o.Agents = None,
    master: o.Master = None,
    rule: o.Rule = None,
    rules: o.Rules = None,
    rule_count: o.RuleCount = None,
    settings: o.Settings = None,
    sweep: Annotated[
        list[str] | None, Option(metavar="KEY=A,B", help="Compare, as card_limit=25,30. Repeat it for more.")
    ] = None,
    deck: o.Deck = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    log: o.Log = None,
    out: o.OutFolder = None,
    batch_size: o.BatchSize = None,
    csv: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write the summary, a row for each cell: .csv or .xlsx."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the cells and estimate time and disk; store nothing.")
    ] = False,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Play rounds, store them, and print a summary."""
    given = o.arguments(
        locals(), "experiment", "workers", "scheduler", "batch_size", "csv", "dry_run", "lang"
    )
    from ..runs.dry_run import preview
    from ..runs.experiment import load_experiment
    from ..runs.plan import make_plan
    from ..runs.precompile import precompiling
    from ..runs.runner import execute
    from ..studies.summary import summarize, write_summary
    from ..support.outputs import check_output

    if csv:
        check_output(csv, "summary")
    stated, folder = load_experiment(experiment, given | {"sweep": o.sweep(sweep)})
    with precompiling(stated, 1 if scheduler else workers) as compile_own_share:
        with progress_bar("commands.preparing", lang.value) as progress:
            plan = make_plan(stated, folder)
            compile_own_share(progress)
            out = stated.out or plan.default_folder
            planned = preview(plan, out, workers, batch_size) if dry_run else None
        if planned:
            return show_result(as_json, vars(planned), planned.parts(), lang.value)
        with progress_bar("commands.playing", lang.value) as progress:
            results = execute(plan, out, workers, scheduler, batch_size, progress)
    summaries = summarize(results)
    if csv:
        write_summary(csv, summaries, lang.value)
    stored = Message("commands.stored", out=out)
    show_result(as_json, summaries_json(summaries) | {"out": out}, [*summaries.parts(), stored], lang.value)


@o.examples("solver run --rounds 100 --out my-run", "solver replay my-run 17")
def replay_command(
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.")],
    number: Annotated[int, Argument(metavar="ROUND", parser=o.whole, help="The round, from 0.")],
    cell: Annotated[int, o.number(help="The cell of a sweep.")] = 0,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Show one stored round, turn by turn."""
    from ..runs.replay import replay

    played = replay(folder, number, cell)
    about = {"description": played.rule.describe(lang.value), "layout": str(played.layout)}
    show_result(as_json, played.outcome | about | {"turns": played.turns}, played.parts(), lang.value)


FRAMES = "agents", "rules", "differences", "calibration", "mixed", "mixed_differences", "language_models"


@o.examples(
    "solver bench --benchmark solver-1 --size small --agent my_agent.py:MyAgent",
    "solver bench --agent bayes --agent human --mode solo --rules eleusis-llm --rounds 2600",
    "solver bench --agent my_agent.py:MyAgent --agent bayes --mixed --rounds 1000",
)
def bench_command(
    agent: o.Agents = None,
    benchmark: Annotated[str | None, Option(metavar="solver-1", help="Play this benchmark.")] = None,
    split: Annotated[str | None, Option(metavar="dev|test", help="[default: test]")] = None,
    size: Annotated[str | None, Option(metavar="small|full", help="100 rounds, or all.")] = None,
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
    batch_size: o.BatchSize = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="The plot: .png, .svg or .pdf. [default: DIR/bench.png]")
    ] = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Compare agents: each fills the table, on the same deals."""
    from ..display.ranking_plots import plot_bench
    from ..display.round_plots import plot_diagnosis
    from ..display.style import save
    from ..studies.bench import bench_plan, play_bench
    from ..studies.benchmark import protocol_of
    from ..support.outputs import check_output

    agents = agent or ["bayes"]
    options = {
        **{"rounds": rounds, "mode": mode, "players": players, "rule": rule, "rules": rules, "log": log},
        **{"rule_count": rule_count, "deck": deck, "house_rules": o.house_rules(settings), "seed": seed},
    }
    with progress_bar("commands.playing", lang.value) as progress:
        protocol = protocol_of(benchmark, split, size, {**options, "mixed": mixed})
        plan = bench_plan(agents, mixed, options, protocol)
        folder = out or plan.default_folder
        check_output(plot := plot or folder / "bench.png", "plot")
        found = play_bench(plan, len(agents), protocol, folder, workers, scheduler, batch_size, progress)
    save(plot_bench(found, lang=lang.value), plot)
    data: dict[str, Any] = {name: records(getattr(found, name)) for name in FRAMES}
    data |= {"forfeits": [one._asdict() for one in found.forfeits], "copying": found.copying}
    data |= {"cards": found.cards, "diagnosis": records(found.diagnosis.agents) if found.diagnosis else []}
    files = [Message("commands.stored", out=folder), Message("commands.plotted", out=plot)]
    if found.diagnosis:
        save(plot_diagnosis(found.diagnosis, lang=lang.value), folder / "diagnosis.png")
        files.append(Message("commands.plotted", out=folder / "diagnosis.png"))
    show_result(as_json, data | {"out": folder, "plot": plot}, [*found.parts(), *files], lang.value)


@o.examples("solver diagnose my-run", "solver diagnose my-run --rounds 1000 --json")
def diagnose_command(
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.")],
    rounds: Annotated[int, o.number(help="Diagnose the first N rounds of each cell.")] = 100,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Say what each agent of a stored run does wrong: its cards, its guesses or its timing."""
    from ..studies.diagnosis import diagnose, sentence
    from .json_output import records

    with progress_bar("deduce.measuring", lang.value) as progress:
        found = diagnose(folder, rounds, progress=progress)
    agents = [row | {"sentence": sentence(row).worded(lang.value)} for row in records(found.agents)]
    show_result(as_json, {"agents": agents}, found.parts(), lang.value)


@o.examples("solver conform my_agent.py:MyAgent")
def conform_command(
    agent: Annotated[str, Argument(metavar="SPEC", help="NAME, FILE.py:Class or module:Class.")],
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Check that an agent's moves are legal and reproducible in every mode."""
    from ..runs.conformance import check_agent

    with progress_bar("commands.checking", lang.value):
        found = check_agent(agent, deck=deck)
    lines = [
        Message("commands.check_failed" if fault else "commands.check_passed", name=name, fault=fault)
        for name, fault in found.checks.items()
    ]
    data = {"agent": found.agent, "passed": found.passed, "checks": found.checks}
    show_result(as_json, data, lines, lang.value)
    if not found:
        raise RunError.of("commands.nonconforming", agent=found.agent)


@o.examples(
    "solver match --matches 500 --agent bayes --agent human",
    "solver match --master strategic --master plain --set swap_limit=round",
)
def match_command(
    matches: Annotated[int, o.number("--matches", "--rounds", help="Matches to play.")] = 1000,
    players: o.Players = None,
    agent: o.Agents = None,
    master: Annotated[
        list[str] | None, Option(metavar="SPEC", help="As for run; players go round the list.")
    ] = None,
    rule: o.Rule = None,
    rules: o.Rules = None,
    rule_count: o.RuleCount = None,
    settings: o.Settings = None,
    deck: o.Deck = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Store every round and turn there.")] = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Play whole competitive matches, with the Master rotating."""
    given = o.arguments(locals(), "master", "lang")
    from ..studies.standings import match

    with progress_bar("commands.playing", lang.value) as progress:
        played = match(**given, masters=master or "plain", progress=progress)
    data = {"matches": matches, "standings": records(played.standings)}
    data |= {"decided_by": played.matches.decided_by.value_counts().to_dict()}
    data |= figures(mean_cards=played.mean_cards, mean_turns=played.mean_turns)
    stored = [Message("commands.stored", out=out)] if out else []
    show_result(as_json, data | ({"out": out} if out else {}), [*played.parts(), *stored], lang.value)


@o.examples(
    "solver run --rounds 1000 --out my-run",
    "solver report my-run --out my-run.html",
    "solver report monday tuesday --out playtests.html",
)
def report_command(
    folder: Annotated[list[Path], Argument(metavar="DIR...", help="Stored runs or playtests.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The page to write. [default: DIR/report.html]")
    ] = None,
    agent: Annotated[
        str, Option(metavar="SPEC", help="Who simulates the recorded rounds that no DIR has simulated.")
    ] = "human",
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Write runs, and people's rounds beside simulated ones, as one self-contained HTML page."""
    from ..display.report import report

    path = report(folder, out, lang=lang.value, agent=agent)
    show_result(as_json, {"out": path}, [Message("commands.wrote", out=path)], lang.value)


@o.examples("solver export my-run --out chats.jsonl")
def export_command(
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the chats: .jsonl.")],
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Write stored rounds as chats, to fine-tune a language model."""
    from ..environments.chat_export import export

    found = {**export(folder, out), "out": out}
    show_result(as_json, found, [Message("export.done", **found)], lang.value)
