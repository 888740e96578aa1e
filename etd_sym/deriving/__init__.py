"""Closed forms: of the paper's quantities by name, and of any formula in its notation."""
