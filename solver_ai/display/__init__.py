"""Plots of runs, rankings and single rounds, and the HTML report that gathers them.

Start with `run_plots.py`. What all plots share is in `style.py` and `labels.py`.
"""
