"""Arithmetic and solvers that know nothing of terms."""
