"""The two ways in which work stops: bad input (exit 2) and a failed run (exit 1)."""


class SolverError(Exception):
    """Base of the errors whose message is written for the user."""


class InputError(SolverError, ValueError):
    """A rule, card, file or option can't be used. Nothing has been written."""


class ParseError(InputError):
    """An error at one place in a rule or a layout."""

    def __init__(self, reason: str, text: str, offset: int) -> None:
        super().__init__(reason, text, offset)
        self.reason, self.text, self.offset = reason, text, offset

    def __str__(self) -> str:
        start = max(0, self.offset - 45)
        excerpt = "".join(c if c.isprintable() else " " for c in self.text[start : start + 76])
        caret = " " * (self.offset - start) + "^"
        return f"{self.one_line}\n  {excerpt}\n  {caret}"

    @property
    def one_line(self) -> str:
        """The message without the excerpt that points at the place."""
        return f"column {self.offset + 1}: {self.reason}"


class RunError(SolverError, RuntimeError):
    """A run stopped. Its finished shards stay."""


class AgentError(RunError):
    """An agent raised or made an illegal move."""
