"""Where the proof files that come with the package are."""

from os.path import abspath
from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries them inside the package; a checkout keeps them beside it.
PROOFS = _PACKAGE / "proofs" if (_PACKAGE / "proofs").is_dir() else _PACKAGE.parent / "proofs"

# What `use etd` loads.
ETD = PROOFS / "etd.tex"

# What `use mdp` and `use cost-mdp` load.
CHAPTERS = {name: PROOFS / f"{name}.tex" for name in ("mdp", "cost-mdp")}

# The standard lemmas, which the prover may use in any file.
LEMMAS = PROOFS / "lemmas.tex"

# The lemmas about definiteness, eigenvalues and induced norms.
MATRICES = PROOFS / "matrices.tex"

# The laws of powers, which the prover may use in any step with time.
POWERS = PROOFS / "powers.tex"

# What `verify` checks: the paper, and the results that go beyond it.
PAPER = (PROOFS / "paper.tex", PROOFS / "beyond.tex")

_CHAPTER_FILES = {abspath(path): name for name, path in CHAPTERS.items()}


def chapter_in(file: str) -> str | None:
    return _CHAPTER_FILES.get(abspath(file))
