"""Checking the agent's options, and the settings that go to the server with every request."""

import difflib
import json
import math
import re
from collections.abc import Iterable
from typing import Any

from solver_ai import InputError

# These would change what is asked, or the form of the answer.
_OURS = ("messages", "stream", "stream_options", "n")
_SECRET = re.compile(r"(api_?key|(^|_)key|(^|_)(access|api|auth|hf|bearer)_?token|^token|secret|password)$")
_HEADERS = re.compile(r"authorization|headers|credential")


def check_number(
    name: str, value: Any, least: float, most: float = math.inf, *, whole: bool = True, optional: bool = False
) -> None:
    """Refuse an option that is no number, or is out of range."""
    if value is None and optional:
        return
    if type(value) not in ((int,) if whole else (int, float)) or not least <= value <= most:
        if most == math.inf:
            raise InputError.of("agents.too_small", name=name, whole=whole, least=least)
        raise InputError.of("agents.out_of_range", name=name, whole=whole, least=least, most=most)


def check_further(settings: dict[str, Any], options: Iterable[str]) -> None:
    """Refuse a further setting that would store a key, is a slip for one of `options`, or can't be sent."""
    for name, value in settings.items():
        if _SECRET.search(name.lower()) or _HEADERS.search(name.lower()):
            raise InputError.of("agents.secret_setting", name=name)
        if name in _OURS:
            raise InputError.of("agents.fixed_setting", name=name)
        # A misspelt `max_calls` would otherwise be sent along, and the run would have no cap.
        if near := difflib.get_close_matches(name, list(options), n=1, cutoff=0.86):
            raise InputError.of("agents.misspelt_option", name=name, near=near[0])
        try:
            json.dumps(value, allow_nan=False, sort_keys=True)
        except (TypeError, ValueError):
            raise InputError.of("agents.setting_not_json", name=name) from None
