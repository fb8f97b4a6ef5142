"""From a sentence to a rule. Start with `reader.py`.

`tokens.py` splits and respells, `vocabulary.py` finds the phrases, and `chart.py` joins them by a grammar
of `lexicons/`. `hearing.py` does that for one sentence: `senses.py` drops unlikely senses, and `asides.py`
finds the table talk. Meanings are formulas with holes (`formulas.py`), which the grammars build with
`conditions.py`, `likenesses.py`, `numbers.py` and `sequences.py`. Then `references.py` and `statements.py`
make one rule of the statements. `plausibility.py` drops the readings that nobody would mean, and
`moods.py` those of a sentence that states no rule.
"""
