"""Servers on loopback, in a thread or in a process, and a visitor who speaks plain HTTP to them."""

import html
import http.client
import json
import re
import socket
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from solver_ai.game.setup import make_setup
from solver_ai.hosting.room import Resources
from solver_ai.masters.rule_files import load_rules
from solver_ai.runs.playtests import Logbook
from solver_ai.runs.plugins import agent_spec
from tests.processes import PATIENCE, SOLVER

for module in ("starlette", "uvicorn", "segno"):
    pytest.importorskip(module, reason="the `web` extra is not installed")

from solver_ai.web.app import Server  # noqa: E402
from solver_ai.web.guard import ServerLimits  # noqa: E402
from solver_ai.web.journal import private_folder  # noqa: E402
from solver_ai.web.site import Site  # noqa: E402
from solver_ai.web.tables import Tables  # noqa: E402

SECRET = "card.rank in {2, 3, 5, 8, 13}"


@contextmanager
def serving(out, house_rules=None, host_key=None, public_origin=None, **limits):
    """A site whose program always picks `SECRET`. With a key it acts as on a network, but is on loopback."""
    setup = make_setup("competitive", 3, None, {"judge": "solved"} | (house_rules or {}))
    resources = Resources(Logbook(out), {"random": agent_spec("random")}, load_rules([("fibonacci", SECRET)]))
    limits = ServerLimits(**{"table_rate": (1000, 1000)} | limits)
    with private_folder(out) as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        names = {"mesa.local"} if host_key and not public_origin else ()
        site = Site(Tables(folder, resources, limits, 0), setup, None, host_key, names, None, public_origin)
        server = Server(site)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        site.port = listener.getsockname()[1]
        thread = threading.Thread(target=server.run_on, args=(listener,), daemon=True)
        thread.start()
        try:
            yield site
        finally:
            server.should_exit = True
            thread.join(PATIENCE)


class Served:
    """`solver serve` itself, which can be killed and started again on the same port."""

    def __init__(self, *options):
        self.options, self.port = list(map(str, options)), 0
        self.start()

    def start(self):
        command = [*SOLVER, "serve", "--port", str(self.port), *self.options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        link = next(found for line in self.process.stdout if (found := re.search(r"http://\S+:(\d+)/", line)))
        self.link, self.port = link[0], int(link[1])

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Visitor:
    """One browser, which remembers its cookies and all that it was sent."""

    def __init__(self, port, table=None):
        self.port, self.table, self.cookies, self.received = port, table, {}, []

    def ask(self, path, fields=None, **headers):
        usual = {"cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}
        body = fields if isinstance(fields, bytes | None) else json.dumps(fields).encode()
        if body is not None:
            usual["content-type"] = "application/json"
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            headers = usual | {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            answer = Answer(response.status, response.headers, response.read().decode(errors="replace"))
        finally:
            connection.close()
        for cookie in answer.headers.get_all("set-cookie", ()):
            name, _, value = cookie.partition(";")[0].partition("=")
            self.cookies[name] = value
        self.received.append(answer)
        return answer

    def start(self, nickname="Ana", **fields):
        answer = self.ask("/tables", {"nickname": nickname, "mode": "competitive"} | fields)
        assert answer.status == 200, answer.text
        self.table = answer.json["go"]
        return self

    def guest(self, nickname):
        other = Visitor(self.port, self.table)
        assert other.do("sit", nickname, at="").status == 200
        return other

    def look(self, until=lambda parts: True):
        """The table's parts, once they satisfy `until`."""
        version = ""
        for _ in range(100):
            news = self.ask(f"{self.table}/news?after={version}").json
            if until(parts := {name: html.unescape(part) for name, part in news["parts"].items()}):
                return parts
            version = news["version"]
        raise AssertionError(parts)

    def moment(self):
        return re.search(r'name="at" value="([^"]+)"', self.look(lambda p: 'name="at"' in p["move"])["move"])[
            1
        ]

    def hand(self):
        return re.findall(r'<button name="text" value="(\w\w\w?)"', self.look()["move"])

    def do(self, command, text="", **fields):
        at = fields.pop("at") if "at" in fields else self.moment()
        return self.ask(f"{self.table}/do", {"do": command, "text": text, "at": at} | fields)

    def turn(self, command="draw", text=""):
        """Wait for the turn, play the first card, and end it."""
        self.look(lambda parts: "Your turn" in parts["status"])
        assert self.do("play", self.hand()[0]).status == 200
        assert (answer := self.do(command, text)).status == 200, answer.text
