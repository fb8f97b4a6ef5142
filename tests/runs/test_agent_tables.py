"""Agents' own tables, and options that are no part of a run's identity."""

import pandas as pd
import pytest

import solver_ai
from solver_ai import AgentError, Investigator

SMALL = {"rule": "card.face", "mode": "casual", "rounds": 5, "house_rules": {"card_limit": 4}}


class Diarist(Investigator):
    unrecorded = ("patience",)

    def __init__(self, table="diary", column="held", patience=1):
        self.table, self.column = table, column

    def play(self, view):
        card = view.hand[0]
        view.record(self.table, **{self.column: card.code}, face=card.rank if card.face else None)
        return card


def test_recorded_rows_are_placed_and_do_not_depend_on_the_batch(tmp_path):
    solver_ai.run(agents=[Diarist], out=tmp_path, batch_size=1, **SMALL)
    stored, whole = solver_ai.load(tmp_path), solver_ai.run(agents=[Diarist], **SMALL)
    diary, played = stored.table("diary"), stored.turns.query("turn > 0")
    pd.testing.assert_frame_equal(diary, whole.table("diary"))
    assert diary.held.tolist() == played.card.tolist()
    assert diary.seat.tolist() == played.seat.tolist()
    assert (diary.turn + 1).tolist() == played.turn.tolist()


@pytest.mark.parametrize("options", [{"table": "../up"}, {"table": "turns"}, {"column": "round"}])
def test_a_table_or_column_that_is_not_the_agents_to_name_stops_the_run(options):
    with pytest.raises(AgentError, match=r"can't name a table|filled in"):
        solver_ai.run(agents=[(Diarist, options)], **SMALL)


def test_an_unrecorded_option_may_change_when_a_run_resumes(tmp_path):
    for patience in (1, 2):
        agent = f"{__name__}:Diarist,patience={patience},column=top"
        results = solver_ai.run(sweep={"agents": [agent, "random"]}, out=tmp_path, **SMALL)
    assert results.agents()[0] == f"{__name__}:Diarist,column=top"
    assert "patience" not in (tmp_path / "manifest.json").read_text()


class Erratic(Investigator):
    def play(self, view):
        late = view.layout.cards[0].code != self.first
        values = {"error": "slow", "cost": 0.5, "note": "new", "code": "x"}
        view.record("calls", **values if late else {"error": None, "cost": 1, "code": 7})
        return view.hand[0]

    def __init__(self, first):
        self.first = first


def test_pandas_reads_a_table_whose_first_shard_shows_little(tmp_path):
    first = solver_ai.run(agents="random", **SMALL).turns.card[0]
    for rounds in (1, 5):
        results = solver_ai.run(
            agents=(Erratic, {"first": first}), out=tmp_path, batch_size=1, **SMALL | {"rounds": rounds}
        )
    for calls in (pd.read_parquet(tmp_path / "calls"), results.table("calls")):
        assert calls.error.isna().tolist() == calls.note.isna().tolist() == (calls.cost == 1).tolist()
        assert (set(calls.cost), set(calls.code), len(calls)) == ({1, 0.5}, {"7", "x"}, 15)
    assert results.table("calls", ["note"]).note.count() == calls.note.count()
