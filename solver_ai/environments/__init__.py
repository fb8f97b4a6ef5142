"""Environments for learners: a round as numbers for PettingZoo and Gymnasium, or as text.

`episodes.py` deals the rounds. `encoding.py` turns views and moves into numbers for `aec.py` (PettingZoo) and
`vector.py` (Gymnasium), whose public face is `solver_ai/pettingzoo.py`. The other files stand on `text.py`.
"""
