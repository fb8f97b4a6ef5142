"""The client of a chat endpoint: concurrent calls, retries, and a cache so that no reply is paid twice."""

import hashlib
import json
import os
import random
import re
import socket
import ssl
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from email.utils import parsedate_to_datetime
from functools import cache
from ipaddress import ip_address
from multiprocessing.dummy import Pool
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from filelock import FileLock

from solver_ai import InputError, Reply, RunError

from .limits import Limits

Messages = list[dict[str, str]]
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30.0  # seconds
LONGEST_RETRY_AFTER = 600.0  # a longer wait is an outage
REJECTED = (400, 413, 422)  # what servers answer to one prompt, as too long or against their policy
# Local servers say this with a 500. A bare "context" won't do: Go's time-out is "context deadline exceeded".
CONTEXT_FULL = re.compile(
    r"context[ _-](size|length|window|limit|shift|overflow|exceeded|(is )?full)|n_ctx"
    r"|(exceeds?|out of|full) (the )?(\S+ )?context|(prompt|input) (is )?too (long|large)",
    re.IGNORECASE,
)
KEY_ENV = "OPENAI_API_KEY"


class Question(NamedTuple):
    """One chat to send."""

    messages: Messages
    sample: int  # tells equal questions apart in the cache; it isn't sent
    unabridged: Messages | None = None  # the key under which the first release cached this question's reply


class ReplyCache:
    """Replies on disk, one file each, named by the hash of the request."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def stored(self, request: Any) -> Reply | None:
        """The stored reply to a request, if there is one."""
        return _read(self._path(request))

    def reply(self, request: Any, fetch: Callable[[], Reply]) -> Reply:
        """The stored reply to a request; failing that, what `fetch` gets, stored before it is used."""
        path = self._path(request)
        if stored := _read(path):
            return stored
        path.parent.mkdir(parents=True, exist_ok=True)
        # Cells of a sweep meet the same deals, so two workers may want the same reply at once.
        with FileLock(path.with_suffix(".lock")):
            if stored := _read(path):
                return stored
            reply, partial = fetch(), path.with_suffix(".partial")
            if reply.rejection is None:  # that cost nothing, and its cause may be mended
                partial.write_text(json.dumps(reply._asdict()), "utf-8")
                os.replace(partial, path)
        return reply

    def _path(self, request: Any) -> Path:
        name = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        return self.folder / "replies" / name[:2] / f"{name[2:]}.json"


def _read(path: Path) -> Reply | None:
    try:
        reply = Reply(**json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):  # a damaged file is asked for again
        return None
    return reply if isinstance(reply.text, str) else None


class _TransientError(Exception):
    """A failure that may be gone at the next try."""

    def __init__(self, reason: RunError, retry_after: float = 0.0) -> None:
        super().__init__(reason)
        self.reason, self.retry_after = reason, retry_after


class Client:
    """One model at one endpoint."""

    def __init__(
        self,
        base_url: str,
        settings: dict[str, Any],
        key_env: str | None,
        timeout: float,
        retries: int,
        cache: ReplyCache,
        limits: Limits,
    ) -> None:
        import openai

        self.base_url, self._key = _checked_url(base_url), _key(key_env)
        self.settings, self.retries, self.cache, self.limits = settings, retries, cache, limits
        # The library's own retries would slip past the cap. It insists on a key; local servers ignore it.
        self._api = openai.OpenAI(
            base_url=self.base_url,
            api_key=self._key or "none",
            timeout=timeout,
            max_retries=0,
            http_client=_http_client(self.base_url),
        )

    def ask(self, questions: Sequence[Question]) -> list[Reply]:
        """The replies, in order. If one can't be had, the calls under way are cached before the error."""
        if not questions:
            return []
        # Unlike an executor's, this pool's threads don't keep an interrupted process alive.
        with Pool(min(self.limits.concurrency, len(questions))) as pool:
            try:
                return pool.map(self._reply, questions, chunksize=1)
            except RunError:
                self.limits.drain()
                raise
            except KeyboardInterrupt:
                self.limits.stop(RunError.of("agents.interrupted"))
                raise

    def _reply(self, question: Question) -> Reply:
        def request(messages: Messages) -> list[Any]:
            return [self.base_url, self.settings, messages, question.sample]

        def fetch() -> Reply:
            held.enter_context(self.limits.slot())  # until the reply is on disk
            return self._with_retries(question.messages)

        with ExitStack() as held:
            try:
                known = question.unabridged and self.cache.stored(request(question.unabridged))
                reply = known or self.cache.reply(request(question.messages), fetch)
                if reply.rejection is None:
                    self.limits.answered()
                return reply
            except OSError as error:
                reason = RunError.of("agents.cache_unusable", folder=self.cache.folder, reason=error.strerror)
            except RunError as error:
                reason = error
            self.limits.stop(reason)
        raise reason

    def _with_retries(self, messages: Messages) -> Reply:
        tries = 0
        while True:
            self.limits.spend()
            try:
                return self._call(messages)
            except _TransientError as failure:
                tries += 1
                if tries > self.retries or failure.retry_after > LONGEST_RETRY_AFTER:
                    reason, wait = failure.reason, failure.retry_after
                    if wait > 0:
                        reason = RunError.of("agents.asked_to_wait", failure=reason, seconds=wait)
                    raise RunError.of("agents.gave_up", failure=reason, tries=tries) from None
                back_off = min(FIRST_PAUSE * 2 ** (tries - 1), LONGEST_PAUSE) * random.uniform(0.75, 1.25)
                self.limits.pause(max(back_off, failure.retry_after))

    def _call(self, messages: Any) -> Reply:
        import openai

        try:
            answer = self._api.chat.completions.with_raw_response.create(
                messages=messages, model=self.settings["model"], extra_body=self.settings
            )
        except openai.APITimeoutError:
            raise _TransientError(RunError.of("agents.timed_out", url=self.base_url)) from None
        except openai.APIConnectionError:
            raise _TransientError(RunError.of("agents.unreachable", url=self.base_url)) from None
        except openai.APIStatusError as error:
            status, said = error.status_code, self._clean(error.response.text)
            reason = RunError.of("agents.answered", url=self.base_url, status=status, text=said[:200])
            if status == 402 or (status < 500 and "insufficient_quota" in (error.code, error.type)):
                raise RunError.of("agents.no_quota", failure=reason) from None
            if status in REJECTED or (status >= 500 and CONTEXT_FULL.search(said)):
                self.limits.rejected(reason)
                return Reply("", rejection=f"{status} {said[:1000]}")
            if status in (408, 409, 429) or status >= 500:
                raise _TransientError(reason, _seconds(error.response.headers)) from None
            if status in (401, 403):
                reason = RunError.of("agents.key_refused", failure=reason, variable=KEY_ENV)
            raise reason from None
        return self._read(answer.content)

    def _read(self, body: bytes) -> Reply:
        """Parse a chat completion. A malformed one is the server's fault, and is tried again."""
        try:
            answer = json.loads(body)
            choice, usage = answer["choices"][0], answer.get("usage")
            message, ending = choice["message"], choice.get("finish_reason")
            text, refusal = message.get("content") or "", message.get("refusal")
            reasoning = message.get("reasoning_content") or message.get("reasoning")
            if isinstance(text, list):
                refusal = refusal or _joined(text, "refusal")
                text, reasoning = _joined(text, "text"), reasoning or _joined(text, "thinking")
            if not isinstance(text, str) or ending in ("error", "abort"):
                raise ValueError
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise _TransientError(RunError.of("agents.not_a_completion", url=self.base_url)) from None
        counts = (_count(usage, "prompt_tokens"), _count(usage, "completion_tokens"))
        ending, refusal, reasoning, model = (
            self._clean(one) if one and isinstance(one, str) else None
            for one in (ending, refusal, reasoning, answer.get("model"))
        )
        return Reply(self._clean(text), ending, *counts, refusal, None, reasoning, model)

    def _clean(self, text: str) -> str:
        """A server's text, fit to be stored: valid Unicode, and without the key if it is echoed."""
        text = text.encode("utf-8", "replace").decode()
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _joined(parts: Any, kind: str) -> str:
    """The text of a message's parts of one kind. Thinking may come as parts in turn."""
    found = (part.get(kind, "") for part in parts if part.get("type") == kind)
    return "".join(_joined(one, "text") if isinstance(one, list) else one for one in found)


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or not url.isprintable() or " " in url:
        raise InputError.of("agents.bad_url")
    if set(url) & set("@?#"):
        raise InputError.of("agents.secret_in_url", variable=KEY_ENV)
    return url.rstrip("/")


def _key(variable: str | None) -> str:
    key = os.environ.get(KEY_ENV if variable is None else str(variable), "").strip()
    if variable is not None and not key:
        raise InputError.of("agents.bad_key_env")
    if not (key.isascii() and key.isprintable()):
        raise InputError.of("agents.bad_key")
    return key


def _count(usage: Any, name: str) -> int | None:
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if type(count) is int and 0 <= count < 2**31 else None


def _seconds(headers: Mapping[str, str]) -> float:
    """The wait that the server asks for: in milliseconds, or in Retry-After as seconds or as a date."""
    with suppress(ValueError):
        return max(0.0, float(headers.get("retry-after-ms", "")) / 1000)
    retry_after = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return 0.0


def _http_client(url: str) -> Any:
    """An HTTP client that uses the environment's proxy, but never for a server on this machine."""
    import openai

    if _is_local(urlsplit(url).hostname or ""):
        # Without `verify`, distrusting the environment would also drop its SSL_CERT_FILE.
        return openai.DefaultHttpxClient(trust_env=False, verify=ssl.create_default_context())
    try:
        return openai.DefaultHttpxClient()
    except Exception as error:  # its errors have no narrower base
        raise InputError.of("agents.bad_proxy", reason=str(error)) from None


@cache
def _is_local(host: str) -> bool:
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return True
    try:
        found = [ip_address(place[0]) for *_, place in socket.getaddrinfo(host, None)]
    except (OSError, UnicodeError):  # a name that only the proxy knows
        return False
    addresses = (getattr(address, "ipv4_mapped", None) or address for address in found)
    return any(address.is_loopback or address.is_unspecified for address in addresses)
