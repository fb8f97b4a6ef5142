"""The `llm` investigator: a language model behind an OpenAI-compatible endpoint.

Start with `agent.py`. It sends `prompt.py`'s text through `client.py`, within `limits.py`, and `replies.py`
reads the move.
"""

from .agent import LanguageModel

__all__ = ["LanguageModel"]
