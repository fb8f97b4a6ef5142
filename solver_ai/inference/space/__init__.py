"""A deck's hypotheses as arrays. Start with `tables.py`, then `space.py`."""
