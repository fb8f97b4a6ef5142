"""Environments for learners: a round behind PettingZoo's and Gymnasium's interfaces.

`encoding.py` turns views and moves into numbers. `aec.py` is the PettingZoo environment, and `vector.py`
the Gymnasium one. Users reach them through `solver_ai/pettingzoo.py`.
"""
