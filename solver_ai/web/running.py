"""Running a site on a socket until it is interrupted."""

import gc
import socket
import sys
from contextlib import suppress

import uvicorn

from .app import make_app
from .site import Site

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
