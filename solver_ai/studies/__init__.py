"""What rounds mean: statistics, summaries, benchmarks, ratings and advice.

Each file answers one public function. Start with `summary.py`.
"""
