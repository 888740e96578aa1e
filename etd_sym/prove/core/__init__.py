"""Proofs under construction, what is known in a scope, and the one algorithm: a goal as a combination of facts."""
