"""Tries to make the checker prove something false. docs/trust.md has the commands and the counts."""
