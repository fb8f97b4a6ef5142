"""The `solver` command: thin commands, one file each. Start with `main.py`."""
