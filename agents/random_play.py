"""`random`: plays any card, always draws, and never guesses."""

import numpy as np
from numpy.typing import NDArray

from solver_ai import BatchInvestigator, BatchView


class RandomPlay(BatchInvestigator):
    """The uniform random policy, the usual baseline of game-playing research (Lanctot et al., 2019)."""

    batch_size = 20_000  # it keeps nothing, and each batch has a fixed cost

    def play(self, view: BatchView) -> NDArray[np.integer]:
        return view.held((view.random() * view.hand_size).astype(np.intp))
