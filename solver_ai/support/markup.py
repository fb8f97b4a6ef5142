"""Small pieces of HTML, for Jupyter and the report. Whatever is not `Html` already is escaped."""

import html
from collections.abc import Iterable, Sequence

from .text import plain_line

_CELL = "text-align:left;vertical-align:top"


class Html(str):
    """Text that is safe to put in a page as it is."""

    def __html__(self) -> str:
        return self


def tag(name: str, *parts: object, style: str = "") -> Html:
    """An element around `parts`, of which None is left out. `name` and `style` must be our own."""
    inner = "".join(
        part if isinstance(part, Html) else html.escape(plain_line(str(part)))
        for part in parts
        if part is not None
    )
    styled = f' style="{style}"' if style else ""
    return Html(f"<{name}{styled}>{inner}</{name}>")


def code(text: object) -> Html:
    """A rule's text."""
    return tag("code", text, style="white-space:normal")


def note(text: str) -> Html:
    """Small print."""
    return tag("p", text, style="font-size:0.85em;opacity:0.75")


def table(rows: Iterable[Sequence[object]], header: Sequence[object] = ()) -> Html:
    """A table. Without a header, each row's first cell is its heading."""
    head = tag("thead", tag("tr", *(tag("th", name, style=_CELL) for name in header))) if header else None
    body = (
        tag("tr", *(tag("td" if header or i else "th", cell, style=_CELL) for i, cell in enumerate(row)))
        for row in rows
    )
    return tag("table", head, tag("tbody", *body), style="margin-left:0;table-layout:auto")


def shown(*parts: object) -> Html:
    """All that one object shows. The classes keep Jupyter from typesetting text between dollar signs."""
    return Html(f'<div class="tex2jax_ignore mathjax_ignore">{tag("div", *parts)}</div>')
