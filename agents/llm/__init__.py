"""The `llm` investigator. Start with `agent.py`."""

from .agent import LanguageModel

__all__ = ["LanguageModel"]
