"""The reader: a semantic parser from a sentence to a rule. Start with `reader.py`.

`vocabulary.py` tokenizes, corrects spelling, finds the phrases and loads the grammars of `lexicons/`, by
which `chart_parser.py` joins them. `parsed_sentence.py` runs both on one sentence, once `senses.py` has
dropped unlikely word senses and `table_talk.py` has found the asides. Meanings are the formulas with holes of
`formulas.py`, built by the semantic actions in `connectives.py`, `comparisons.py`, `numbers.py` and
`sequences.py`. `statements.py` joins a sentence's statements into a rule. `plausibility.py` drops the parses
that nobody would mean, and `non_rules.py` the sentences that state no rule.
"""
