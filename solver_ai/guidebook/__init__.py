"""Choosing, wording and setting the guide of suggested rules. Start with `guide.py`."""
