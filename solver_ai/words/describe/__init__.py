"""From a rule to a sentence. Start with `sentences.py`."""
