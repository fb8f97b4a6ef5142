"""A run's summary as CSV, in a language's headings and conventions."""

import re
from typing import TYPE_CHECKING

from ..support.messages import LANGUAGES, Lang, say, templates
from ..support.sheets.writing import DELIMITERS
from ..support.text import spreadsheet_text

if TYPE_CHECKING:
    import pandas as pd


def summary_csv(frame: "pd.DataFrame", lang: Lang) -> str:
    """No text in it reads as a formula. In English, it has the frame's own names and values."""
    if lang != "en" and "mode" in frame:
        frame = frame.assign(mode=[say(f"terms.mode_{mode}", lang) for mode in frame["mode"]])
    safe = frame.map(lambda value: spreadsheet_text(value) if isinstance(value, str) else value)
    safe = safe.rename(columns=lambda name: _heading(name, lang))
    return safe.to_csv(
        index=False, lineterminator="\n", sep=DELIMITERS[lang], decimal="," if lang == "pt" else "."
    )


def is_summary_header(line: str) -> bool:
    """Whether a file that starts with this line is a summary, in any language."""
    return any(
        line.startswith(_heading("cell", lang) + DELIMITERS[lang])
        and _heading("solve_rate_low", lang) in line
        for lang in LANGUAGES
    )


def _heading(name: str, lang: Lang) -> str:
    """A swept setting keeps the name by which it is set."""
    if name in templates("summary_sheet"):
        return say(f"summary_sheet.{name}", lang)
    if found := re.fullmatch("(.+)_(low|high|change)", name):
        return say(f"summary_sheet.{found[2]}", lang, figure=_heading(found[1], lang))
    if found := re.fullmatch(r"(seat|bracket)_(\d+)(_wins|_points|)", name):
        return say(f"summary_sheet.{found[1]}{found[3]}", lang, number=found[2])
    return name
