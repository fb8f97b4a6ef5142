"""Files in a run's folder that are not its own."""

import json
import shutil

import pytest

import solver_ai

from .test_results import assert_same_tables
from .test_store import FORMAT_1, RUN, SECOND

LAST = "part-00000-00000000040.parquet"


@pytest.fixture
def out(tmp_path):
    return solver_ai.run(**RUN, out=tmp_path / "run").out


@pytest.fixture
def other(tmp_path):
    return solver_ai.run(**RUN | {"rounds": 80}, seed=1, out=tmp_path / "other").out


def loaded(folder):
    with pytest.warns(UserWarning, match="part") as caught:
        results = solver_ai.load(folder)
    return results, "\n".join(str(one.message) for one in caught)


def edit_manifest(folder, edit):
    manifest = json.loads((folder / "manifest.json").read_text())
    edit(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_another_runs_shard_is_named_left_out_and_kept(out, other):
    for table in ("rounds", "turns"):
        shutil.copy(other / table / SECOND, out / table)
    results, said = loaded(out)
    assert f"{SECOND} belongs to another run" in said
    assert len(results.rounds) == 30
    with pytest.warns(UserWarning, match="another run"), pytest.warns(UserWarning, match="is kept as"):
        assert_same_tables(solver_ai.run(**RUN, out=out), solver_ai.run(**RUN))
    for table in ("rounds", "turns"):
        assert (out / "set-aside/1" / table / SECOND).read_bytes() == (other / table / SECOND).read_bytes()


@pytest.mark.parametrize(
    ("run", "name", "copy"),
    [
        ("run", f"turns/{SECOND}", f"turns/{SECOND[:-8]} (conflicted copy).parquet"),
        ("run", f"turns/{SECOND}", f"calls/{SECOND}"),
        ("other", f"rounds/{SECOND}", "rounds/part-00000-00000000060.parquet"),
        ("run", "manifest.json", "manifest (partial copy).json"),
    ],
)
def test_an_unexpected_file_is_named_and_not_loaded(out, other, run, name, copy):
    (out / copy).parent.mkdir(exist_ok=True)
    shutil.copy(out.parent / run / name, out / copy)
    results, said = loaded(out)
    assert said.split("not loaded:")[1].strip() == copy
    assert (len(results.rounds), results.turns["round"].nunique()) == (50, 50)


def test_shards_past_an_edited_manifest_are_named(out):
    edit_manifest(out, lambda manifest: manifest.update(rounds=30))
    said = loaded(out)[1]
    assert f"rounds/{LAST}" in said
    assert f"{SECOND} ends at round 39" in said


@pytest.mark.parametrize(
    "edit",
    [
        lambda whole: whole["rule_lists"][0].reverse(),
        lambda whole: whole["cells"][0].update(mode="casual"),
        lambda whole: whole["cells"][0].update(swept={"card_limit": 11}),
        lambda whole: whole["cells"][0].update(agents=[{"name": "human"}] * 3),
    ],
)
def test_shards_of_format_1_must_fit_their_manifest(tmp_path, edit):
    folder = shutil.copytree(FORMAT_1, tmp_path / "run")
    edit_manifest(folder, lambda manifest: edit(manifest["configuration"]))
    assert "part-00000-00000000000.parquet belongs to another run" in loaded(folder)[1]


@pytest.mark.filterwarnings("error")
def test_the_users_own_files_and_unfinished_writes_are_not_named(out):
    for name in ("notes/mine.parquet", "rounds/.partial-1.parquet", "plot.png"):
        (out / name).parent.mkdir(exist_ok=True)
        (out / name).touch()
    assert len(solver_ai.load(out).rounds) == 50
