"""Values that meet the assumptions, the search for counterexamples, and shrinking."""
