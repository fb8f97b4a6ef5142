"""A long run holds on to no more than a short one."""

import gc
import weakref

import solver_ai
from solver_agents.bayes import Bayes


def test_each_batch_frees_the_beliefs_of_the_last():
    beliefs, alive = weakref.WeakSet(), []

    class Counting(Bayes):
        def play(self, view):
            beliefs.add(self.belief(view).posterior)  # which has the large arrays
            alive.append(len(beliefs))
            return super().play(view)

    gc.disable()  # which may not run for many batches
    try:
        solver_ai.run(rule="card.face", agents=[Counting], rounds=40, batch_size=4, workers=1)
    finally:
        gc.enable()
    assert max(alive) == 1
