"""TOML files and their validation errors, in the user's terms."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from .errors import InputError
from .messages import quoted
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
        reason = "it is nested too deeply"
    except tomllib.TOMLDecodeError as error:
        reason = str(error)
        if place := re.search(r"at line (\d+)", reason):
            line = text.split("\n")[int(place[1]) - 1].strip()
            reason += f" in {quoted(line)}" + ("; write paths with /" if "\\" in line else "")
    except ValueError:
        reason = "a number has too many digits"
    raise InputError(f"the {what} {path} is not valid TOML: {reason}")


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
        raise InputError(f"{what}: unknown key {quoted(key)}{near}")
    if problem["type"] == "missing":
        raise InputError(f"{what}: {key} is missing")
    reason = problem["msg"].removeprefix("Value error, ")
    if not key:
        raise InputError(f"{what}: {reason}")
    raise InputError(f"{what}: {key} is {quoted(problem['input'])}; {reason[0].lower()}{reason[1:]}")
