"""Finding hypotheses by random edits. Start with `revision.py`."""
