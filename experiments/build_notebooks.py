"""Execute the notebooks and store their outputs: `python -m experiments.build_notebooks [NOTEBOOK ...]`.

A notebook's metadata lists, under `claims`, Python expressions that its prose relies on. They are checked
after the last cell, so that an answer can't drift away from the outputs above it.
"""

import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))


def executed(path: Path, folder: Path) -> nbformat.NotebookNode:
    """The notebook, run in `folder`. Raises if a cell fails or a claim is false."""
    notebook = nbformat.read(path, as_version=4)
    checks = [f"assert {claim}, {claim!r}" for claim in notebook.metadata.get("claims", [])]
    notebook.cells.append(nbformat.v4.new_code_cell("\n".join(checks)))
    where = {"metadata": {"path": str(folder)}}
    NotebookClient(notebook, timeout=600, record_timing=False, resources=where).execute()
    notebook.cells.pop()
    notebook.metadata["language_info"] = {"name": "python"}  # not this machine's version
    return notebook


def main(paths: list[Path]) -> None:
    for path in paths:
        start = time.perf_counter()
        with tempfile.TemporaryDirectory() as folder:
            nbformat.write(executed(path, Path(folder)), path)
        print(f"{path.name}: {time.perf_counter() - start:.0f} s, {path.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or NOTEBOOKS)
