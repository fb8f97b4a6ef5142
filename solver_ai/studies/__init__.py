"""Analysis of played rounds: summaries, benchmarks, standings, difficulty ratings and advice.

Start with `summary.py`. It reads a run's `measures` shard by shard, adds them up in an `accumulator`, and
gets its confidence intervals from `statistics`.
"""
