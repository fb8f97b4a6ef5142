"""From a sentence to a rule. Start with `reader.py`.

`tokens.py` splits and respells, `vocabulary.py` finds the phrases, and `chart.py` joins them by a grammar
of `lexicons/`. Meanings are formulas with holes: `formulas.py`, `conditions.py`, `sequences.py` and
`statements.py` build them.
"""
