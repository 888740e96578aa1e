"""Proved claims, used at other values of their symbols."""
