"""The server's limits, and the checks of a request's source, rate and size."""

import hashlib
import ipaddress
import re
import time
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

from starlette.requests import Request

from ..support.errors import InputError

MAX_BUCKETS = 10_000
DEFAULT_PORTS = {"http": "80", "https": "443"}
_PUBLIC_URL = re.compile(r"(https?)://([a-z\d._-]+|\[[a-f\d:]+\])(?::([1-9]\d{0,4}))?/?", re.ASCII)
HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


@dataclass(frozen=True)
class ServerLimits:
    """The limits that docs/playtests.md lists. A rate is so many a second, after a burst of so many."""

    tables: int = 100  # in play at once
    idle_seconds: float = 3600  # after which a table no longer counts, until someone comes back to it
    absent_seconds: float = 60  # after which anyone at the table may replace a player
    commands: int = 10_000  # at one table, after which no round begins
    connections: int = 1000
    body_bytes: int = 64_000
    list_bytes: int = 1_500_000  # of a request with the workbench's list, or with a file in base 64
    file_bytes: int = 1_000_000
    rule_characters: int = 1000
    listed_rules: int = 200
    queued_jobs: int = 20
    job_seconds: float = 600
    table_rate: tuple[float, int] = (30, 200)  # requests from one address to one table
    other_rate: tuple[float, int] = (10, 200)  # its other requests
    reading_rate: tuple[float, int] = (2, 30)  # the sentences and ratings that it asks for


class HttpError(InputError):
    """A refused request with its own HTTP status; any other `InputError` gets 400."""

    status = 400

    @classmethod
    def of_status(cls, status: int, code: str, /, **facts: Any) -> Self:
        """The catalogue's message `code`, with an HTTP status."""
        error = cls.of(code, **facts)
        error.status = status
        return error


class RateLimiter:
    """A token bucket for each key."""

    def __init__(self, per_second: float, burst: int) -> None:
        self._per_second, self._burst = per_second, burst
        self._buckets: dict[Hashable, tuple[float, float]] = {}

    def spend(self, key: Hashable) -> None:
        """Count one request, or refuse it."""
        now = time.monotonic()
        left, then = self._buckets.pop(key, (self._burst, now))
        left = min(self._burst, left + (now - then) * self._per_second)
        self._buckets[key] = left - (left >= 1), now
        if len(self._buckets) > MAX_BUCKETS:
            del self._buckets[next(iter(self._buckets))]  # the longest unused
        if left < 1:
            raise HttpError.of_status(429, "web.too_fast")


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach a name or address."""
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def origin_of(url: str) -> str:
    """A public URL as a browser names it in `Origin`. Pages link from the root, so it may have no path."""
    if not (found := _PUBLIC_URL.fullmatch(url.strip().lower())) or int(found[3] or 0) >= 2**16:
        raise InputError.of("web.bad_public_url", url=url)
    scheme, name, port = found.groups()
    return f"{scheme}://{name}" + ("" if port in (None, DEFAULT_PORTS[scheme]) else f":{port}")


def check_source(request: Request, names: Collection[str], public_origin: str | None) -> None:
    """Refuse a `Host` that isn't ours (DNS rebinding), and a request from another site's page (CSRF).

    With `names`, the server is on a network, and answers to any IP address too.
    """
    host = request.headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    origins = [None, public_origin]  # a proxy may pass the public host on, or put our own in its place
    scheme, _, public = (public_origin or "").partition("://")
    if not public or host.lower() not in (public, f"{public}:{DEFAULT_PORTS[scheme]}"):
        known = is_loopback(name) or (names and (name in names or _address(name) is not None))
        if not known or set(host) & set("@/?#\\"):
            raise HttpError.of_status(403, "web.foreign_host")
        origins += [f"http://{host}", f"https://{host}"]
    if request.headers.get("origin") not in origins:
        raise HttpError.of_status(403, "web.foreign_origin")
    # No form of another site can send JSON, whatever its browser says of its origin.
    kind = request.headers.get("content-type", "").partition(";")[0]
    if request.method == "POST" and kind != "application/json":
        raise HttpError.of_status(415, "web.bad_request")


async def limited_body(request: Request, most: int) -> bytes:
    """A request's body, of which no more than the limit is ever read."""
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > most:
            raise HttpError.of_status(413, "web.too_big", most=most)
    return body


def digest(token: str) -> str:
    """A token's hash, which is stored in its place so that no file gives a seat away."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
