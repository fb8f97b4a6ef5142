"""From a sentence to a rule. Start with `reader.py`."""
