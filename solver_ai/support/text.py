"""Reading users' text files, cleaning up their text, and suggesting corrections for typos."""

import difflib
import errno
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from .errors import InputError
from .messages import LANGUAGES, Message, templates

MAX_MEGABYTES = 64
_CODE_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def read_bytes(path: Path, what: str, megabytes: int = MAX_MEGABYTES) -> bytes:
    """Read a user's file, unless it is too large. `what` is the kind of file, for errors."""
    try:
        with path.open("rb") as file:
            data = file.read((megabytes << 20) + 1)
    except OSError as error:
        raise InputError.of("support.unreadable", what=what, path=path, reason=system_reason(error)) from None
    if len(data) > megabytes << 20:
        raise InputError.of("support.too_large", what=what, path=path, limit=megabytes)
    return data


def read_text(path: Path, what: str, megabytes: int = MAX_MEGABYTES) -> str:
    """Read a file saved as UTF-8, UTF-16 or Windows-1252, with any line ends, and blank its code fences."""
    import chardet  # slow to load, and most commands read no file

    data = read_bytes(path, what, megabytes)
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeError:
        text = None
    if text is None or "\0" in text:
        raise InputError.of("support.binary", what=what, path=path)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
    return _CODE_FENCE.sub("", text)


def system_reason(error: OSError) -> str:
    """An `OSError`'s reason, translatable if the catalogue has it."""
    name = f"os_{errno.errorcode.get(error.errno or 0)}"
    return Message(f"support.{name}") if name in templates("support") else error.strerror or str(error)


@lru_cache(maxsize=4096)
def fold(word: str) -> str:
    """Drop letter case and accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))


def plain_line(text: str) -> str:
    """The text on one line, without control characters, and with its accents composed (NFC)."""
    return " ".join(unicodedata.normalize("NFC", _CONTROLS.sub("", text)).split())


def spreadsheet_text(text: str) -> str:
    """Put `'` before text that a spreadsheet would run as a formula. `read_table` takes it off again."""
    return re.sub(r"^(?=[=+\-@])", "'", plain_line(text))


def check_language(lang: str) -> None:
    """Refuse a language other than `en` and `pt`."""
    if lang not in LANGUAGES:
        raise InputError.of("support.unknown_language", lang=lang)


def nearest(word: str, known: Iterable[str]) -> str:
    """The known word that `word` may be a typo for; empty if there is none."""
    return "".join(difflib.get_close_matches(word[:100], list(known), n=1))


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of an error message, "; did you mean …?", if a known word is close to `word`."""
    return did_you_mean(nearest(word, known))


def did_you_mean(near: str) -> str:
    """The end of an error message that suggests `near`; empty if `near` is."""
    return Message("support.did_you_mean", near=near) if near else ""
