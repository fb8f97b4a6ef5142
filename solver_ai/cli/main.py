"""The `solver` command: its subcommands, exit codes and error messages.

Command modules import the library inside their functions, so that `--help` stays quick.
"""

import atexit
import gc
import os
import re
import sys
import warnings
from functools import cache
from itertools import pairwise
from typing import Any

import typer

from .. import __version__
from ..support.errors import InputError, SolverError
from ..support.messages import LANGUAGES, Lang, Message, say, saying_back
from ..support.text import did_you_mean, suggestion, system_reason
from . import people_commands, rule_commands, run_commands
from .help_pages import Command, Group, placeholder, placeholder_in
from .options import Lang as LangOption
from .options import Language
from .output import complain, make_streams_forgiving

COMMANDS = {
    name.removesuffix("_command"): function
    for group in (run_commands, rule_commands, people_commands)
    for name, function in vars(group).items()
    if name.endswith("_command")
}
# Typer exports a subclass of its usage errors, but not their base.
UsageError: Any = next(kind for kind in typer.BadParameter.__mro__ if kind.__name__ == "UsageError")
# Typer reports these mistakes only as English text, so that is how they are told apart.
_TYPERS_WORDS = {
    "commands.unknown_command": r"No such command '(.*?)'",
    "commands.needs_value": r"Option '(.*?)' requires",
    "commands.takes_no_value": r"Option '(.*?)' does not take",
    "commands.extra_arguments": r"(?s)Got unexpected extra argument\S* \((.*)\)",
}

app = typer.Typer(
    cls=Group,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, function in COMMANDS.items():
    app.command(name, cls=Command, epilog=function.epilog)(function)


@app.callback(invoke_without_command=True)
def solver(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", help="Show the version."),
    lang: LangOption = Language.en,
) -> None:
    """Simulate, solve and rate the secret rules of Solver, a card game of inductive reasoning."""
    if version or context.invoked_subcommand is None:
        print(f"solver {__version__}" if version else context.get_help())
        raise typer.Exit
    source = context.get_parameter_source("lang")
    if source and source.name != "DEFAULT":  # `serve` has a default of its own
        context.default_map = {context.invoked_subcommand: {"lang": lang.value}}


def main(arguments: list[str] | None = None) -> int:
    """Run a command: 0 on success, 2 for bad input, 1 when a run fails, 130 when interrupted."""
    lang = _language(sys.argv[1:] if arguments is None else arguments)
    make_streams_forgiving(lang)
    atexit.register(gc.freeze)  # the collections at exit would take a second
    say_once = cache(lambda message: complain(message.worded(lang)))
    with warnings.catch_warnings(), saying_back(say_once):
        warnings.showwarning = lambda warning, *_: complain(_warning(warning).worded(lang))
        try:
            code = app(arguments, prog_name="solver", obj=lang, standalone_mode=False) or 0
            sys.stdout.flush()
        except UsageError as error:
            complain(say("commands.error", lang, text=_misuse(error, lang)))
            return 2
        except SolverError as error:
            complain(say("commands.error", lang, text=error.in_language(lang)))
            return 2 if isinstance(error, InputError) else 1
        except (KeyboardInterrupt, typer.Abort):
            code = 130
        except (BrokenPipeError, SystemExit) as error:  # typer and rich turn the one into the other
            if not isinstance(error.__context__ if isinstance(error, SystemExit) else error, BrokenPipeError):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0  # the reader has what it wanted, as with `| head`
        except (OSError, MemoryError) as error:
            cause = Message("commands.no_memory") if isinstance(error, MemoryError) else _refusal(error)
            complain(say("commands.error", lang, text=cause))
            return 1
    if code == 130:
        complain(say("commands.interrupted", lang))
    return code


def _language(arguments: list[str]) -> Lang:
    """`--lang`, read ahead of the other options so that their errors are in it too."""
    named = [
        word.removeprefix("--lang=")
        for before, word in pairwise(["", *arguments])
        if before == "--lang" or word.startswith("--lang=")
    ]
    return next((lang for lang in LANGUAGES if [lang] == named[-1:]), "en")


def _refusal(error: OSError) -> str:
    """The reason for an operating system's error, with the file if it names one."""
    reason = system_reason(error)
    return Message("support.about", what=error.filename, reason=reason) if error.filename else reason


def _warning(warning: Warning | str) -> Message:
    """A warning as it is printed, from its `Message` if it has one."""
    first = next(iter(getattr(warning, "args", ())), None)
    return Message("commands.warning", text=first if isinstance(first, Message) else str(warning))


def _misuse(error: Any, lang: Lang) -> str:
    """The usual mistakes on a command line in our own words, and the rest in typer's."""
    if hasattr(error, "possibilities") and hasattr(error, "option_name"):
        hint = did_you_mean(next(iter(error.possibilities or ()), ""))
        return Message("commands.unknown_option", option=error.option_name, hint=hint)
    if isinstance(error, typer.BadParameter) and error.param:
        name = error.param.opts[0]
        if not name.startswith("-"):
            name = placeholder_in(placeholder(error.param), lang).removesuffix("...")
        if not error.message:
            return Message("commands.missing", name=name)
        return Message("commands.bad_value", name=name, cause=error.message)
    text, commands = error.format_message(), list(COMMANDS)
    for code, pattern in _TYPERS_WORDS.items():
        if found := re.match(pattern, text):
            return Message(code, name=found[1], hint=suggestion(found[1], commands))
    return text
