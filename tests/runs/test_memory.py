"""A long run holds on to no more than a short one."""

import gc
import weakref

import solver_ai
from solver_agents.bayes import Bayes
from solver_agents.random_play import RandomPlay
from solver_ai.support.memory import BATCHES_PER_SWEEP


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


def test_a_long_run_frees_what_only_old_objects_keep_alive():
    kept, alive = [], weakref.WeakSet()

    class Remembering(RandomPlay):
        def play(self, view):
            if view.cards_played[0] == 1:  # once in each batch, it lets go of what it kept in the last
                kept[:] = [note := Remembering()]
                note.itself = note
                alive.add(note)
            return super().play(view)

    gc.disable()
    try:
        rounds = 2 * BATCHES_PER_SWEEP + 2
        solver_ai.run(rule="card.face", mode="casual", agents=[Remembering], rounds=rounds, batch_size=1)
    finally:
        gc.enable()
    assert 0 < len(alive) <= BATCHES_PER_SWEEP + 1
