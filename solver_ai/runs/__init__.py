"""Running experiments, and storing and reading their results.

Start with `runner.py`: an `experiment` becomes a `plan`, whose `shards` are played by `workers` or a
`cluster` and written to a `store` beside a `manifest`. `results.py` and `replay.py` read them back.
`plugins.py` loads users' agents and Masters. `playtests.py` stores the rounds that people played.
"""
