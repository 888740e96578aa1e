"""Markdown and notebooks, as the directives and formulas in them. Only `blocks` and `dollars` need markdown-it."""
