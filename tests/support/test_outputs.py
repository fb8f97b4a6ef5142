"""No command or call writes over a user's work."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

import solver_ai
from solver_ai import InputError
from solver_ai.support.outputs import RECORDS, write_output

RUN = "run", "--agent", "random", "--rule", "card.face", "--rounds", 4, "--workers", 1
GUIDE = "guide", "--rules", "rules.txt", "--workers", 1
COMMANDS = {
    "summary.csv": (*RUN, "--csv"),
    "summary.xlsx": (*RUN, "--csv"),
    "ratings.csv": ("rate", "card.face", "--workers", 1, "--out"),
    "ratings.xlsx": ("rate", "card.face", "--workers", 1, "--out"),
    "report.html": ("report", "played", "--out"),
    "profile.json": ("fit", "played", "--out"),
    "bench.png": ("bench", *RUN[1:], "--plot"),
    **{f"study.{suffix}": (*GUIDE, "--out") for suffix in ("html", "md", "csv")},
    **{f"box.{suffix}": (*GUIDE, "--edition", "box", "--out") for suffix in ("html", "pdf", "csv", "xlsx")},
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_replaces_its_own_file_until_that_is_edited(solver, name):
    Path("rules.txt").write_text("card.face")
    if "played" in COMMANDS[name]:
        solver(*RUN, "--agent", "human", "--log", "turns", "--out", "played")
    for _ in range(2):
        ran = solver(*COMMANDS[name], name)
        assert ran.code == 0, ran.err
    Path(name).write_bytes(edited := Path(name).read_bytes() + b" ")
    for lang, cause in (("en", "was edited"), ("pt", "foi editado")):
        ran = solver(*COMMANDS[name], name, "--lang", lang)
        assert (ran.code, cause in ran.err, Path(name).read_bytes()) == (2, True, edited)


def test_a_saved_grammar_spares_other_files(tmp_path):
    (path := tmp_path / "mine.json").write_text("{}")
    with pytest.raises(InputError, match="didn't write it"):
        solver_ai.Grammar().save(path)
    assert path.read_text() == "{}"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ((*RUN, "--csv", "mine.csv"), "didn't write it"),
        ((*RUN, "--csv", "r.ods"), "must end in .csv or .xlsx"),
        ((*RUN, "--csv", "mine.csv/r.csv"), "not a folder"),
        (("fit", "played", "--out", "p.xlsx"), "must end in .json"),
        (("guide", "--count", 3, "--out", "g.html", "--out", "mine.csv"), "didn't write it"),
    ],
)
def test_a_refusal_comes_before_any_work(solver, command, cause):
    Path("mine.csv").write_text("mine")
    ran = solver(*command)
    assert (ran.code, cause in ran.err, os.listdir()) == (2, True, ["mine.csv"])


def test_the_default_plot_of_a_benchmark_is_checked_before_playing(solver):
    command = "bench", *RUN[1:5], "--workers", 1, "--out", "b"
    solver(*command, "--rounds", 4)
    Path("b/bench.png").write_text("retouched")
    assert "was edited" in solver(*command, "--rounds", 8).err
    assert len(solver_ai.load("b").rounds) == 4


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_a_summary_named_xlsx_is_a_workbook_of_the_same_table(solver, lang):
    for name in ("r.csv", "r.xlsx"):
        solver(*RUN, "--lang", lang, "--csv", name)
    table = pd.read_csv("r.csv", **({"sep": ";", "decimal": ","} if lang == "pt" else {}))
    pd.testing.assert_frame_equal(pd.read_excel("r.xlsx", engine="calamine"), table, check_dtype=False)


def test_one_kind_of_output_does_not_replace_another(tmp_path):
    write_output({tmp_path / "a.csv": b"1"}, "guide")
    with pytest.raises(InputError, match="didn't write it"):
        write_output({tmp_path / "a.csv": b"2"}, "ratings")


def test_a_full_disk_leaves_every_file_as_it_was(tmp_path, monkeypatch):
    first, second = tmp_path / "a.md", tmp_path / "full" / "b.md"
    write_output({first: b"old"}, "guide")
    opened = Path.open

    def open_unless_full(path, mode="r", *others, **options):
        if mode == "wb" and path.parent.name == "full":
            raise OSError(28, "No space left on device")
        return opened(path, mode, *others, **options)

    monkeypatch.setattr(Path, "open", open_unless_full)
    with pytest.raises(InputError, match=r"b\.md: No space"):
        write_output({first: b"new", second: b"new"}, "guide")
    assert (first.read_bytes(), list(tmp_path.rglob(".partial*"))) == (b"old", [])
    write_output({first: b"new"}, "guide")


def test_records_move_with_their_folder_and_a_damaged_one_refuses(tmp_path):
    write_output({tmp_path / "here" / "a.md": b"1"}, "guide")
    path = Path(shutil.move(tmp_path / "here", tmp_path / "there"), "a.md")
    write_output({path: b"2"}, "guide")
    (path.parent / RECORDS / "a.md").write_text("[1")
    with pytest.raises(InputError, match="no record"):
        write_output({path: b"3"}, "guide")
    assert path.read_bytes() == b"2"


def test_a_link_is_followed_and_an_empty_file_is_filled(tmp_path):
    (real := tmp_path / "real.md").touch()
    (link := tmp_path / "link.md").symlink_to(real)
    write_output({link: b"1"}, "guide")
    assert (link.is_symlink(), real.read_bytes()) == (True, b"1")


def test_records_alone_dont_make_a_folder_unfit_for_a_run(solver):
    write_output({Path("out/a.md"): b"1"}, "guide")
    Path("out/a.md").unlink()
    assert solver(*RUN, "--out", "out").code == 0
