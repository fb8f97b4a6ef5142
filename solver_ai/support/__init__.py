"""What every package needs and none owns: errors, messages, text, files, randomness, caching, compiling.

Nothing here knows the game. Start with `errors.py`, and with `kernels.py` for compiled code.
"""
