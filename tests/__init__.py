"""Tests of behaviour; none is timed."""
