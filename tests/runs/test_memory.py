"""A long run holds on to no more than a short one."""

import gc
import weakref

import pytest

import solver_ai
from solver_agents.bayes import Bayes
from solver_agents.random_play import RandomPlay
from solver_ai.support import memory


def test_each_batch_frees_the_beliefs_of_the_last():
    beliefs, alive = weakref.WeakSet(), []

    class Counting(Bayes):
        def play(self, view):
            beliefs.add(self.belief(view)._posterior)  # which has the large arrays
            alive.append(len(beliefs))
            return super().play(view)

    gc.disable()  # a long run makes too few lasting objects to set the collector off
    try:
        solver_ai.run(rule="card.face", agents=[Counting], rounds=40, batch_size=4, workers=1)
    finally:
        gc.enable()
    assert max(alive) == 1


@pytest.mark.parametrize(("batches_per_sweep", "left"), [(8, 5), (1000, 20)])
def test_what_only_old_objects_keep_alive_is_freed_as_time_passes(monkeypatch, batches_per_sweep, left):
    kept, alive, batches = [], weakref.WeakSet(), []

    class Remembering(RandomPlay):
        def play(self, view):
            if view.cards_played[0] == 1:  # once in each batch, it lets go of what it kept in the last
                kept[:] = [note := Remembering()]
                note.itself = note
                alive.add(note)
                batches.append(None)
            return super().play(view)

    monkeypatch.setattr(memory, "process_time", lambda: len(batches))
    monkeypatch.setattr(memory, "SECONDS_PER_SWEEP", batches_per_sweep)
    gc.disable()
    try:
        solver_ai.run(rule="card.face", mode="casual", agents=[Remembering], rounds=20, batch_size=1)
        assert len(alive) == left
    finally:
        gc.enable()
