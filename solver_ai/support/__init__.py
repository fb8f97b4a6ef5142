"""Code that every package needs and that knows nothing of the game.

Start with `errors.py` and `messages.py`. Users' files are read by `text.py`, `tables.py` and `toml_files.py`,
and written by `outputs.py`. Results are shown by `document.py` and `console.py`. Compiled code uses `jit.py`.
"""
