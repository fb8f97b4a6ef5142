"""The game: its modes and house rules, the engine, and the interfaces of the Master and the investigators.

Start with `game.py`, which is one round. The engine is `batch.py`: it plays many rounds on the arrays of
`state.py`, with the kernels of `turns.py`. `referee.py` judges guesses, `views.py` is what a seat sees,
`seats.py` asks agents for moves, and `scoring.py` and `log.py` make the results. `text_protocol.py` shows a
seat its view as text, and reads a reply.
"""
