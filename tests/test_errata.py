"""Holds docs/errata.md to `verify`, and evaluates the counterexamples that the page gives."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

from etd_sym import verify
from etd_sym.checking.counterexamples import describe
from etd_sym.refute.findings import confirm
from etd_sym.shipped import PROOFS
from etd_sym.terms import Array, Assignment, sets_of
from etd_sym.tex.document import read_file

PAGE = (Path(__file__).parent.parent / "docs" / "errata.md").read_text(encoding="utf-8")
SUMMARY = re.findall(r"^\| \[\d+\].* \| `(\S+)` \| (.+) \| `(\S+)` \|$", PAGE, re.MULTILINE)
COUNTEREXAMPLES = re.findall(r"^\| `(\S+)` \| (.+) \| (.+) \| (.+) \|$", PAGE, re.MULTILINE)
SECTIONS = PAGE.split("\n## ")[1:]

CLAIMS = {claim.id: claim for claim in read_file(PROOFS / "paper.tex").claims}
STEPS = {step.id: step for claim in CLAIMS.values() for step in claim.steps}
ERRATA = [claim for claim in CLAIMS.values() if claim.expected or claim.expects_error]


def as_in_json(text):
    return None if text == "no value" else json.loads(re.sub(r"[^\[\], ]+", r'"\g<0>"', text))


def assignment_for(step, values):
    symbols = {symbol.name: symbol for symbol in step.context.symbols}
    sizes, entries = dict(step.context.fixed_sizes), {}
    states = {index: int(values[index.name]) for index in step.context.states if index.name in values}
    for name, value in values.items():
        if name not in symbols:
            continue
        rows = [row if isinstance(row, list) else [row] for row in (value if isinstance(value, list) else [value])]
        entries[symbols[name]] = Array.from_rows([list(map(Fraction, row)) for row in rows])
        for size, length in zip(symbols[name].shape, (len(rows), len(rows[0])), strict=True):
            if len(sets_of(size)) < 2:
                assert length == (sizes.setdefault(size, length) if isinstance(size, str) else size)
    return Assignment(sizes, entries, states)


def test_the_page_has_the_errata_verdicts_and_repairs_of_verify():
    repairs = {erratum: claim.id for claim in CLAIMS.values() for erratum in claim.repairs}
    report = verify(only=[*(claim.id for claim in ERRATA), *repairs.values()])

    def verdicts(claim):
        return [report[step.id].verdict for step in claim.steps]

    assert report.ok
    assert [
        (claim.id, ", ".join(verdicts(claim)) or "cannot be read", repairs[claim.id]) for claim in ERRATA
    ] == SUMMARY
    assert {verdict for repair in repairs.values() for verdict in verdicts(CLAIMS[repair])} == {"proved"}
    assert [step.id for step in report.steps if step.counterexample] == [row[0] for row in COUNTEREXAMPLES]


def test_each_section_shows_the_formulas_that_are_checked():
    for section, (erratum, _, repair) in zip(SECTIONS, SUMMARY, strict=True):
        shown = re.findall(r"```math\n(.*?)\n```", section, re.DOTALL)
        checked = [re.sub(r"\\tag\{\d+\}", "", CLAIMS[name].source).rstrip(" .") for name in (erratum, repair)]
        assert shown in (checked, checked[:1])


@pytest.mark.parametrize(("step_id", "at", "left", "right"), COUNTEREXAMPLES, ids=[row[0] for row in COUNTEREXAMPLES])
def test_the_step_fails_at_the_values_on_the_page(step_id, at, left, right):
    step = STEPS[step_id]
    values = {name: as_in_json(text) for name, text in re.findall(r"\$(.+?)\$ = (.+?)(?:, (?=\$)|$)", at)}
    finding = confirm(step, assignment_for(step, values))
    assert finding.verdict == ("undefined" if "no value" in (left, right) else "refuted")
    found = describe(step, finding.assignment)
    # The page writes a table as a matrix, which `confirm` takes as it is, and leaves the sizes to be counted.
    others = {each.name for each in step.context.symbols if each.entry} | {each.name for each in step.context.states}
    assert all(found.values[name] == value for name, value in values.items() if name not in others)
    assert {name for name in found.relevant if not name.startswith("|")} <= set(values)
    assert (found.lhs, found.rhs) == (as_in_json(left), as_in_json(right))
