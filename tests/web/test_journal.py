"""Where a server keeps its secrets, and what becomes of rounds when a disk fails it."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest

import solver_ai
from tests.processes import wait_for
from tests.web.serving import SECRET, Visitor, serving
from tests.web.test_table_routes import journal_of, no_hindsight, stored  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore:.*partial run")
# Stored by release ef6228f. Bia solved two rounds, of which it failed to store the second; Ana is playing.
RELEASED = Path(__file__).parents[1] / "format-2" / "served"
ANAS_TABLE, ANAS_SEAT = "/t/3f99866cab837273", {"solver-seat": "WKbk1GOLgdpQQ3QM-EGpKYYSB6dRik5VrXCb_zPzJhQ"}
ANAS_HAND = ["4H", "4C", "6C", "7C", "8D", "9H", "10D"]
HOST_KEY = "the-key-in-the-hosts-link"


def content(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def ana_at(site):
    ana = Visitor(site.port, ANAS_TABLE)
    ana.cookies |= ANAS_SEAT
    return ana


@pytest.fixture
def released(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "released")
    (folder / ".live" / "host-key").write_text(HOST_KEY)
    return folder


def test_the_results_hold_no_live_secret_and_the_tables_follow_them(tmp_path):
    with serving(out := tmp_path / "out") as site:
        ana = Visitor(site.port).start(mode="cooperative")
        ana.do("begin")
        ana.turn()
        before = ana.look()
        assert SECRET.encode() in content(site.tables.folder)
        assert SECRET.encode() not in content(out)
        assert ana.table[3:] not in str(list(out.rglob("*")))
        assert os.name == "nt" or site.tables.folder.stat().st_mode & 0o077 == 0
    with serving(out.rename(tmp_path / "moved")) as site, serving(out) as fresh:
        ana.port = site.port
        assert ana.look() == before
        assert Visitor(fresh.port).ask(ana.table).status == 404
        copy = shutil.copytree(tmp_path / "moved", tmp_path / "copy")
        with pytest.raises(solver_ai.InputError, match="another server"), serving(copy):
            pass


def test_the_command_prints_no_secret_and_keeps_the_hosts_key_to_itself(solver, released, monkeypatch):
    monkeypatch.setattr("solver_ai.web.server._warm_up", lambda *_: None)
    monkeypatch.setattr("solver_ai.web.app.Server.run_on", lambda *_: None)
    monkeypatch.setattr("solver_ai.web.guard.is_loopback", lambda host: False)  # as if on a network
    Path("rules.txt").write_text("only spades\n")
    old, new = (
        solver("serve", "--port", 0, "--rules", "rules.txt", "--out", out) for out in (released, "new")
    )
    assert (old.code, new.code) == (0, 0)
    assert "spades" not in old.out + old.err
    assert f"/host/{HOST_KEY}\n" in old.out
    assert HOST_KEY.encode() not in content(released)
    assert new.out.partition("/host/")[2].split()[0].encode() not in content(Path("new"))


def test_a_private_folder_that_cannot_be_made_is_named(solver, monkeypatch):
    Path("a-file").touch()
    monkeypatch.setenv("SOLVER_STATE", "a-file")
    ended = solver("serve", "--port", 0)
    assert (ended.code, "a-file" in ended.err) == (2, True)


def test_a_releases_tables_go_on_and_the_round_that_it_missed_is_stored(released):
    for file in released.glob(".live/89*"):
        os.utime(file, (0, 0))
    with serving(released, tables=1) as site:
        rounds = stored(released, lambda rounds: len(rounds) == 2).rounds
        assert rounds.winner_agent.tolist() == ["person:Bia"] * 2
        assert sorted(file.name for file in (released / ".live").iterdir()) == ["lock", "tag"]
    with serving(released) as site:
        ana = ana_at(site)
        assert ana.hand() == ANAS_HAND
        ana.turn("guess", SECRET)
        stored(released, lambda rounds: len(rounds) == 3)


def test_a_new_journal_has_the_releases_fields(tmp_path):
    with serving(tmp_path) as site:
        ana = Visitor(site.port).start(mode="casual", agents=[1])
        ana.do("begin")
        ana.turn("guess", "card.face")
        ana.look(lambda parts: "Your turn" in parts["status"])
    new, old = (
        [json.loads(line) for line in file.read_text().splitlines()]
        for file in (journal_of(site), RELEASED / ".live" / f"{ANAS_TABLE[3:]}.jsonl")
    )
    assert [list(line) for line in new[:7]] == [list(line) for line in old[:7]]
    assert (new[0]["people"], new[0]["agents"], new[0]["format"]) == (1, ["random"], 1)


@pytest.mark.parametrize("step", ["replace", "unlink"])
@pytest.mark.parametrize("name", ["3f99866cab837273.jsonl", "host-key"])
def test_an_interrupted_move_of_a_releases_tables_loses_nothing(released, monkeypatch, step, name):
    files, usual = {file.name: file.read_bytes() for file in released.glob(".live/*")}, getattr(os, step)

    def interrupted(*paths):
        if Path(paths[-1]).name == name:
            raise KeyboardInterrupt
        usual(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(os, step, interrupted)
        with pytest.raises(KeyboardInterrupt), serving(released):
            pass
    with serving(released) as site:
        assert {name: (site.tables.folder / name).read_bytes() for name in files} == files
    assert not files.keys() & set(os.listdir(released / ".live"))


def test_a_journal_that_comes_back_from_a_backup_undoes_no_move(released):
    with serving(released) as site:
        (ana := ana_at(site)).turn("guess", SECRET)
    shutil.copytree(RELEASED / ".live", released / ".live", dirs_exist_ok=True)
    with serving(released) as site:
        ana.port = site.port
        assert "win together" in ana.look()["move"]


def test_play_goes_on_while_results_cannot_be_stored_and_a_restart_stores_them_all(tmp_path):
    with serving(tmp_path) as site:
        (tmp_path / "rounds").touch()
        (tmp_path / "manifest.json").mkdir()
        ana = Visitor(site.port).start(mode="cooperative")
        for _ in range(3):
            ana.do("begin")
            ana.turn("guess", SECRET)
            assert str(tmp_path) not in ana.look(lambda parts: "can't be stored" in parts["status"])["status"]
        assert "Não dá para guardar" in ana.ask(f"{ana.table}/news?lang=pt").text
        os.utime(journal_of(site), (0, 0))
        Visitor(site.port).start("Bia", mode="cooperative").look()
    (tmp_path / "rounds").unlink()
    (tmp_path / "manifest.json").rmdir()
    with serving(tmp_path) as site:
        assert stored(tmp_path, lambda rounds: len(rounds) == 3).rounds.solved.all()
        wait_for(lambda: all(table.is_at_rest for table in site.tables.in_memory.values()))
    with serving(tmp_path) as site:
        assert Visitor(site.port).ask("/").status == 200
        assert site.tables.in_memory == {}


@pytest.mark.parametrize(
    ("failing", "told"),
    [("runs.playtests.Logbook.add", "can't be stored"), ("hosting.room.Room.step", "the next move")],
)
def test_players_are_told_the_cause_until_it_is_gone(tmp_path, monkeypatch, failing, told):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("solver_ai.web.tables.RETRY_SECONDS", 0.05)
    with serving(tmp_path) as site:
        ana = Visitor(site.port).start(mode="cooperative")
        ana.do("begin")
        ana.look(lambda parts: "Your turn" in parts["status"])
        with monkeypatch.context() as patch:
            patch.setattr(f"solver_ai.{failing}", full)
            ana.turn("guess", SECRET)
            ana.do("begin")
            assert "no space left" in ana.look(lambda parts: told in parts["status"])["status"].lower()
        ana.look(lambda parts: told not in parts["status"] and "Your turn" in parts["status"])
        stored(tmp_path, len)
