"""The game: its modes and house rules, the engine, and the interfaces of Master and investigators.

Start with `game.py`, one round. It stands on `batch.py`, whose moves are the kernels in `turns.py`, which
hold its arrays as `board.py` lays them out.
"""
