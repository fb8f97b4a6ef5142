"""Text as people type and save it."""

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


@lru_cache(maxsize=4096)
def fold(word: str) -> str:
    """Drop letter case and accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))


def check_language(lang: str) -> None:
    """Refuse a language that we don't speak."""
    if lang not in LANGUAGES:
        raise InputError.of("support.unknown_language", lang=lang)


def plain_line(text: str) -> str:
    """A name on one line, without control characters, and with its accents composed."""
    return " ".join(unicodedata.normalize("NFC", _CONTROLS.sub("", text)).split())


def nearest(word: str, known: Iterable[str]) -> str:
    """The known word that this may be a slip for; empty if there is none."""
    return "".join(difflib.get_close_matches(word[:100], list(known), n=1))


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of an error message that names the near miss, if there is one."""
    return did_you_mean(nearest(word, known))


def did_you_mean(near: str) -> str:
    """The same for a near miss that is already found; empty for none."""
    return Message("support.did_you_mean", near=near) if near else ""


def system_reason(error: OSError) -> str:
    """Why the system refused a file; in its own words where the catalogue has none."""
    name = f"os_{errno.errorcode.get(error.errno or 0)}"
    return Message(f"support.{name}") if name in templates("support") else error.strerror or str(error)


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
        text = "\0"
    if "\0" in text:
        if data.startswith((b"PK", b"\xd0\xcf")):
            raise InputError.of("support.workbook", what=what, path=path)
        raise InputError.of("support.binary", what=what, path=path)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
    return _CODE_FENCE.sub("", text) if "```" in text else text


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run text that starts like a formula; `load_rules` takes the quote off again."""
    return re.sub(r"^(?=[=+\-@])", "'", plain_line(text))
