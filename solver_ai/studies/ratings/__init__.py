"""How hard a rule is to deduce. Start with `rating.py`."""
