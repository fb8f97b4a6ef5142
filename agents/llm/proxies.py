"""The way to an endpoint: through the environment's proxy, unless it is on this machine."""

import socket
import ssl
from functools import cache
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from solver_ai import InputError


def http_client(url: str) -> Any:
    """The client for `openai`, whose own would send a local server's key and prompts to the proxy."""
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
