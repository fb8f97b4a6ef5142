"""The cache folder: its place, and its size limit."""

import os
import sys

import pytest

from solver_ai.support import cache
from tests.processes import SOLVER, finished, start


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Files of 1 kB each, the oldest first."""
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    names = ["llm/reply.json", "mine.npz", "kernels/notes/a", "space-a.npz", f"kernels/{'0' * 16}/a.nbc"]
    for age, name in enumerate([*names, "space-b.npz", "space-c.npz", "space-d.npz"]):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(1000))
        os.utime(path.parent if "/" in name else path, (age, age))
    return tmp_path


def left(folder):
    return {path.name for path in folder.rglob("*") if path.is_file()}


def test_the_least_recently_used_go_first(folder, monkeypatch):
    monkeypatch.setenv("SOLVER_CACHE_MB", "0.0035")
    before = left(folder)
    cache.used(folder / "space-a.npz", written=False)
    cache.used(folder / "space-d.npz")
    assert before - left(folder) == {"space-b.npz"}


def test_replies_users_files_kernels_and_what_is_in_use_always_stay(folder, monkeypatch):
    monkeypatch.setenv("SOLVER_CACHE_MB", "0")
    cache.used(folder / "space-a.npz")
    assert left(folder) == {"reply.json", "mine.npz", "a", "a.nbc", "space-a.npz"}


def test_a_limit_that_is_no_number_is_named(folder, monkeypatch):
    monkeypatch.setenv("SOLVER_CACHE_MB", "lots")
    with pytest.warns(UserWarning, match="SOLVER_CACHE_MB.*lots"):
        cache.used(folder / "space-a.npz")
    assert len(left(folder)) == 8


@pytest.mark.skipif(sys.platform == "win32", reason="Windows doesn't take its folders from the environment")
@pytest.mark.parametrize(
    ("variable", "inside"),
    [("SOLVER_CACHE", ""), ("XDG_CACHE_HOME", "solver-ai"), ("HOME", ".cache/solver-ai")],
)
def test_the_folder_is_where_releases_kept_their_replies(tmp_path, monkeypatch, variable, inside):
    monkeypatch.setenv("SOLVER_CACHE", "")
    monkeypatch.setenv("XDG_CACHE_HOME", "")
    monkeypatch.setenv(variable, str(tmp_path))
    assert cache.cache_folder.__wrapped__() == tmp_path / inside


@pytest.mark.skipif(sys.platform == "win32", reason="Windows doesn't take its folders from the environment")
def test_a_home_that_cannot_be_written_is_an_error_that_names_the_variable(tmp_path):
    (tmp_path / "home").touch()  # a file in the way, since root ignores permissions
    machine = {"SOLVER_CACHE": "", "XDG_CACHE_HOME": "", "HOME": str(tmp_path / "home")}
    _, err = finished(start([*SOLVER, "check", "card.face"], tmp_path, **machine), 2)
    assert ("set SOLVER_CACHE" in err, len(err.splitlines())) == (True, 1)
