"""Which cards a literal allows next: those for which it is not surely false."""

from ...support.kernels import Array, helper, inline, lean_kernel
from .arrays import Judging
from .circuit import SITUATIONS, Bench, surely

STALE = -1  # as a bench's word: its situations are yet to be laid out


@inline
def look_after(bench: Bench, length: int) -> None:
    """Turn to the cards that might follow `bench.trail[:length]`."""
    bench.setting[0]["length"], bench.setting[0]["word"] = length, STALE


@inline
def allowed(judging: Judging, bench: Bench, literal: int, word: int) -> int:
    """One word of those cards that a literal allows, as bits."""
    length, place = bench.setting[0]["length"], judging.tabled[literal]
    if place >= 0:
        return judging.after_prev[place, bench.trail[length - 1] + 1 if length else 0, word]
    return _worked_out(judging, bench, literal, word)


@helper
def _worked_out(judging: Judging, bench: Bench, literal: int, word: int) -> int:
    setting, first = bench.setting[0], SITUATIONS * word
    cards = min(judging.circuit.cards - first, SITUATIONS)
    if setting["word"] != word:
        setting["word"], setting["situations"], setting["clock"] = word, cards, setting["clock"] + 1
        setting["alike"] = True
    ruled_out = surely(judging.circuit, bench, judging.wires[literal] ^ 1)
    return ~ruled_out & ((1 << cards) - 1 if cards < SITUATIONS else -1)


@lean_kernel
def tabulate(judging: Judging, bench: Bench, literals: Array) -> None:
    """Fill `judging.after_prev` for some literals that read only the card and the previous one."""
    for before in range(judging.after_prev.shape[1]):
        bench.trail[0] = max(before - 1, 0)
        look_after(bench, min(before, 1))
        for word in range(judging.after_prev.shape[2]):
            for place in range(len(literals)):
                judging.after_prev[place, before, word] = _worked_out(judging, bench, literals[place], word)
