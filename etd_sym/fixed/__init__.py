"""Proofs at fixed sizes, with every entry a variable: exact polynomial algebra first, and then z3."""
