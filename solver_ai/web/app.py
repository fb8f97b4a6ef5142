"""The web application: its routes, the checks around every request, and the server that runs it."""

import gc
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
from . import compare, table_routes, workbench
from .guard import HEADERS, HttpError, check_source
from .pages import STATIC, render
from .site import COOKIE, HOST_COOKIE, LANG_COOKIE, Site, client_of
from .tables import log

Handler = Callable[[Site, Request], Awaitable[Response]]
FILES = {file.name: f"text/{'css' if file.suffix == '.css' else 'javascript'}" for file in STATIC.iterdir()}
KEEP_ALIVE_SECONDS, SHUTDOWN_SECONDS = 30, 2
SWITCH_SECONDS = 0.0005  # how long an agent's thread may hold the GIL while a response waits for it


def make_app(site: Site) -> Starlette:
    """A site as an ASGI application."""
    routes: list[tuple[str, str, Handler]] = [
        ("GET", "/", table_routes.home),
        ("GET", "/host/{key}", _host_link),
        ("POST", "/tables", table_routes.start),
        ("GET", "/t/{table}", table_routes.page),
        ("GET", "/t/{table}/code.svg", table_routes.qr_code),
        ("GET", "/t/{table}/news", table_routes.news),
        ("POST", "/t/{table}/do", table_routes.do),
        ("GET", "/workbench", workbench.page),
        ("POST", "/workbench/read", workbench.read),
        ("POST", "/workbench/study", workbench.study),
        ("POST", "/workbench/list", workbench.review),
        ("POST", "/workbench/load", workbench.load),
        ("POST", "/workbench/guide", workbench.download),
        *compare.ROUTES,
        ("GET", "/{file:path}", _static_file),
    ]
    return Starlette(routes=[Route(path, _guarded(site, one), methods=[verb]) for verb, path, one in routes])


def _guarded(site: Site, handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    """A handler behind the checks of source and rate, with its errors as responses."""

    async def endpoint(request: Request) -> Response:
        try:
            check_source(request, site.names, site.public_origin)
            if (table := request.path_params.get("table")) in site.tables.in_memory:
                site.table_rate.spend((client_of(request), table))
            else:
                site.other_rate.spend(client_of(request))
            response = await handler(site, request)
        except ClientDisconnect:
            response = Response(status_code=400)
        except SolverError as error:
            response = _error_response(site, request, error)
        if "lang" in request.query_params and isinstance(response, HTMLResponse):
            response.set_cookie(LANG_COOKIE, site.language(request), **COOKIE)
        response.headers.update(HEADERS)
        return response

    return endpoint


def _error_response(site: Site, request: Request, error: SolverError) -> Response:
    lang = site.language(request)
    if isinstance(error, InputError):
        status, text = getattr(error, "status", 400), error.in_language(lang)
    else:  # its cause may name the server's files, or a secret
        log.error("%s", error)
        status, text = 500, say("web.job_failed" if error.code == "web.job_failed" else "web.failed", lang)
    text = text[:1].upper() + text[1:]
    if "text/html" in request.headers.get("accept", ""):
        return HTMLResponse(render("refused", lang, text=text, status=status), status)
    return JSONResponse({"error": text}, status)


async def _host_link(site: Site, request: Request) -> Response:
    """Move the host's key into a cookie and out of the address bar, where it could be shared by mistake."""
    if not site.is_host_key(key := request.path_params["key"]):
        raise HttpError.of_status(403, "web.host_only")
    response = RedirectResponse("/", 303)
    response.set_cookie(HOST_COOKIE, key, **COOKIE)
    return response


async def _static_file(site: Site, request: Request) -> Response:
    if (name := request.path_params["file"]) not in FILES:
        raise HttpError.of_status(404, "web.no_page")
    return Response((STATIC / name).read_bytes(), media_type=FILES[name])


class Server(uvicorn.Server):
    """Uvicorn for a site, with no access log and no trust in a proxy's headers."""

    def __init__(self, site: Site) -> None:
        self.site = site
        config = uvicorn.Config(
            make_app(site), lifespan="off", ws="none", log_level="error", access_log=False,
            proxy_headers=False, server_header=False, limit_concurrency=site.limits.connections,
            timeout_keep_alive=KEEP_ALIVE_SECONDS, timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )  # fmt: skip
        super().__init__(config)

    def run_on(self, listener: socket.socket) -> None:
        """Answer until Ctrl-C, which is the usual way to stop."""
        gc.freeze()  # else each full collection goes over all that is loaded, and stops every table meanwhile
        interval = sys.getswitchinterval()
        sys.setswitchinterval(SWITCH_SECONDS)
        try:
            with suppress(KeyboardInterrupt):
                self.run([listener])
        finally:
            sys.setswitchinterval(interval)
            gc.unfreeze()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await self.site.tables.resume()
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.site.close()  # first, or the browsers that wait for a change would hold the server up
        await super().shutdown(sockets)
