"""Plots in one style. Each returns a matplotlib figure; none touches pyplot or the global settings."""
