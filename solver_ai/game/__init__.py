"""The game: house rules, batch state, turns, scoring and the investigator interfaces."""
