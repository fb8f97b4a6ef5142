"""The commands for rounds that people play: import, fit, play and serve."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..support.messages import Message
from . import options as o
from .output import show_result


@o.examples("solver import games.csv --out playtests", "solver import partidas.xlsx --out testes --lang pt")
def import_command(
    file: Annotated[
        Path, Argument(metavar="FILE", help="A CSV, XLSX or ODS sheet with a row for each game.")
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to store them. [default: results/playtests/NAME]")
    ] = None,
    mode: Annotated[
        str | None,
        Option(metavar="MODE", help="For rows that state none. [default: competitive; cooperative for two]"),
    ] = None,
    players: Annotated[int | None, o.number(help="For rows that state none; Master included.")] = None,
    rules: Annotated[str | None, Option(metavar="R", help="The guide whose names stand for rules.")] = None,
    settings: o.Settings = None,
    deck: o.Deck = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Bring in playtests from a spreadsheet, and find the Master's slips."""
    from ..runs.playtest_sheets import import_playtests
    from ..studies.summary import summarize

    out = out or Path("results", "playtests", file.stem)
    game: dict[str, Any] = {"deck": deck, "house_rules": o.house_rules(settings)}
    imported = import_playtests(file, out, mode=mode, players=players, rules=rules, **game)
    slips = [slip._asdict() for slip in imported.slips]
    data = {"rounds": imported.results.planned_rounds, "slips": len(slips), "slips_found": slips, "out": out}
    times = [line for summary in summarize(imported.results) for line in summary.playing_time]
    show_result(as_json, data, [*imported.parts(), *times, Message("commands.stored", out=out)], lang.value)


@o.examples("solver fit playtests --out my-table.json")
def fit_command(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Folders of recorded rounds.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Where to write the profile.")] = None,
    lang: o.Lang = o.Language.en,
    as_json: o.Json = False,
) -> None:
    """Fit the simulated people to recorded play."""
    from ..studies.fitting import fit

    fitted = fit(folders, out)
    found = {name: {"value": x.mean, "interval": x.interval} for name, x in fitted.parameters.items()}
    counts = {"rounds": fitted.rounds, "moves": fitted.moves, "simulated": fitted.simulated}
    findings = [finding.worded(lang.value) for finding in fitted.findings()]
    show_result(
        as_json, counts | {"parameters": found, "findings": findings, "out": out}, fitted.parts(), lang.value
    )


@o.examples(
    "solver play",
    "solver play --lang pt --rules guide --shuffle --name Ana",
    "solver play --agent human --players 3 --deck shapes",
    "solver play --as-master",
)
def play_command(
    mode: Annotated[
        str | None,
        Option(
            "--mode",
            metavar="MODE",
            parser=o.term("mode"),
            help="casual, competitive, cooperative or solo. [default: cooperative; competitive with agents]",
        ),
    ] = None,
    players: o.Players = None,
    agent: o.Agents = None,
    as_master: Annotated[
        bool, Option("--as-master", help="Make the rule, and watch agents attack it.")
    ] = False,
    seat: Annotated[int, o.number(help="Your seat; 0 plays first.")] = 0,
    name: Annotated[str | None, Option(metavar="TEXT", help="Your name in the stored rounds.")] = None,
    rule: o.Rule = None,
    rules: o.Rules = None,
    rule_count: o.RuleCount = None,
    shuffle: Annotated[bool, Option("--shuffle", help="Play the rules in a random order.")] = False,
    rounds: Annotated[int | None, o.number(help="Rounds to play now. [default: ask after each]")] = None,
    settings: o.Settings = None,
    deck: o.Deck = None,
    seed: Annotated[int | None, o.number(help="[default: that of --out, or a new one]")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to store the rounds; the same game goes on there.")
    ] = None,
    lang: o.Lang = o.Language.en,
) -> None:
    """Play in the terminal, as an investigator or as the Master."""
    given = o.arguments(locals(), "out", "lang")
    from ..hosting.planning import NEW_FOLDER
    from .terminal import play

    play(**given, out=out or NEW_FOLDER, lang=lang.value)


@o.examples("solver serve", "solver serve --host 0.0.0.0 --lang pt --rules guide --out playtests")
def serve_command(
    port: Annotated[int, o.number(help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 lets phones on your network in.")
    ] = "127.0.0.1",
    public_url: Annotated[
        str | None, Option(metavar="ADDRESS", help="The https://name of a tunnel or proxy that leads here.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where to store the rounds. [default: results/runs/serve]"),
    ] = None,
    agent: Annotated[
        list[str] | None,
        Option(
            metavar="SPEC", help="An agent to offer; repeat it. [default: human, bayes, confirmer and random]"
        ),
    ] = None,
    rules: o.Rules = None,
    settings: o.Settings = None,
    deck: o.Deck = None,
    pause: Annotated[float, Option(metavar="SECONDS", help="How long an agent waits before its card.")] = 1.0,
    lang: Annotated[
        o.Language | None, Option("--lang", help="The language of the pages. [default: each browser's]")
    ] = None,
) -> None:
    """The table and the workbench, in a browser."""
    given = o.arguments(locals(), "lang")
    from ..web.server import serve

    serve(**given, lang=lang.value if lang else None)
