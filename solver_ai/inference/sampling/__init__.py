"""Finding hypotheses by random edits. Start with `regrowth.py`."""
