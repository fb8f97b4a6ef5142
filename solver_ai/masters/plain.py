"""The plain Master."""

from ..game.master import Master


class Plain(Master):
    """Plays the run's rules in turn."""
