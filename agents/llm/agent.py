"""A language model behind an OpenAI-compatible chat endpoint, guessing in the rule language."""

import math
import os
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver_ai import (
    Actions,
    BatchInvestigator,
    BatchView,
    Card,
    Draw,
    Guess,
    InputError,
    Swap,
    View,
    cache_folder,
    require,
)

from . import prompt, replies
from .cache import ReplyCache
from .client import Client, Question
from .limits import Limits


class LanguageModel(BatchInvestigator):
    """Asks a model for each move, in the manner of Hugging Face's Eleusis LLM benchmark.

    The engine judges its guesses, so no second model does. Every call is a row of the table `calls`.
    """

    batch_size = 16
    costly = True
    unrecorded = ("max_calls", "concurrency", "timeout", "retries", "cache", "key_env", "launch")

    def __init__(
        self,
        base_url: str = "",
        model: str = "",
        temperature: float | None = None,
        max_tokens: int | None = None,
        max_completion_tokens: int | None = None,
        reasoning_effort: str | None = None,
        max_calls: int | None = None,
        concurrency: int = 4,
        timeout: float = 120,
        retries: int = 5,
        cache: str | os.PathLike[str] | None = None,
        key_env: str | None = None,
        launch: str | None = None,
    ) -> None:
        require("openai", "llm")
        if not base_url or not str(model).strip():
            raise InputError.of("agents.no_endpoint")
        _check("temperature", temperature, 0, 2, whole=False, optional=True)
        _check("max_tokens", max_tokens, 1, optional=True)
        _check("max_completion_tokens", max_completion_tokens, 1, optional=True)
        _check("max_calls", max_calls, 0, optional=True)
        _check("concurrency", concurrency, 1, 256)
        _check("timeout", timeout, 0.01, 86_400, whole=False)
        _check("retries", retries, 0, 100)
        given = {
            "model": str(model),
            "temperature": temperature,
            "max_tokens": max_tokens,
            "max_completion_tokens": max_completion_tokens,
            "reasoning_effort": reasoning_effort,
        }
        # Servers refuse the settings that they don't know, so only those that the user gave are sent.
        settings = {name: value for name, value in given.items() if value is not None}
        folder = cache_folder() / "llm" if cache is None else Path(str(cache)).expanduser()
        limits = Limits(folder / "launches" / (launch or uuid.uuid4().hex), max_calls, concurrency)
        self.client = Client(str(base_url), settings, key_env, timeout, retries, ReplyCache(folder), limits)

    @classmethod
    def prepare(cls, options: dict[str, Any]) -> dict[str, Any]:
        """Name this launch of the run, so that all its seats, shards and workers count calls together."""
        return options | {"launch": uuid.uuid4().hex}

    def play(self, view: BatchView) -> NDArray[np.integer]:
        cards = self._moves(view, "play", replies.read_play, _any_card)
        return np.array([card.index for card in cards])

    def act(self, view: BatchView) -> Actions:
        actions = self._moves(view, "act", replies.read_action, lambda one: Draw())
        guesses = {i: action.rule for i, action in enumerate(actions) if isinstance(action, Guess)}
        return Actions(guesses, np.array([isinstance(action, Swap) for action in actions]))

    def _moves(
        self, batch: BatchView, move: str, read: Callable[[str, View], Any], forfeit: Callable[[View], Any]
    ) -> list[Any]:
        """[i] the model's moves: one wave of calls, then a second for the replies that were no move."""
        views = [batch[i] for i in range(len(batch))]
        # Two rounds that look alike are still two samples, each with its own place in the cache.
        samples = batch.random_keys().tolist()
        chats = {i: prompt.messages(view, move) for i, view in enumerate(views)}
        moves = {}
        for attempt in (1, 2):
            answers = self.client.ask([Question(chat, samples[i]) for i, chat in chats.items()])
            again = {}
            for (i, chat), reply in zip(chats.items(), answers, strict=True):
                error = None
                try:
                    moves[i] = read(replies.finished_text(reply), views[i])
                except InputError as problem:
                    error = getattr(problem, "one_line", str(problem))
                    again[i] = [*chat, *prompt.correction(reply.text, error, views[i], move)]
                views[i].record(
                    "calls",
                    move=move,
                    attempt=attempt,
                    system=chat[0]["content"],
                    prompt=chat[-1]["content"],
                    reply=reply.text,
                    finish_reason=reply.finish_reason,
                    prompt_tokens=reply.prompt_tokens,
                    completion_tokens=reply.completion_tokens,
                    error=error,
                    forfeit=attempt == 2 and error is not None,
                )
            chats = again
        return [moves[i] if i in moves else forfeit(view) for i, view in enumerate(views)]


def _any_card(view: View) -> Card:
    return view.hand[view.rng.integers(len(view.hand))]


def _check(
    name: str, value: Any, least: float, most: float = math.inf, *, whole: bool = True, optional: bool = False
) -> None:
    if value is None and optional:
        return
    if type(value) not in ((int,) if whole else (int, float)) or not least <= value <= most:
        if most == math.inf:
            raise InputError.of("agents.too_small", name=name, whole=whole, least=least)
        raise InputError.of("agents.out_of_range", name=name, whole=whole, least=least, most=most)
