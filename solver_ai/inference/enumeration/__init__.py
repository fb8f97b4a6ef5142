"""Listing every hypothesis that fits a table within a budget of bits. Start with `search.py`."""
