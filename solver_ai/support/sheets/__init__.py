"""Spreadsheets. `reading.py` finds a table in CSV, XLSX or ODS, and `writing.py` makes CSV or XLSX."""
