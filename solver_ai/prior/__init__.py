"""The prior over rules: a probabilistic context-free grammar (PCFG) that scores, samples and mutates them.

Start with `grammar.py`. A rule is one of the `forms.py` filled with `conditions.py`. A condition is a subject
from `productions.py` and one of its `predicates.py`. Every choice is priced by `weights.py`, in *bits*:
minus the base-2 logarithm of its probability, which is its description length.
"""
