"""The options that several commands share, and the parsers of their values."""

import re
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from ..masters.suite_names import suite_names
from ..support.errors import InputError
from ..support.messages import Message

# A comma parts a sweep's values, unless it is inside brackets or an agent's option follows.
_COMMA = re.compile(r",(?![^\[({]*[\])}]|\s*\w+\s*=(?!=))")
_ARGUMENTS = {"agent": "agents", "settings": "house_rules"}  # where an option has another name


class Language(StrEnum):
    """The values of `--lang`."""

    en = "en"
    pt = "pt"


def whole(text: str | int) -> int:
    """Parse a whole number. Typer's own parser would read a Brazilian's `10.000` as 10."""
    try:
        return int(text)
    except ValueError:
        raise BadParameter(Message("commands.not_whole", text=text)) from None


def decimal(text: str | float) -> float:
    """Parse a number with a decimal point or comma."""
    try:
        return float(str(text).replace(",", "."))
    except ValueError:
        raise BadParameter(Message("commands.not_a_number", text=text)) from None


def term(kind: str) -> Callable[[str], str]:
    """A parser of a mode or a tier as it is printed in any language: `cooperativo` is `cooperative`."""

    def stored(text: str) -> str:
        from ..runs.experiment import stored_term

        return stored_term(kind, text)

    return stored


def refuse_repeats(context: Any, arguments: list[str]) -> None:
    """Refuse an option of one value that is given twice; typer would keep the last."""
    seen = context.meta.setdefault("solver.options", set())  # `--lang` may also come before the subcommand
    *_, given = context.command.make_parser(context).parse_args(list(arguments))
    for option in given:
        if option.param_type_name == "option" and not (option.multiple or option.is_flag):
            if option.name in seen:
                raise InputError.of("runs.given_twice", name=option.opts[0])
            seen.add(option.name)


def examples(*lines: str) -> Callable[[Any], Any]:
    """Decorate a command with the examples that end its help page."""

    def decorated(command: Any) -> Any:
        command.epilog = "\b\nExamples:" + "".join(f"\n  {line}" for line in lines)
        return command

    return decorated


def number(*names: str, help: str) -> Any:
    """An option that takes a whole number."""
    return Option(*names, metavar="N", parser=whole, help=help)


Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Lang = Annotated[Language, Option("--lang", help="The language of all that is printed, and of card letters.")]
Profile = Annotated[Path | None, Option(metavar="FILE", help="Players fitted by solver fit.")]
Deck = Annotated[str | None, Option(metavar="FILE", help="A deck file, or standard, shapes or iberian.")]
Rounds = Annotated[int | None, number(help="Rounds to play, per cell. [default: 10000]")]
Mode = Annotated[
    str | None,
    Option(
        "--mode",
        metavar="MODE",
        parser=term("mode"),
        help="competitive (the default), casual, cooperative or solo.",
    ),
]
Players = Annotated[int | None, number(help="Master included. [default: 4; 2 in cooperative and solo]")]
Agents = Annotated[
    list[str] | None,
    Option(
        "--agent",
        metavar="SPEC",
        help="NAME, FILE.py:Class or module:Class, then ,option=value. Repeat it for more. [default: bayes]",
    ),
]
Master = Annotated[
    str | None, Option(metavar="SPEC", help="plain (the default), strategic, FILE.py:Class or module:Class.")
]
Rule = Annotated[str | None, Option(metavar="TEXT", help="Play this one rule.")]
Rules = Annotated[
    str | None, Option(metavar="R", help=f"A rules file, or a suite. ({', '.join(suite_names())})")
]
RuleCount = Annotated[int | None, number(help="How many rules the Master generates. [default: 200]")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A house rule, as card_limit=20. Repeat it for more."),
]
Seed = Annotated[int | None, number(help="[default: 0]")]
Workers = Annotated[int | None, number(help="Processes; 1 plays in this one. [default: all cores]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Dask cluster.")]
Log = Annotated[
    str | None, Option(metavar="turns|rounds", help="rounds skips the per-turn table. [default: turns]")
]
BatchSize = Annotated[int | None, number(help="Rounds per shard; the tables don't change.")]
OutFolder = Annotated[
    Path | None, Option(metavar="DIR", help="Where to store the run; the same run resumes there.")
]


def arguments(options: dict[str, Any], *own: str) -> dict[str, Any]:
    """A command's options, from its `locals()`, as the arguments of the function that does its work.

    The command's `own` options are left out. So is any that wasn't given, which the function has a default
    for.
    """
    given = {_ARGUMENTS.get(name, name): value for name, value in options.items() if name not in own}
    given["house_rules"] = house_rules(given["house_rules"])
    return {name: value for name, value in given.items() if value is not None and name != "as_json"}


def house_rules(settings: list[str] | None) -> dict[str, Any]:
    """`--set` options as a mapping. Keys and values may be in either language."""
    from ..runs.experiment import stored_term, stored_value
    from ..runs.plugins import each_once, parse_setting

    pairs = each_once((stored_term("key", key), value) for key, value in map(parse_setting, settings or ()))
    return {key: stored_value(key, value) for key, value in pairs.items()}


def sweep(settings: list[str] | None) -> dict[str, list[Any]]:
    """`--sweep` options as a mapping from each key to its values."""
    from ..runs.plugins import each_once, parse_setting

    typed = each_once((parse_setting(one)[0], one.partition("=")[2]) for one in settings or ())
    return {key: [parse_setting(f"={one}")[1] for one in _COMMA.split(text)] for key, text in typed.items()}
