"""`solver serve`: the table and the workbench, in a browser.

Start with `app.py`, which lists the routes; `server.py` sets them up, and `site.py` is what they share.
`table_routes.py` turns requests into commands for a room, `tables.py` keeps rooms in play and in their
`journal.py`, and `table_view.py` is all that a browser is told of one. `workbench.py` is the designer's page,
and `rule_list.py` does the work on its list.
`pages.py` renders `templates/`, `guard.py` checks requests, and `background.py` does the slow work.
"""
