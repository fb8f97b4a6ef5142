"""The formal rule language: syntax, evaluation, equivalence, elements and warnings.

Start with `rule.py`. Text goes through `lexer`, `parser` and `typecheck` to `nodes`, and through
`bytecode` to the `machine`. `search` explores trails, for `equivalence`, `lint` and `automata`. `editing`
makes rules from rules, and `judging` holds many against a layout.
"""
