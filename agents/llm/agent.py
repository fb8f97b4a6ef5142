"""A language model behind an OpenAI-compatible chat endpoint, playing by the text protocol."""

import difflib
import inspect
import json
import os
import re
import uuid
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver_ai import (
    Actions,
    BatchInvestigator,
    BatchView,
    Guess,
    InputError,
    Swap,
    TextProtocol,
    cache_folder,
    require,
)

from ..options import number
from .client import Client, Question, ReplyCache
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
    unlabelled = ("base_url", "system_prompt")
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
        system_prompt: str | None = None,
        system_file: str | os.PathLike[str] | None = None,
        system_role: bool = True,
        running_chat: bool = False,
        prompt_version: int = TextProtocol.version,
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
        own = _system_prompt(system_prompt, system_file)
        self.protocol = TextProtocol(own, system_role, running_chat, prompt_version)
        self.chats = defaultdict[int, Any](self.protocol.chat)  # by row

    @classmethod
    def prepare(cls, options: dict[str, Any]) -> dict[str, Any]:
        """Read the system prompt once, and name this launch, so that all its workers count calls together."""
        own = _system_prompt(options.get("system_prompt"), options.pop("system_file", None))
        return options | {"launch": uuid.uuid4().hex, "system_prompt": own}

    def play(self, view: BatchView) -> NDArray[np.integer]:
        return np.array([card.index for card in self._moves(view, "play")])

    def act(self, view: BatchView) -> Actions:
        actions = self._moves(view, "act")
        guesses = {i: action.rule for i, action in enumerate(actions) if isinstance(action, Guess)}
        confidence = np.array([getattr(action, "confidence", None) for action in actions], float)
        return Actions(guesses, np.array([isinstance(action, Swap) for action in actions]), confidence)

    def _moves(self, batch: BatchView, move: str) -> list[Any]:
        """[i] the model's moves: one set of calls, then a second for the replies that went back."""
        chats = [self.chats[row] for row in batch.rows.tolist()]
        for chat, view in zip(chats, batch, strict=True):
            chat.ask(view)
        # Two rounds that look alike are still two samples, each with its own place in the cache.
        samples, moves = batch.random_keys().tolist(), [None] * len(chats)
        while waiting := [i for i, made in enumerate(moves) if made is None]:
            questions = [Question(chats[i].messages, samples[i], chats[i].unabridged) for i in waiting]
            for i, (sent, *_), reply in zip(waiting, questions, self.client.ask(questions), strict=True):
                attempt = chats[i].answer(reply)
                moves[i] = attempt.move
                chats[i].view.record(
                    "calls",
                    move=move,
                    attempt=attempt.number,
                    system=sent[0]["content"] if sent[0]["role"] == "system" else None,
                    prompt=sent[-1]["content"],
                    reply=reply.text,
                    reasoning=reply.reasoning or self.protocol.split(reply.text)[0] or None,
                    model=reply.model,
                    refusal=reply.refusal,
                    finish_reason=reply.finish_reason,
                    prompt_tokens=reply.prompt_tokens,
                    completion_tokens=reply.completion_tokens,
                    error=attempt.error,
                    cause=attempt.cause,
                    forfeit=attempt.forfeit,
                )
        return moves


def _system_prompt(text: str | None, file: object) -> str | None:
    if file is None:
        return text
    if text is not None:
        raise InputError.of("agents.two_system_prompts")
    try:
        return Path(str(file)).expanduser().read_text("utf-8-sig")
    except (OSError, ValueError) as error:
        raise InputError.of("agents.bad_system_file", reason=error) from None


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
