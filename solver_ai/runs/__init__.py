"""Experiments: their configuration, shards, workers and the result store."""
