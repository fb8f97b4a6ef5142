"""Fixtures that every test file may use."""

import json
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from solver_ai.cli.main import main

# The same examples on every run, and no deadline: the first call of a kernel may compile it.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def state_folder(tmp_path_factory):
    """Servers keep their tables here, and not in the home folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOLVER_STATE", str(folder := tmp_path_factory.mktemp("state")))
        yield folder


@dataclass(frozen=True)
class Finished:
    """How a command ended."""

    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def solver(tmp_path, monkeypatch, capfd):
    """Runs a command in this process, in the empty folder `tmp_path`: `solver("check", "card.face")`."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        capfd.readouterr()
        code = main(list(map(str, arguments)))
        return Finished(code, *capfd.readouterr())

    return command
