"""The `solver` command line. Start with `main.py`.

Each subcommand has a file of its name, with its `command` and `EXAMPLES`. They share `options.py`,
`output.py` and `json_output.py`, and leave the work to the packages above.
"""
