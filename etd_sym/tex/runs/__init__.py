"""Expectations over a run, which become powers, sums and series of the transition matrix."""
