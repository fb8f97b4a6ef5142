"""What all request handlers share: the server's state, the language, forms, and the reading of sentences."""

import asyncio
import secrets
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ValidationError
from starlette.requests import Request

from ..cards.deck import Deck
from ..game.setup import Setup
from ..hosting.advice import with_advice
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from ..support.messages import LANGUAGES, Lang
from ..words.read.reader import understand
from .background import BackgroundProcess
from .guard import HttpError, RateLimiter, digest, limited_body
from .tables import Tables

Form = TypeVar("Form", bound=BaseModel)
HOST_COOKIE, LANG_COOKIE, SEAT_COOKIE = "solver-host", "solver-lang", "solver-seat"
COOKIE: dict[str, Any] = {"max_age": 30 * 24 * 3600, "httponly": True, "samesite": "lax"}


@dataclass
class Site:
    """One server's state."""

    tables: Tables
    setup: Setup  # its deck and house rules are every new table's
    lang: Lang | None = None
    host_key: str | None = None  # with one, only the host's link starts tables
    names: Collection[str] = ()  # its names on a network, if it listens to one
    address: str | None = None  # for links that other machines follow
    public_origin: str | None = None  # of a tunnel or proxy, which every link then names

    def __post_init__(self) -> None:
        self.limits = self.tables.limits
        self.table_rate, self.other_rate = (
            RateLimiter(*self.limits.table_rate),
            RateLimiter(*self.limits.other_rate),
        )
        self.reading_rate = RateLimiter(*self.limits.reading_rate)
        self.workbench = BackgroundProcess(self.limits.queued_jobs, self.limits.job_seconds)
        self._reader = ThreadPoolExecutor(1)

    def language(self, request: Request) -> Lang:
        """A request's language: the one that was picked, else the server's, else the browser's."""
        picked = request.query_params.get("lang"), request.cookies.get(LANG_COOKIE), self.lang
        accepted = request.headers.get("accept-language", "").split(",")
        browsers = [part.strip()[:2].lower() for part in accepted]
        return cast(Lang, next((lang for lang in (*picked, *browsers) if lang in LANGUAGES), "en"))

    def is_host_key(self, key: str) -> bool:
        """Whether this is the key in the host's link."""
        return self.host_key is not None and secrets.compare_digest(digest(key), digest(self.host_key))

    def may_open_tables(self, request: Request) -> bool:
        """Whether a request may start a table: any on loopback, and beyond it only the host's."""
        return self.host_key is None or self.is_host_key(request.cookies.get(HOST_COOKIE, ""))

    async def form(self, request: Request, kind: type[Form], most_bytes: int | None = None) -> Form:
        """A request's fields, checked."""
        try:
            return kind.model_validate_json(await limited_body(request, most_bytes or self.limits.body_bytes))
        except ValidationError:
            raise HttpError.of_status(400, "web.bad_request") from None

    def checked_length(self, text: str) -> str:
        """A rule's text, which is refused if it is too long."""
        if len(text) > self.limits.rule_characters:
            raise InputError.of("rules.too_long", characters=len(text), limit=self.limits.rule_characters)
        return text

    async def readings(self, request: Request, text: str, deck: Deck) -> list[Rule]:
        """The rules that a sentence may mean. If there are none, an `InputError` says why."""
        self.reading_rate.spend(client_of(request))
        asked = self.checked_length(text), deck, self.language(request)
        return await asyncio.wrap_future(self._reader.submit(_readings, *asked))

    def close(self) -> None:
        """Stop all that runs beside the requests."""
        self.tables.close()
        self.workbench.stop()


def client_of(request: Request) -> str:
    """A request's IP address, by which rates are counted. It is never stored."""
    return request.client.host if request.client else ""


def _readings(text: str, deck: Deck, lang: Lang) -> list[Rule]:
    try:
        return [understand(text, deck, lang)]
    except InputError as error:
        if error.code != "reading.ambiguous":
            raise with_advice(error, text, deck) from None
        return [parse_rule(reading, deck) for reading in error.facts["readings"]]
