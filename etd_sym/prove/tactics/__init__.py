"""Ways to reduce a goal, or to bring in the facts that it needs. `reductions.py` has their order."""
