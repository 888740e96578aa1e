"""A repair is the author's text with one edit, so the text must come back unharmed."""

from pathlib import Path

import pytest

from etd_sym.repairing.repair import formula_of
from etd_sym.repairing.text import spell
from etd_sym.tex.document import read_file

FOLDERS = sorted(each for each in (Path(__file__).parent.parent / "claims").iterdir() if each.is_dir())


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_text_of_a_step_reads_as_the_step(folder):
    documents = [read_file(path) for path in sorted(folder.glob("*.tex"))[::4]]
    for step in (step for document in documents for claim in document.claims for step in claim.steps):
        formula = formula_of(step)
        assert formula, step.location
        assert step.source.relation(str(formula))[0] == step.relation, step.location


def test_the_spelling_needs_no_macro_of_the_author(step_of):
    step = step_of(
        r"let \bm{\theta} : vector; let x : real", r"\bigl\lVert\bm\theta\bigr\rVert_2^2 \geq -\dfrac12 x^{2}"
    )
    assert spell(step.source.left) == r"\|\boldsymbol{\theta}\|_2^2"
    assert spell(step.source.right) == r"-\frac{1}{2} x^2"
