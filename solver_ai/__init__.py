"""Solver AI."""
