"""Reading TOML files, and wording pydantic's validation errors for the user."""

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from .errors import InputError
from .messages import Message, templates
from .text import read_text, suggestion

Model = TypeVar("Model", bound=BaseModel)
MAX_MEGABYTES = 4
# What word processors and web pages do to a file: curly quotes and odd spaces, outside strings and comments.
# Bare words are matched too.
_TYPOGRAPHY = re.compile(
    r"""(?P<kept>\#.*|"{3}(?s:.*?)"{3}|'{3}(?s:.*?)'{3}|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
    r"""|(?P<space>[\xa0\u2000-\u200b\u202f\u3000])|[“”][^“”"\n]*+[“”"]|[‘’][^‘’\n]*+[‘’]"""
    r"|(?P<word>\w[\w\u0300-\u036f-]*+)"
)


def read_toml(path: Path, what: str) -> dict[str, Any]:
    """Parse a TOML file; an error names the file and shows the line."""
    text = _TYPOGRAPHY.sub(_straightened, read_text(path, what, MAX_MEGABYTES))
    try:
        return tomllib.loads(text)
    except RecursionError:
        reason = Message("support.toml_too_deep")
    except tomllib.TOMLDecodeError as error:
        reason = _syntax_reason(str(error), text)
    except ValueError:
        reason = Message("support.toml_long_number")
    raise InputError.of("support.not_toml", what=what, path=path, reason=reason)


def _syntax_reason(reason: str, text: str) -> Message:
    if not (place := re.search(r"at line (\d+), column (\d+)", reason)):
        return Message("support.toml_at_end", reason=reason)
    line, column = map(int, place.groups())
    shown = text.split("\n")[line - 1].strip()
    hint = Message("support.toml_slashes") if "\\" in shown else ""
    return Message("support.toml_at_line", reason=reason, line=line, column=column, text=shown, hint=hint)


def _straightened(match: re.Match[str]) -> str:
    if match["kept"] or match[0].isascii():
        return match[0]
    if match["word"]:  # TOML wants quotes around a key with accents
        return json.dumps(match[0], ensure_ascii=False)
    return " " if match["space"] else json.dumps(match[0][1:-1], ensure_ascii=False)


def validated(model: type[Model], data: Any, what: str) -> Model:
    """Build `model`, or refuse with the first bad key; a mistyped key gets a suggestion."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = error.errors()
        problem = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
    key = ".".join(str(part) for part in problem["loc"] if "[" not in str(part))
    if problem["type"] == "extra_forbidden":
        near = suggestion(str(problem["loc"][-1]), model.model_fields)
        raise InputError.of("support.unknown_key", what=what, key=key, hint=near)
    if problem["type"] == "missing":
        raise InputError.of("support.missing_key", what=what, key=key)
    if not key:
        raise InputError.of("support.about", what=what, reason=_reason(problem))
    value = str(problem["input"])
    raise InputError.of("support.bad_value", what=what, key=key, value=value, reason=_reason(problem))


def _reason(problem: Mapping[str, Any]) -> str | Exception:
    """A validator's own error, or the catalogue's wording of pydantic's."""
    facts = dict(problem.get("ctx", {}))
    if problem["type"] == "value_error":
        return facts["error"]
    if problem["type"] == "literal_error":  # pydantic has joined the choices in English
        facts["expected"] = re.split(", | or ", facts["expected"])
    if problem["type"] in templates("validation"):
        return Message(f"validation.{problem['type']}", **facts)
    return Message("validation.other", reason=problem["msg"][0].lower() + problem["msg"][1:])
