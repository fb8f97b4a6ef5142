"""`solver export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..support.messages import Message
from . import options as o
from .output import show_result



@o.examples('solver export my-run --out chats.jsonl')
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
