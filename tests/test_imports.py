"""What `lint-imports` can't see: a name imported from the lazy root hides the file that it is in."""

import ast
import sys
from pathlib import Path

import solver_ai

from .processes import finished, start

LIBRARY = Path(solver_ai.__file__).parent


def names_from_the_root(file):
    depth = len(file.relative_to(LIBRARY).parts)
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and (node.level, node.module) in (
            (depth, None),
            (0, "solver_ai"),
        ):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name == "solver_ai")


def test_the_library_takes_only_its_version_from_its_root():
    taken = {(file.name, name) for file in LIBRARY.rglob("*.py") for name in names_from_the_root(file)}
    assert {(file, name) for file, name in taken if name != "__version__"} == set()
    assert taken


def test_a_run_on_a_warm_cache_imports_neither_pandas_nor_what_numba_compiles_with(tmp_path):
    script = "import sys; from solver_ai.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    run = [sys.executable, "-c", script, "run", "--rule", "card.face", "--rounds", 1, "--workers", 1, "--out"]
    finished(start([*run, "cold"], tmp_path))
    modules = finished(start([*run, "warm"], tmp_path))[0].split()
    assert "solver_ai.studies.summary" in modules
    assert not {"pandas", "numba.np.arraymath"} & set(modules)
