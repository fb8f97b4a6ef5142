"""The studies behind `docs/findings.md`, and the measurements behind the agents' and ratings' pages.

Each module's `study(workers)` writes one table to `results/`, and most a figure too. Start with `seats.py`,
the simplest; `common.py` holds what they share. `python -m experiments.rebuild NAME` runs one.
"""
