"""Running `solver` and Python in processes of their own."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
PATIENCE = 240  # seconds; long enough to compile on a busy machine
SOLVER = [sys.executable, "-m", "solver_ai"]
# An agent's file. While the file `gate` names a number, it stalls once `run` has that many shards.
GATED = """
import os, pathlib, time
from solver_ai import Actions, BatchInvestigator
from tastes import FAVOURITES

class Gated(BatchInvestigator):
    def play(self, view):
        if folder := os.environ.get("TEST_FOLDER"):
            pathlib.Path(folder, f"worker-{os.getpid()}").touch()
            while stalled(pathlib.Path(folder)):
                pathlib.Path(folder, f"stalled-{os.getpid()}").touch()
                time.sleep(0.02)
        return view.held((view.random() * view.hand_size).astype(int))

    def act(self, view):
        print("thinking aloud")
        lucky = [(i, int(luck * 100)) for i, luck in enumerate(view.random()) if luck < 0.1]
        return Actions({i: FAVOURITES[luck % 2] for i, luck in lucky})

def stalled(folder):
    try:
        return len(list(folder.glob("run/rounds/part*"))) >= int((folder / "gate").read_text())
    except (OSError, ValueError):
        return False
"""


def write_agent(folder):
    """Put the gated agent and the file that it imports in a folder; returns how to name it."""
    (folder / "gated.py").write_text(GATED)
    (folder / "tastes.py").write_text("FAVOURITES = ['card.color == red', 'card.face']")
    return f"{folder / 'gated.py'}:Gated"


def start(command, folder, **environment):
    """Start a command in a folder, in a process group of its own."""
    environment = os.environ | {"TEST_FOLDER": str(folder)} | environment
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    # Tests that run in a shell's background ignore Ctrl-C, and a child would inherit that.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen(list(map(str, command)), cwd=folder, env=environment, **options)
    finally:
        signal.signal(signal.SIGINT, handler)


def finished(process, code=0):
    """A process's output and errors, once it has ended with this code."""
    out, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == code, err
    return out, err


def wait_for(condition, *processes):
    """Wait until `condition()` gives something, while these processes live."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        for process in processes:
            assert process.poll() is None, process.communicate()
        time.sleep(0.02)
    return value


def marked(folder, mark):
    """The processes in which the gated agent has left this mark."""
    return [int(file.name.partition("-")[2]) for file in folder.glob(f"{mark}-*")]
