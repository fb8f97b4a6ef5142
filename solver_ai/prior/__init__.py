"""The weighted grammar: which rules come to mind, and how readily. It scores, samples and mutates them.

Start with `grammar.py`. A rule is one of the `forms` filled with `conditions`; a condition is a subject
from `productions` and one of its `predicates`. Every choice has a weight in `weights`, set by `Grammar.fit`.
Rules are the language's own nodes throughout; `templates` adds the few that only the grammar needs.
"""
