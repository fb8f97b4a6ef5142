"""The shipped investigators, one to a file, built on the public API of `solver_ai` alone.

Start with `random_play.py`, the smallest, and `bayes.py`, the strongest.
"""
