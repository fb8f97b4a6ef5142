"""The cache folder's size limit."""

import os

import pytest

from solver_ai.support import cache


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Files of 1 kB each, the oldest first."""
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(cache, "_kernels_in_use", set())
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
    assert before - left(folder) == {"a.nbc", "space-b.npz"}


def test_replies_strangers_files_and_what_is_in_use_always_stay(folder, monkeypatch):
    monkeypatch.setenv("SOLVER_CACHE_MB", "0")
    cache.used(folder / "kernels" / ("0" * 16), written=False)
    cache.used(folder / "space-a.npz")
    assert left(folder) == {"reply.json", "mine.npz", "a", "a.nbc", "space-a.npz"}


def test_a_limit_that_is_no_number_is_named(folder, monkeypatch):
    monkeypatch.setenv("SOLVER_CACHE_MB", "lots")
    with pytest.warns(UserWarning, match="SOLVER_CACHE_MB.*lots"):
        cache.used(folder / "space-a.npz")
    assert len(left(folder)) == 8
