"""`--help` in the language of `--lang`, which `main` gives as the context's `obj`.

The English stands beside each option. The catalogue's topic `help` repeats it with its Portuguese.
"""

import re
from typing import Any

from typer.core import TyperCommand, TyperGroup

from ..support.messages import Lang, templates
from .options import refuse_repeats

_DEFAULT = re.compile(r"\[default: ([^\]]*)\]")
_NAMES = re.compile(r"(?<=\.) \([\w, -]+\)$")  # a closing list of names, the same in every language
_TYPE = re.compile(r"<(path|int|str|list\[\w+\])>")  # typer puts the Python type after an argument
_FRAME = re.compile(r"^\s*(Usage|Arguments|Options|Commands|Examples):", re.MULTILINE)


def translations(lang: Lang) -> dict[str, str]:
    """Each English text of the help pages, in `lang`."""
    return {texts["en"]: texts[lang] for texts in templates("help").values()}


def texts_of(help: str | None) -> list[str]:
    """A help text's pieces to translate: its sentences, and its default unless that is a plain value."""
    defaults = [default for default in _DEFAULT.findall(help or "") if " " in default]
    return [text for text in (_NAMES.sub("", _DEFAULT.sub("", help or "").strip()), *defaults) if text]


def placeholder(parameter: Any) -> str:
    """The English word that stands for a parameter's value, such as `FILE`. An option may have none."""
    return parameter.metavar or (parameter.name.upper() if parameter.param_type_name == "argument" else "")


def placeholder_in(text: str, lang: Lang) -> str:
    """The text with its placeholders translated into `lang`."""
    known = {texts["en"]: texts[lang] for texts in templates("placeholders").values()}
    return re.sub("[A-Z]+", lambda word: known.get(word[0], word[0]), text)


class _Translated:
    """What `solver` and its subcommands add to typer's: translated help, and no option given twice."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        refuse_repeats(ctx, args)
        return super().parse_args(ctx, args)  # type: ignore[misc]

    def get_help(self, ctx: Any) -> str:
        lang: Lang = ctx.obj or "en"
        command, known = ctx.command, translations(lang)
        subcommands = getattr(command, "commands", {}).values()
        for one in [command, *command.get_params(ctx), *subcommands]:  # typer makes them anew for each call
            for text in texts_of(getattr(one, "help", None)):
                one.help = one.help.replace(text, known.get(text, text))
        for one in subcommands:
            one.short_help = one.help  # or it would be cut to fit its line
        for one in command.params:
            one.metavar = placeholder_in(placeholder(one), lang).removesuffix("...") or None
        usage, _, rest = super().get_help(ctx).partition("\n")  # type: ignore[misc]
        page = f"{placeholder_in(usage, lang)}\n{_TYPE.sub(lambda name: ' ' * len(name[0]), rest)}"
        page = _FRAME.sub(lambda title: title[0].replace(title[1], known[title[1]]), page)
        return re.sub(r"(?<=\[)(default(?=:)|required(?=\]))", lambda word: known[word[0]], page)


class Command(_Translated, TyperCommand):
    """A subcommand of `solver`."""


class Group(_Translated, TyperGroup):
    """The `solver` command itself."""
