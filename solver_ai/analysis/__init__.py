"""What results mean: statistics, benchmarks, ratings, plots, the guide and reports."""
