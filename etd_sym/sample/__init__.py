"""Exact values that meet the declarations and assumptions of a context."""
