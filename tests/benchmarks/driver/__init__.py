"""Builds the benchmark programs, interleaves their runs and reports the figures."""
