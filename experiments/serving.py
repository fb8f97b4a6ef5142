"""The benchmark's crowd: scripted people at the tables of a `solver serve` of its own, on loopback.

A table has two people and an agent. Each person keeps a request for news open, as a page does, and takes
about a second over a move, which is far less than real people do. One turn in five ends in a guess.
"""

import asyncio
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from .measures import SOLVER

GUESSES = ("card.color == red", "card.suit != prev.suit", "card.rank > prev.rank", "card.face")
THINKING = 0.5, 1.5  # seconds
WARM_UP = 3  # seconds in which nothing is counted


def answer_times(crowds: Mapping[int, float], agent: str, seed: int) -> list[float]:
    """For so many tables playing so many seconds, the 95th percentile of a move's answer, in seconds."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*SOLVER, "serve", "--port", "0", "--out", folder, "--agent", agent]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout is not None
                port = next(int(found[1]) for line in server.stdout if (found := re.search(r":(\d+)/", line)))
                times = [asyncio.run(_crowd(port, *crowd, random.Random(seed))) for crowd in crowds.items()]
            finally:
                server.terminate()
    print(f"Moves timed: {', '.join(str(len(one)) for one in times)}", file=sys.stderr)
    return [float(np.percentile(one, 95)) for one in times]


class _Line:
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


async def _crowd(port: int, tables: int, seconds: float, rng: random.Random) -> list[float]:
    times, people = list[float](), []
    for _ in range(tables):
        first, second = _Line(port), _Line(port)
        table = (await first.ask("/tables", nickname="A", mode="competitive", guests=1, agents=[1]))["go"]
        await second.ask(f"{table}/do", do="sit", text="B")
        people += [_person(first, table, True, rng, times), _person(second, table, False, rng, times)]
    playing = [asyncio.create_task(person) for person in people]
    await asyncio.sleep(WARM_UP)
    times.clear()
    for failed in (await asyncio.wait(playing, timeout=seconds, return_when=asyncio.FIRST_EXCEPTION))[0]:
        failed.result()
    return times


async def _person(line: _Line, table: str, begins: bool, rng: random.Random, times: list[float]) -> None:
    listening, version = _Line(line.port, line.cookie), ""
    while True:
        news = await listening.ask(f"{table}/news?after={version}")
        version, status, form = news["version"], news["parts"]["status"], news["parts"]["move"]
        if 'class="yours"' not in status and not (begins and 'value="begin"' in form):
            continue
        await asyncio.sleep(rng.uniform(*THINKING))
        if cards := re.findall(r'<button name="text" value="(\w{2,3})">', form):
            deed, text = "play", rng.choice(cards)
        elif 'value="draw"' in form:
            deed, text = ("guess", rng.choice(GUESSES)) if rng.random() < 0.2 else ("draw", "")
        else:
            deed, text = ("begin", "") if 'value="begin"' in form else ("vote", "deducible")
        start = time.perf_counter()
        await line.ask(f"{table}/do", do=deed, text=text, at=re.findall(r'name="at" value="([^"]+)', form)[0])
        if deed in ("play", "draw", "guess"):
            times.append(time.perf_counter() - start)
