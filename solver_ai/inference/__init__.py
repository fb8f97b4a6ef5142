"""Bayesian inference: from the evidence on a table to a posterior over rules, and from that to moves.

Start with `belief.py`, which agents use. `posterior.py` updates the hypotheses that `search.py` enumerates
from the conditions in `library.py`, and `decisions.py` chooses a card, a guess or a swap.
"""
