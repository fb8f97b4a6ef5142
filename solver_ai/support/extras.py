"""Importing the libraries that only some features need."""

import importlib
from types import ModuleType

from .errors import InputError


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which of our extras installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError.of("support.missing_library", module=module, reason=error, extra=extra) from error
