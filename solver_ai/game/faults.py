"""Telling users what went wrong in their own code."""

import traceback

from ..support.messages import Message


def raised(error: BaseException) -> Message:
    """What a plug-in raised, and where."""
    file, line = place_of(error)
    return Message("game.raised", kind=type(error).__name__, said=str(error)[:300], file=file, line=line)


def place_of(error: BaseException) -> tuple[str, int | None]:
    """The file's name and the line at which an error was raised."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return frame.filename.replace("\\", "/").rpartition("/")[2], frame.lineno
