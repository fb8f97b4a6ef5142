"""The game in a terminal, as a front over `hosting`. Start with `session.py`."""
