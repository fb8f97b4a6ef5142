"""`--help` in the language of `--lang`, which `main` gives as the context's `obj`.

The English stands beside each option. The catalogue's topic `help` repeats it with its Portuguese.
"""

import re
from typing import Any

from typer.core import TyperCommand, TyperGroup

from ..support.messages import Lang, templates

_DEFAULT = re.compile(r"\[default: ([^\]]*)\]")
_NAMES = re.compile(r"(?<=\.) \([\w, -]+\)$")  # a closing list of names, the same in every language
_FRAME = re.compile(r"^\s*(Usage|Arguments|Options|Commands|Examples):", re.MULTILINE)


def translations(lang: Lang) -> dict[str, str]:
    """Each English text of the help pages, in `lang`."""
    return {texts["en"]: texts[lang] for texts in templates("help").values()}


def texts_of(help: str | None) -> list[str]:
    """A help text's pieces to translate: its sentences, and its default unless that is a plain value."""
    defaults = [default for default in _DEFAULT.findall(help or "") if " " in default]
    return [text for text in (_NAMES.sub("", _DEFAULT.sub("", help or "").strip()), *defaults) if text]


def _page(command: Any, context: Any, render: Any) -> str:
    known = translations(context.obj or "en")
    helped = [command, *command.get_params(context), *getattr(command, "commands", {}).values()]
    for one in helped:  # typer makes these objects anew for each call
        for text in texts_of(getattr(one, "help", None)):
            one.help = one.help.replace(text, known.get(text, text))
    page = _FRAME.sub(lambda title: title[0].replace(title[1], known[title[1]]), render(context))
    return re.sub(r"(?<=\[)(default(?=:)|required(?=\]))", lambda word: known[word[0]], page)


class Command(TyperCommand):
    """A subcommand."""

    def get_help(self, ctx: Any) -> str:
        return _page(self, ctx, super().get_help)


class Group(TyperGroup):
    """`solver` itself."""

    def get_help(self, ctx: Any) -> str:
        return _page(self, ctx, super().get_help)
