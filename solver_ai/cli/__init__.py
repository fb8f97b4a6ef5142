"""The `solver` command line. Start with `main.py`.

The subcommands are in `run_commands.py`, `rule_commands.py` and `people_commands.py`. They share
`options.py`, `output.py` and `json_output.py`, and leave the work to the packages above.
"""
