"""From a sentence to a rule. Start with `reader.py`.

`tokens.py` splits and respells, `vocabulary.py` finds the phrases, and `chart.py` joins them by a grammar
of `lexicons/`. `hearing.py` does that for one sentence, and `asides.py` finds its table talk. Meanings are
formulas with holes (`formulas.py`), which the grammars build with `conditions.py`, `likenesses.py`,
`numbers.py` and `sequences.py`. Then `references.py` and `statements.py` make one rule of the statements.
"""
