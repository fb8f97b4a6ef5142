"""What the server turns away, its limits, and the command's own bad input."""

import asyncio
import io
import re
import socket
import sys
import time

import pytest
from filelock import FileLock

from solver_ai import RunError
from solver_ai.runs.store import LIVE
from tests.web.serving import Visitor, serving

TABLE = {"nickname": "Ana", "mode": "solo"}


def test_requests_from_elsewhere_and_bad_ones_are_refused(tmp_path):
    with serving(tmp_path) as site:
        visitor = Visitor(site.port)
        answers = [
            (403, visitor.ask("/", host="elsewhere.example")),
            (403, visitor.ask("/", host="mesa.local")),
            (403, visitor.ask("/", host="elsewhere.example@localhost")),
            (403, visitor.ask("/", host="[")),
            (403, visitor.ask("/tables", TABLE, origin="http://elsewhere.example")),
            (403, visitor.ask("/tables", TABLE, origin="http://127.0.0.1:1")),
            (403, visitor.ask("/tables", TABLE, origin="null")),
            (415, visitor.ask("/tables", TABLE, content_type="text/plain")),
            (413, visitor.ask("/tables", TABLE | {"nickname": "a" * 64_000})),
            (404, visitor.ask("/t/lock/news")),
            (404, visitor.ask("/../app.py")),
            (400, visitor.ask("/tables", b"[[")),
            (400, visitor.ask("/workbench/read", {"text": "red " * 300})),
            (400, visitor.ask("/workbench/list", {"rules": [{"rule": "card.face"}] * 201})),
            (400, visitor.ask("/workbench/list", {"rules": [{"rule": "card.face", "level": "x"}]})),
            (413, visitor.ask("/workbench/load", {"name": "a.csv", "data": "a" * 1_500_000})),
        ]
        wrong = {"nickname": " "}, {"mode": "x"}, {"guests": 1}, {"guests": -1}, {"master": "rotating"}
        answers += [(400, visitor.ask("/tables", TABLE | one)) for one in wrong]
        assert [answer.status for _, answer in answers] == [status for status, _ in answers]
        assert all(answer.json["error"] for _, answer in answers)
        assert not site.tables.in_memory
        assert visitor.ask("/tables", TABLE, origin=f"http://127.0.0.1:{site.port}").status == 200


def test_on_a_network_only_the_hosts_link_starts_tables(tmp_path):
    with serving(tmp_path, host_key="the-key") as site:
        host = Visitor(site.port)
        assert host.ask("/host/another").status == host.ask("/tables", TABLE).status == 403
        assert "<form" not in host.ask("/").text
        assert host.ask("/host/the-key").status == 303
        guest = host.start(guests=2).guest("Bia")
        assert guest.ask("/tables", TABLE).status == guest.ask("/", host="elsewhere.example").status == 403
        page = guest.ask(guest.table, host="mesa.local:8000").text
        assert f"http://mesa.local:8000{guest.table}" in page
        assert "the-key" not in page


def test_a_public_url_lets_just_its_host_and_origin_through_and_is_in_the_links(tmp_path):
    import segno

    public = "https://mesa.example"
    with serving(tmp_path, host_key="the-key", public_origin=public) as site:
        host, own = Visitor(site.port), f"127.0.0.1:{site.port}"
        assert host.ask("/tables", TABLE, host="mesa.example", origin=public).status == 403
        assert host.ask("/host/the-key", host="mesa.example").status == 303
        for name, origin, status in [
            ("mesa.example", public, 200),
            ("MESA.example:443", public, 200),
            (own, public, 200),
            (own, f"http://{own}", 200),
            ("mesa.example", "http://mesa.example", 403),
            ("mesa.example", "https://mesa.example:8443", 403),
            ("mesa.example", "https://other.example", 403),
            ("mesa.example:8443", public, 403),
            ("a.mesa.example", public, 403),
            ("mesa.example.other.example", public, 403),
            ("192.0.2.1", public, 403),
        ]:
            assert host.ask("/tables", TABLE, host=name, origin=origin).status == status, (name, origin)
        assert host.ask("/", host="other.example", x_forwarded_host="mesa.example").status == 403
        link = public + host.start(mode="solo").table
        segno.make(link, micro=False).save(code := io.BytesIO(), "svg", scale=6, light="#fff")
        assert f'href="{link}"' in host.ask(host.table).text
        assert host.ask(f"{host.table}/code.svg").text == code.getvalue().decode()


def test_with_a_public_url_the_command_stays_on_loopback_and_asks_for_the_hosts_link(solver, monkeypatch):
    seen = []
    monkeypatch.setattr("solver_ai.web.server._warm_up", lambda *_: None)
    monkeypatch.setattr(
        "solver_ai.web.app.Server.run_on", lambda server, on: seen.append((server.site, on.getsockname()[0]))
    )
    ended = solver("serve", "--port", 0, "--public-url", "HTTPS://Mesa.example:443/")
    ((site, address),) = seen
    assert (address, site.public_origin, site.names) == ("127.0.0.1", "https://mesa.example", ())
    assert f"Open https://mesa.example/host/{site.host_key}\n" in ended.out
    assert re.search(r"at http://127.0.0.1:\d+\n", ended.out)


@pytest.mark.parametrize(
    "url", ["", "mesa.example", "ftp://a", "https://a/b", "https://me@a", "https://*.a", "https://a:70000"]
)
def test_a_public_url_is_an_origin(solver, url):
    ended = solver("serve", "--public-url", url)
    assert (ended.code, "--public-url" in ended.err) == (2, True)


def test_tables_and_requests_are_limited(tmp_path):
    with serving(tmp_path, tables=2, table_rate=(0, 2)) as site:
        one, other = (Visitor(site.port).start(mode="solo") for _ in range(2))
        assert one.ask("/tables", TABLE).status == 503
        assert [one.ask(one.table).status for _ in range(3)] == [200, 200, 429]
        assert other.ask(other.table).status == 200


def test_an_idle_table_makes_room_and_comes_back(tmp_path):
    with serving(tmp_path, tables=1, idle_seconds=0) as site:
        one = Visitor(site.port).start(mode="solo")
        one.look()
        Visitor(site.port).start("Bia", mode="solo").look()
        assert "Ana" in one.look()["chairs"]


def test_a_job_that_takes_too_long_is_ended_and_the_queue_is_bounded():
    from solver_ai.web.background import BackgroundProcess
    from solver_ai.web.guard import HttpError

    async def two_jobs():
        background = BackgroundProcess(0, 0.2)
        return await asyncio.gather(*(background.run(time.sleep, 600) for _ in "ab"), return_exceptions=True)

    assert list(map(type, asyncio.run(two_jobs()))) == [RunError, HttpError]


def test_the_command_names_what_is_wrong(solver, tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken, FileLock(tmp_path / "busy" / LIVE / "lock"):
        for arguments, cause in [
            (["--port", 70000], "65535"),
            (["--port", taken.getsockname()[1]], "can't listen"),
            (["--pause", "nan"], "pause"),
            (["--agent", "nobody"], "nobody"),
            (["--out", "mine"], "mine"),
            (["--out", "busy", "--port", 0], "another server"),
        ]:
            ended = solver("serve", *arguments)
            assert (ended.code, cause in ended.err) == (2, True), ended.err
    assert not (tmp_path / "results").exists()
    monkeypatch.setitem(sys.modules, "starlette", None)
    assert "solver-investigator[web]" in solver("serve").err
