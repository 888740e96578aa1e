"""Check each step of a reinforcement-learning proof written in LaTeX."""
