"""Running a site on a socket until it is interrupted.

The server's addresses, and what is done around every request.
"""

import gc
import logging
import socket
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from ..support.errors import InputError, SolverError
from ..support.messages import say
from . import table_routes, workbench
from .guard import HEADERS, Refusal, check_source
from .pages import STATIC, render
from .site import COOKIE, HOST_COOKIE, LANG_COOKIE, Site, client_of

Handler = Callable[[Site, Request], Awaitable[Response]]
FILES = {"page.js": "text/javascript", "page.css": "text/css"}


def make_app(site: Site) -> Starlette:
    """The whole site, for any ASGI server."""
    routes: list[tuple[str, str, Handler]] = [
        ("GET", "/", table_routes.home),
        ("GET", "/host/{key}", _as_host),
        ("POST", "/tables", table_routes.start),
        ("GET", "/t/{table}", table_routes.page),
        ("GET", "/t/{table}/code.svg", table_routes.code),
        ("GET", "/t/{table}/news", table_routes.news),
        ("POST", "/t/{table}/do", table_routes.do),
        ("GET", "/workbench", workbench.page),
        ("POST", "/workbench/read", workbench.read),
        ("POST", "/workbench/study", workbench.study),
        ("POST", "/workbench/list", workbench.listing),
        ("POST", "/workbench/guide", workbench.box_guide),
        ("GET", "/{file:path}", _file),
    ]
    return Starlette(routes=[Route(path, _guarded(site, one), methods=[verb]) for verb, path, one in routes])


def _guarded(site: Site, handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            check_source(request, site.names, local_only=site.host_key is None)
            if (table := request.path_params.get("table")) in site.hall.tables:
                site.table_rate.spend((client_of(request), table))
            else:
                site.other_rate.spend(client_of(request))
            response = await handler(site, request)
        except ClientDisconnect:
            response = Response(status_code=400)
        except SolverError as error:
            response = _refused(site, request, error)
        if "lang" in request.query_params and isinstance(response, HTMLResponse):
            response.set_cookie(LANG_COOKIE, site.language(request), **COOKIE)
        response.headers.update(HEADERS)
        return response

    return endpoint


def _refused(site: Site, request: Request, error: SolverError) -> Response:
    lang = site.language(request)
    if isinstance(error, InputError):
        status, text = getattr(error, "status", 400), error.in_language(lang)
    else:  # its cause may name the server's files, or a secret
        logging.getLogger("solver.serve").error("%s", error)
        status, text = 500, say("web.job_failed" if error.code == "web.job_failed" else "web.failed", lang)
    text = text[:1].upper() + text[1:]
    if "text/html" in request.headers.get("accept", ""):
        return HTMLResponse(render("refused", lang, text=text), status)
    return JSONResponse({"error": text}, status)


async def _as_host(site: Site, request: Request) -> Response:
    """The key goes into a cookie, and out of the address bar, where it could be shared by mistake."""
    if not site.is_host_key(key := request.path_params["key"]):
        raise Refusal.http(403, "web.host_only")
    response = RedirectResponse("/", 303)
    response.set_cookie(HOST_COOKIE, key, **COOKIE)
    return response


async def _file(site: Site, request: Request) -> Response:
    if (name := request.path_params["file"]) not in FILES:
        raise Refusal.http(404, "web.no_page")
    return Response((STATIC / name).read_bytes(), media_type=FILES[name])


KEEP_ALIVE_SECONDS = 30
PARTING_SECONDS = 2
SWITCH_SECONDS = (
    0.0005  # how long an agent's thread may keep the interpreter from an answer, at each step of it
)


class Server(uvicorn.Server):
    """Keeps no log of who asked for what, and believes no proxy's headers."""

    def __init__(self, site: Site) -> None:
        self.site = site
        config = uvicorn.Config(
            make_app(site), lifespan="off", ws="none", log_level="error", access_log=False,
            proxy_headers=False, server_header=False, limit_concurrency=site.limits.connections,
            timeout_keep_alive=KEEP_ALIVE_SECONDS, timeout_graceful_shutdown=PARTING_SECONDS,
        )  # fmt: skip
        super().__init__(config)

    def run_on(self, listener: socket.socket) -> None:
        """Answer until Ctrl-C, which is the usual way to stop."""
        gc.freeze()  # else each full collection goes over all that is loaded, and stops every table meanwhile
        usual = sys.getswitchinterval()
        sys.setswitchinterval(SWITCH_SECONDS)
        try:
            with suppress(KeyboardInterrupt):
                self.run([listener])
        finally:
            sys.setswitchinterval(usual)
            gc.unfreeze()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await self.site.hall.resume()
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.site.close()  # first, or the browsers that wait for news would hold the server up
        await super().shutdown(sockets)
