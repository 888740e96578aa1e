"""Results for people and programs: terminal, LaTeX."""
