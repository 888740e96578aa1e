"""The shipped proof files read as they should. Their verdicts are tested with `verify`."""

import pytest

from etd_sym.shipped import PROOFS
from etd_sym.tex.document import read_file, read_text

RESULTS = [path for path in sorted(PROOFS.glob("*.tex")) if path.read_text().startswith("% etd: use notation")]


@pytest.mark.parametrize("path", [*RESULTS, PROOFS / "paper.tex", PROOFS / "beyond.tex"], ids=lambda path: path.name)
def test_each_file_reads_alone_and_leaves_no_display_unchecked(path):
    document = read_file(path)
    assert [str(error) for error in document.errors if not error.expected] == []
    assert document.unchecked_displays == 0


def test_the_paper_holds_every_result_once():
    separately = [claim.id for path in RESULTS for claim in read_file(path).claims]
    assert sorted(claim.id for claim in read_file(PROOFS / "paper.tex").claims) == sorted(separately)


def test_every_erratum_has_a_repair():
    claims = read_file(PROOFS / "paper.tex").claims
    errata = {claim.id for claim in claims if claim.expected or claim.expects_error}
    assert errata and errata == {name for claim in claims for name in claim.repairs}


def test_use_etd_assumes_only_the_ranges_of_gamma_and_lambda():
    (claim,) = read_text("% etd: use etd\n% etd: claim mine : f > 0").claims
    sides = {side for assumption in claim.steps[0].context.assumptions for side in assumption.sides}
    assert {side.name for side in sides if hasattr(side, "name")} == {r"\gamma", r"\lambda"}


def test_use_etd_takes_none_of_the_names_of_an_mdp():
    """A certificate tells namesakes apart by their count, so one that was saved earlier would stop replaying."""
    (claim,) = read_text("% etd: use etd\n% etd: let P, R, a, s, t, \\pi : real\n% etd: claim mine : f > 0").claims
    assert {symbol.serial for symbol in claim.steps[0].context.symbols} == {0}
