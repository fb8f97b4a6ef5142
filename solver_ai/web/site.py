"""What every request can reach, and the little that all of them do."""

import asyncio
import secrets
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ValidationError
from starlette.requests import Request

from ..cards.deck import Deck
from ..game.setup import Setup
from ..rules.rule import Rule, parse_rule
from ..support.errors import InputError
from ..support.messages import LANGUAGES, Lang
from ..words.read.reader import understand
from .background import Background
from .guard import Rate, Refusal, digest, limited_body
from .tables import OpenTables

Form = TypeVar("Form", bound=BaseModel)
HOST_COOKIE, LANG_COOKIE, SEAT_COOKIE = "solver-host", "solver-lang", "solver-seat"
COOKIE: dict[str, Any] = {"max_age": 30 * 24 * 3600, "httponly": True, "samesite": "lax"}


class Site:
    """One server. With a `host_key` it is open to a network, under these `names` or any address."""

    def __init__(
        self,
        hall: OpenTables,
        usual: Setup,
        lang: Lang | None = None,
        host_key: str | None = None,
        names: Collection[str] = (),
        address: str | None = None,
    ) -> None:
        self.hall, self.limits, self.lang = hall, hall.limits, lang
        self.usual = usual  # its deck and house rules are every new table's
        self.host_key, self.names = host_key, names
        self.address = address  # where others find this machine
        self.table_rate, self.other_rate = Rate(*self.limits.table_rate), Rate(*self.limits.other_rate)
        self.reading_rate = Rate(*self.limits.reading_rate)
        self.workbench = Background(self.limits.queued_jobs, self.limits.job_seconds)
        self._reader = ThreadPoolExecutor(1)

    def language(self, request: Request) -> Lang:
        """The one that was picked, else the server's, else the browser's."""
        picked = request.query_params.get("lang"), request.cookies.get(LANG_COOKIE), self.lang
        browsers = [
            part.strip()[:2].lower() for part in request.headers.get("accept-language", "").split(",")
        ]
        return cast(Lang, next((lang for lang in (*picked, *browsers) if lang in LANGUAGES), "en"))

    def is_host_key(self, key: str) -> bool:
        """Whether this is the key in the host's link."""
        return self.host_key is not None and secrets.compare_digest(digest(key), digest(self.host_key))

    def may_open_tables(self, request: Request) -> bool:
        """Anyone on loopback; on a network, whoever came by the host's link."""
        return self.host_key is None or self.is_host_key(request.cookies.get(HOST_COOKIE, ""))

    async def form(self, request: Request, kind: type[Form]) -> Form:
        """A request's fields, checked."""
        try:
            return kind.model_validate_json(await limited_body(request, self.limits.body_bytes))
        except ValidationError:
            raise Refusal.http(400, "web.bad_request") from None

    def checked_length(self, text: str) -> str:
        """A rule that isn't too long."""
        if len(text) > self.limits.rule_characters:
            raise InputError.of("rules.too_long", characters=len(text), limit=self.limits.rule_characters)
        return text

    async def readings(self, request: Request, text: str, deck: Deck) -> list[Rule]:
        """What a sentence may mean. If nothing, an `InputError` says why."""
        self.reading_rate.spend(client_of(request))
        asked = self.checked_length(text), deck, self.language(request)
        return await asyncio.get_running_loop().run_in_executor(self._reader, _readings, *asked)

    def close(self) -> None:
        """Stop all that runs beside the requests."""
        self.hall.close()
        self.workbench.stop()


def client_of(request: Request) -> str:
    """The address that rates are counted by. It is never stored."""
    return request.client.host if request.client else ""


def _readings(text: str, deck: Deck, lang: Lang) -> list[Rule]:
    try:
        return [understand(text, deck, lang)]
    except InputError as error:
        if error.code != "reading.ambiguous":
            raise
        return [parse_rule(reading, deck) for reading in error.facts["readings"]]
