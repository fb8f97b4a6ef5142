"""A language model behind an OpenAI-compatible chat endpoint, guessing in the rule language."""

import difflib
import inspect
import json
import os
import re
import uuid
from collections.abc import Callable, Iterable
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

from ..options import number
from . import prompt, replies
from .client import Client, Question, Reply, ReplyCache
from .limits import Limits

# These would change what is asked, or the form of the answer.
_FIXED = ("messages", "stream", "stream_options", "n")
_SECRET = re.compile(r"(api_?key|(^|_)key|(^|_)(access|api|auth|hf|bearer)_?token|^token|secret|password)$")
_HEADERS = re.compile(r"authorization|headers|credential")


class LanguageModel(BatchInvestigator):
    """Asks a model for each move, in the manner of Hugging Face's Eleusis LLM benchmark.

    The engine judges its guesses, so no second model does. Every call is a row of the table `calls`.
    Any `further` option, such as `top_p`, goes to the server with each request.
    """

    batch_size = 16
    costly = True
    unrecorded = (
        "max_calls",
        "max_rejections",
        "concurrency",
        "timeout",
        "retries",
        "cache",
        "key_env",
        "launch",
    )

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
        max_rejections: int | None = None,
        **further: Any,
    ) -> None:
        require("openai", "llm")
        if not base_url or not str(model).strip():
            raise InputError.of("agents.no_endpoint")
        number("temperature", temperature, 0, 2, optional=True)
        number("max_tokens", max_tokens, 1, whole=True, optional=True)
        number("max_completion_tokens", max_completion_tokens, 1, whole=True, optional=True)
        number("max_calls", max_calls, 0, whole=True, optional=True)
        number("max_rejections", max_rejections, 0, whole=True, optional=True)
        number("concurrency", concurrency, 1, 256, whole=True)
        number("timeout", timeout, 0.01, 86_400)
        number("retries", retries, 0, 100, whole=True)
        _check_further(further, inspect.signature(LanguageModel).parameters)
        given = {
            "model": str(model),
            "temperature": temperature,
            "max_tokens": max_tokens,
            "max_completion_tokens": max_completion_tokens,
            "reasoning_effort": reasoning_effort,
            **further,
        }
        # Servers refuse the settings that they don't know, so only those that the user gave are sent.
        settings = {name: value for name, value in given.items() if value is not None}
        folder = cache_folder() / "llm" if cache is None else Path(str(cache)).expanduser()
        counters = folder / "launches" / (launch or uuid.uuid4().hex)
        limits = Limits(counters, max_calls, concurrency, max_rejections)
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
        """[i] the model's moves: one set of calls, then a second for the replies that were no move."""
        views = [batch[i] for i in range(len(batch))]
        # Two rounds that look alike are still two samples, each with its own place in the cache.
        samples = batch.random_keys().tolist()
        questions = {i: Question(prompt.messages(view, move), samples[i]) for i, view in enumerate(views)}
        moves = {}
        for attempt in (1, 2):
            answers = self.client.ask(list(questions.values()))
            again = {}
            for (i, question), reply in zip(questions.items(), answers, strict=True):
                error = cause = None
                try:
                    moves[i] = read(replies.finished_text(reply), views[i])
                except InputError as problem:
                    error, cause = str(problem.message), replies.cause_of(reply)
                    # A prompt that the server rejects is rejected again with more added to it.
                    if attempt == 1 and reply.rejection is None:
                        again[i] = _sent_back(question, reply, error, views[i], move)
                views[i].record(
                    "calls",
                    move=move,
                    attempt=attempt,
                    system=question.messages[0]["content"],
                    prompt=question.messages[-1]["content"],
                    reply=reply.text,
                    refusal=reply.refusal,
                    finish_reason=reply.finish_reason,
                    prompt_tokens=reply.prompt_tokens,
                    completion_tokens=reply.completion_tokens,
                    error=error,
                    cause=cause,
                    forfeit=error is not None and i not in again,
                )
            questions = again
        return [moves[i] if i in moves else forfeit(view) for i, view in enumerate(views)]


def _sent_back(question: Question, reply: Reply, error: str, view: View, move: str) -> Question:
    """The question again, with what was wrong. Echoing a long reply whole could fill the model's context."""
    short = prompt.correction(prompt.abridged(reply.text), prompt.abridged(error), view, move)
    whole = prompt.correction(reply.text, error, view, move)
    return Question([*question.messages, *short], question.sample, [*question.messages, *whole])


def _any_card(view: View) -> Card:
    return view.hand[view.rng.integers(len(view.hand))]


def _check_further(settings: dict[str, Any], options: Iterable[str]) -> None:
    """Refuse a further setting that would store a key, is a slip for one of `options`, or can't be sent."""
    for name, value in settings.items():
        if _SECRET.search(name.lower()) or _HEADERS.search(name.lower()):
            raise InputError.of("agents.secret_setting", name=name)
        if name in _FIXED:
            raise InputError.of("agents.fixed_setting", name=name)
        # A misspelt `max_calls` would otherwise be sent along, and the run would have no cap.
        if near := difflib.get_close_matches(name, list(options), n=1, cutoff=0.86):
            raise InputError.of("agents.misspelt_option", name=name, near=near[0])
        try:
            json.dumps(value, allow_nan=False, sort_keys=True)
        except (TypeError, ValueError):
            raise InputError.of("agents.setting_not_json", name=name) from None
