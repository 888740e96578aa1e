"""The value of a term: one walk, and the arithmetics that it runs in (exact, symbolic, mpmath and numpy)."""
