"""TOML files and their validation errors, in the user's terms."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from .errors import InputError
from .text import quoted, read_text, suggestion

Model = TypeVar("Model", bound=BaseModel)


def read_toml(path: Path, what: str) -> dict[str, Any]:
    """Parse a TOML file; an error names the file and the line."""
    try:
        return tomllib.loads(read_text(path, what))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"the {what} {path} is not valid TOML: {error}") from None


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
