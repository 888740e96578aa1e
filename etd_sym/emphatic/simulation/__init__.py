"""Running emphatic TD and plain off-policy TD on a model, from samples or in expectation."""

# Here, so that the command line can show them without importing numpy.
DEFAULT_STEPS = 20_000
DEFAULT_RUNS = 20
