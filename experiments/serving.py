"""The benchmark's load test: scripted people at the tables of its own `solver serve`, on loopback.

A table has two people and an agent. Each person keeps a long poll open, as a page does, and takes
about a second over a move, which is far less than real people do. One turn in five ends in a guess.
At a lone table, where no move meets another, people take a tenth of that, so as to make enough moves.
"""

import asyncio
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from .measures import SOLVER

GUESSES = ("card.color == red", "card.suit != prev.suit", "card.rank > prev.rank", "card.face")
THINKING = 0.5, 1.5  # seconds
WARM_UP = 3  # seconds in which nothing is counted


@contextmanager
def served(*options: str) -> Iterator[int]:
    """The port of a `solver serve` whose rounds are thrown away."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*SOLVER, "serve", "--port", "0", "--out", f"{folder}/out", *options]
        environment = os.environ | {"SOLVER_STATE": f"{folder}/state"}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
            try:
                assert server.stdout is not None
                yield next(int(found[1]) for line in server.stdout if (found := re.search(r":(\d+)/", line)))
            finally:
                server.terminate()


def answer_times(crowds: Mapping[int, float], periods: int, agent: str) -> list[list[float]]:
    """[crowd, period] the 95th percentile of a move's answer, in seconds.

    A crowd is a number of tables, and the seconds of each period. It plays on from period to period, so that
    rounds end and are stored meanwhile.
    """
    with served("--agent", agent) as port:
        times = [asyncio.run(_crowd(port, *crowd, periods)) for crowd in crowds.items()]
    print(f"Moves timed: {', '.join(str(sum(map(len, one))) for one in times)}", file=sys.stderr)
    return [[float(np.percentile(period, 95)) for period in one] for one in times]


class _Connection:
    """One kept-alive connection. It does little, since it shares the machine with the server."""

    def __init__(self, port: int, cookie: str = "") -> None:
        self.port, self.cookie = port, cookie
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def ask(self, path: str, **fields: Any) -> dict[str, Any]:
        if self.streams is None or self.streams[0].at_eof():
            self.streams = await asyncio.open_connection("127.0.0.1", self.port)
        reader, writer = self.streams
        body = json.dumps(fields) if fields else ""
        headers = f"host: 127.0.0.1\r\ncookie: {self.cookie}\r\ncontent-type: application/json\r\n"
        verb = "POST" if fields else "GET"
        writer.write(f"{verb} {path} HTTP/1.1\r\n{headers}content-length: {len(body)}\r\n\r\n{body}".encode())
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        self.cookie = next(iter(re.findall(r"set-cookie: ([^;]+)", head)), self.cookie)
        answer = json.loads(await reader.readexactly(int(re.findall(r"content-length: (\d+)", head)[0])))
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer


async def _crowd(port: int, tables: int, seconds: float, periods: int) -> list[list[float]]:
    times, people, rng = list[float](), [], random.Random(0)

    def thinking() -> float:
        return rng.uniform(*THINKING) / (10 if tables == 1 else 1)

    for _ in range(tables):
        first, second = _Connection(port), _Connection(port)
        table = (await first.ask("/tables", nickname="A", mode="competitive", guests=1, agents=[1]))["go"]
        await second.ask(f"{table}/do", do="sit", text="B")
        people += [_person(one, table, one is first, rng, thinking, times) for one in (first, second)]
    playing = [asyncio.create_task(person) for person in people]
    await asyncio.sleep(WARM_UP)
    found: list[list[float]] = []
    while len(found) < periods:
        times.clear()
        while not times:
            ended, _ = await asyncio.wait(playing, timeout=seconds, return_when=asyncio.FIRST_EXCEPTION)
            for failed in ended:
                failed.result()
        found.append(times.copy())
    return found


async def _person(
    connection: _Connection,
    table: str,
    begins: bool,
    rng: random.Random,
    thinking: Callable[[], float],
    times: list[float],
) -> None:
    listening, version = _Connection(connection.port, connection.cookie), ""
    while True:
        news = await listening.ask(f"{table}/news?after={version}")
        version, status, form = news["version"], news["parts"]["status"], news["parts"]["move"]
        if 'class="yours"' not in status and not (begins and 'value="begin"' in form):
            continue
        await asyncio.sleep(thinking())
        if cards := re.findall(r'<button name="text" value="(\w{2,3})">', form):
            command, text = "play", rng.choice(cards)
        elif 'value="draw"' in form:
            command, text = ("guess", rng.choice(GUESSES)) if rng.random() < 0.2 else ("draw", "")
        else:
            command, text = ("begin", "") if 'value="begin"' in form else ("vote", "deducible")
        start = time.perf_counter()
        await connection.ask(
            f"{table}/do", do=command, text=text, at=re.findall(r'name="at" value="([^"]+)', form)[0]
        )
        if command in ("play", "draw", "guess"):
            times.append(time.perf_counter() - start)
