"""Experiments: their configuration, shards, workers and the store.

Start with `runner.py`. An `experiment` becomes a `plan`, which is played in `shards` into a `store`.
"""
