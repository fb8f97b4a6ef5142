"""`solver serve`: the table and the workbench, in a browser.

Start with `app.py`, which lists the addresses; `server.py` sets it up. A page is HTML from `templates/`, in
parts that `static/page.js` swaps in. `table_routes.py` brings deeds to a room of `hosting`, `live.py` keeps
each room in play and in its `journal.py`, and `table_view.py` is all that a browser is told of it.
`guard.py` checks requests, and `background.py` keeps slow work away from the games.
"""
