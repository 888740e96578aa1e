"""The search for counterexamples, and their shrinking."""
