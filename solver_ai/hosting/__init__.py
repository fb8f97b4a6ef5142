"""A table with people at it, as events, with no input or output.

`host.py` runs one round and tells it in the `events.py`; start there. For the terminal, `sitting.py` deals
rounds one after another and stores each, and `planning.py` makes a sitting from a front's options.
For several people at once, `room.py` takes the `deeds.py` of its `members.py`, one `room_round.py` at a time.
"""
