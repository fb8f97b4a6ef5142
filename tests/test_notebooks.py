"""The notebooks run and leave no files, their answers hold, and what is committed is clean."""

import json
import re

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from experiments.build_notebooks import NOTEBOOKS, executed

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def assert_clean(notebook):
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for cell in cells:
        assert not [out for out in cell.outputs if out.output_type == "error" or out.get("name") == "stderr"]
        pictures = [out.data.pop("image/png") for out in cell.outputs if "image/png" in out.get("data", {})]
        assert len(pictures) == cell.source.count("solver_ai.plot_")
        assert not re.search(r"/(tmp|home|root|Users|work|usr)/|\b0x[0-9a-f]{8}", json.dumps(cell.outputs))


@each_notebook
def test_a_notebook_runs_and_its_answer_holds(path, tmp_path):
    notebook = executed(path, tmp_path)
    assert notebook.metadata.claims
    assert list(tmp_path.iterdir()) == []  # for a reader, that is the folder of the notebooks
    assert_clean(notebook)


@each_notebook
def test_committed_outputs_are_complete_clean_and_small(path):
    assert_clean(nbformat.read(path, as_version=4))
    assert path.stat().st_size < 2_000_000 / len(NOTEBOOKS)


def test_a_false_claim_stops_the_build(tmp_path):
    cells = [nbformat.v4.new_code_cell("solved = 0.4")]
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata={"claims": ["solved > 0.5"]}), tmp_path / "n.ipynb"
    )
    with pytest.raises(CellExecutionError, match=r"solved > 0\.5"):
        executed(tmp_path / "n.ipynb", tmp_path)
