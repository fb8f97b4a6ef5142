"""A table with people at it, as events, with no input or output. Start with `host.py`."""
