"""The formal rule language. Start with `rule.py`.

Text goes through the parser in `syntax.py` and `typecheck.py` to the tree of `nodes.py`, which `bytecode.py`
compiles for the stack machine in `machine.py`. `automaton.py` searches a rule's trails, for `equivalence.py`
and `warnings.py`, and `probes.py` samples them. A feedback card matches the `elements.py` that `pruning.py`
leaves of a guess. `editing.py` makes rules from rules.
"""
