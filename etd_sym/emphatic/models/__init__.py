"""Markov decision processes with a target and a behaviour policy: reading them, and checking that they make sense."""
