"""What every output shows of how a file was read: warnings, premises, dropped text, and claims read in part."""

import html
import json
import shutil
import subprocess
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import etd_sym
from etd_sym.cli import app
from etd_sym.report.outline import outline
from etd_sym.report.paper import paper_text
from etd_sym.report.rendering import html_page, latex_appendix
from etd_sym.terms import Location, ReadError, ReadWarning
from etd_sym.tex.document import read_text, standard_claims

PROOF = r"""% etd: let x : real
% etd: claim other : x = x
% etd: assume x > 7
% etd: claim c : x + 4 \ge x + 3 \ge x + 2 \ge x + 1 \ge x
"""
DROPPED = "\\text{<b>since</b>} $x$ 50% \\input{nothing}\n\x1b[2J"
FORMS = [
    str,
    lambda report: paper_text(report, verbose=True).plain,
    html_page,
    latex_appendix,
    lambda report: html.unescape(report._repr_markdown_()),
]


def warning(message, claim=None):
    return ReadWarning(Location("p.tex", 2, 5), message, "the quoted line", claim)


def error(message):
    return ReadError(Location("p.tex", 4, 5), message, "the faulty line", "c")


@pytest.fixture
def read_as(monkeypatch):
    """Has every file read as PROOF, with these remarks, and with the chain's steps changed by `steps`."""

    standard_claims()  # read now, or the process would keep PROOF as its standard lemmas

    def deliver(steps=tuple, **remarks):
        document = read_text(PROOF)
        other, chain = document.claims
        document = replace(document, claims=(other, replace(chain, steps=tuple(steps(chain.steps)))), **remarks)
        monkeypatch.setattr("etd_sym.tex.document.read_file", lambda _: document)

    return deliver


def check(**options):
    return etd_sym.check("p.tex", jobs=1, **options)


def with_reading(steps):
    first, *rest = steps
    return [replace(first, premises=first.context.assumptions, dropped=(DROPPED,)), *rest]


def test_every_output_shows_each_warning_once_and_keeps_the_verdicts(read_as):
    read_as(warnings=(warning("a general doubt"), warning("a doubt of its own", "c")))
    report = check()
    assert (report.ok, report.counts) == (True, {"proved": 5})
    for form in FORMS:
        assert [form(report).count(each.message) for each in report.warnings] == [1, 1]
    assert "p.tex:2:5: warning: a general doubt\n    the quoted line\n        ^" in str(report)
    assert repr(report) == "<Report of 5 steps: 5 proved; 2 warnings>"
    assert report.to_json()["warnings"][0] == {"file": "p.tex", "line": 2, "column": 5, "message": "a general doubt"}
    assert [entry.result.claim.id for entry in outline(report).flagged] == ["c"]


def test_the_warnings_of_claims_that_were_not_chosen_are_left_out(read_as):
    read_as(warnings=(warning("general"), warning("chosen", "c"), warning("not chosen", "other")))
    assert [each.message for each in check(only="c").warnings] == ["general", "chosen"]


@pytest.mark.parametrize(
    ("remarks", "status"),
    [({}, 0), ({"warnings": (warning("hm"),)}, 1), ({"warnings": (warning("hm"),), "errors": (error("no"),)}, 2)],
)
def test_a_strict_check_fails_on_a_warning(read_as, remarks, status):
    read_as(**remarks)
    assert check(strict=True).exit_status == etd_sym.verify(strict=True, jobs=1).exit_status == status


@pytest.mark.parametrize("command", [["check", "p.tex"], ["verify"], ["report", "p.tex", "-o", "out.html"]])
def test_each_command_quotes_a_warning_and_can_be_strict(read_as, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    read_as(warnings=(warning("hm"),))
    lenient, strict = (CliRunner().invoke(app, [*command, "--jobs", "1", *more]) for more in ([], ["--strict"]))
    assert (lenient.exit_code, strict.exit_code) == (0, 1)
    assert "warning: hm\n    the quoted line" in lenient.output


def test_premises_and_dropped_text_are_shown_with_their_step(read_as):
    read_as(with_reading)
    report = check()
    first, second = json.loads(json.dumps(report.to_json()))["steps"][1:3]
    assert (first["premises"], first["dropped"]) == (["x > 7"], [DROPPED])
    assert (second["premises"], second["dropped"]) == ([], [])
    assert str(report["c.1"]).splitlines()[2:] == [
        "    premise  x > 7",
        r"    dropped  \text{<b>since</b>} $x$ 50% \input{nothing} [U+001B][2J",
    ]
    for form in FORMS:
        assert [form(report).lower().count(word) for word in ("premise", "dropped", "since")] == [1, 1, 1]
    assert "<b>since" not in html_page(report) + report._repr_markdown_()
    assert outline(report).entries[1].context.assumptions == ()


def test_a_claim_that_is_read_in_part_shows_its_steps_and_its_errors_and_has_no_verdict(read_as):
    read_as(lambda steps: steps[2:], errors=(error("first fault"), error("second fault")))
    report = check()
    assert (report.exit_status, [step.id for step in report]) == (2, ["other.1", "c.3", "c.4"])
    for form in FORMS:
        assert [words for words in ("c.3", "c.4", "first fault", "second fault") if words not in form(report)] == []
    assert all("cannot be read in part" in form(report) for form in FORMS[:4])
    assert [entry.result.verdict for entry in outline(report).flagged] == [None]


def test_a_chain_is_not_drawn_across_a_gap(read_as):
    read_as(lambda steps: (steps[0], *steps[2:]), errors=(error("a fault"),))
    rows = outline(check()).entries[1].rows
    assert [(row.continues, row.is_continued) for row in rows] == [(False, False), (False, True), (True, False)]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_appendix_compiles_with_all_of_these(read_as, tmp_path):
    read_as(with_reading, errors=(error(DROPPED),), warnings=(warning(DROPPED), warning(DROPPED, "other")))
    check().save(tmp_path / "out.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "out.tex"]
    assert b"Output written" in subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).stdout
