"""The manual's examples run, its links lead somewhere, and it lists the whole public API."""

import ast
import inspect
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pytest

import solver_ai

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_a_pages_python_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for code in blocks(page, "python"):
        if file := re.match(r"# (\w+\.py)\n", code):  # a block that the reader is to save
            Path(file[1]).write_text(code, "utf-8")
        exec(compile(code, page.name, "exec"), names)
    assert len(names) > 2


@pytest.mark.parametrize("page", [*PAGES, ROOT / "results" / "README.md"], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def written_docstring(thing):
    """From the source, since a dataclass or a named tuple without one makes up its `__doc__`."""
    if inspect.ismodule(thing):
        return thing.__doc__
    return ast.get_docstring(ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0])


def test_a_generated_docstring_does_not_count():
    @dataclass
    class Record:
        size: int

    class Row(NamedTuple):
        size: int

    assert Record.__doc__
    assert Row.__doc__
    assert (written_docstring(Record), written_docstring(Row)) == (None, None)


@pytest.mark.parametrize("name", solver_ai.__all__)
def test_every_public_name_has_a_docstring_and_a_place_in_the_manual(name):
    assert written_docstring(getattr(solver_ai, name))
    assert f"`{name}`" in (ROOT / "docs" / "api.md").read_text("utf-8")
