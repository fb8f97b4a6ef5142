"""A run's summary as a spreadsheet, in a language's headings and conventions."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ..support.messages import Lang, say, templates
from ..support.outputs import suffix_of, write_output
from ..support.sheets.writing import DELIMITERS, sheet_bytes
from ..support.text import spreadsheet_text

if TYPE_CHECKING:
    import pandas as pd


def summary_csv(frame: "pd.DataFrame", lang: Lang) -> str:
    """No text in it reads as a formula. In English, it has the frame's own names and values."""
    safe = _worded(frame, lang).map(
        lambda value: spreadsheet_text(value) if isinstance(value, str) else value
    )
    return safe.to_csv(
        index=False, lineterminator="\n", sep=DELIMITERS[lang], decimal="," if lang == "pt" else "."
    )


def write_summary(path: Path, frame: "pd.DataFrame", lang: Lang) -> None:
    """Write the summary's frame; the suffix picks the format."""
    if suffix_of(path) == ".csv":
        data = summary_csv(frame, lang).encode("utf-8-sig")  # the mark is for Excel
    else:
        table = _worded(frame, lang).to_dict("split")
        data = sheet_bytes("xlsx", [table["columns"], *table["data"]], lang)
    write_output({path: data}, "summary")


def _worded(frame: "pd.DataFrame", lang: Lang) -> "pd.DataFrame":
    if lang != "en" and "mode" in frame:
        frame = frame.assign(mode=[say(f"terms.mode_{mode}", lang) for mode in frame["mode"]])
    return frame.rename(columns=lambda name: _heading(name, lang))


def _heading(name: str, lang: Lang) -> str:
    """A swept setting keeps the name by which it is set."""
    if name in templates("summary_sheet"):
        return say(f"summary_sheet.{name}", lang)
    if found := re.fullmatch("(.+)_(low|high|change)", name):
        return say(f"summary_sheet.{found[2]}", lang, figure=_heading(found[1], lang))
    if found := re.fullmatch(r"(seat|bracket)_(\d+)(_wins|_points|)", name):
        return say(f"summary_sheet.{found[1]}{found[3]}", lang, number=found[2])
    return name
