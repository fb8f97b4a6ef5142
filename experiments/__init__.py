"""The speed benchmark, and the studies behind `results/`."""
