"""Telling the reports, guides and plots that we wrote from other files, which are never overwritten.

Each is known by how it starts, so those of earlier releases are known too.
"""

import os
import re
import struct
from collections.abc import Callable

from .errors import InputError
from .text import system_reason

Recogniser = Callable[[bytes], object]
ENOUGH = 16 << 20  # bytes; a PDF says at its end who made it
PLOT_DPI = 130

_PAGE = rb'\s*<!doctype html>\s*<html lang="[\w-]+">\s*<head>(\s*<meta [^>]*>)*\s*<title>'
_ICON = rb'[^<]*</title>\s*<link rel="icon" href="data:,">'
is_report: Recogniser = re.compile(_PAGE + rb"[^<]*Solver(?!:)" + _ICON).match
is_guide: Recogniser = re.compile(
    _PAGE + rb"Solver: Gui" + _ICON + rb"|# Solver: gui[^\n]*\s+[^\n]*: \d+ \xc2\xb7 "
    rb"|(\xef\xbb\xbf)?number,name,rule,description,tier,difficulty,difficulty_low,"
).match


def is_plot(data: bytes) -> bool:
    """Whether it is a picture without the date or the maker that other programs, and matplotlib, put in."""
    if data.startswith(b"\x89PNG"):
        per_metre = round(PLOT_DPI / 0.0254)
        head = data.partition(b"IDAT")[0]
        return struct.pack(">4sII", b"pHYs", per_metre, per_metre) in head and b"tEXt" not in head
    if data.startswith(b"%PDF"):
        return b"(Matplotlib v" in data and b"/CreationDate" not in data
    return b"<dc:title>Matplotlib v" in data[:2000] and b"<dc:date>" not in data[:2000]


def check_replaceable(path: str | os.PathLike[str], is_ours: Recogniser) -> None:
    """Refuse a file that is there already, unless it is empty or one of ours."""
    if not os.path.isfile(path):
        return
    try:
        with open(path, "rb") as file:
            data = file.read(ENOUGH)
    except OSError as error:
        raise InputError.of("outputs.unreadable", path=path, reason=system_reason(error)) from None
    if data and not is_ours(data):
        raise InputError.of("outputs.not_ours", path=path)
