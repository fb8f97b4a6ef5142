"""Games with people at the table, for both the terminal and the browser. Nothing here prints or waits.

Start with `host.py`, which runs one round and reports it as events. `room.py` seats people and agents and
deals them round after round. `planning.py` makes the room for `solver play` from a run's options.
`advice.py` helps a person whose typed rule wasn't understood.
"""
