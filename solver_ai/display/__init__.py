"""Results for the eye: plots and the report. Start with `report.py`."""
