"""The `llm` investigator: a language model behind an OpenAI-compatible endpoint.

Start with `agent.py`. It sends the text protocol's chats through `client.py`, within `limits.py`.
"""

from .agent import LanguageModel

__all__ = ["LanguageModel"]
