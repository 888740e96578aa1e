"""Where results go: files that must not be replaced, and streams that fail or obey control characters."""

import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import etd_sym
from etd_sym.checking import routes
from etd_sym.cli import app
from etd_sym.shipped import LEMMAS

PROOF = "% etd: let x : real\n% etd: claim a : x^2 \\ge 0\n"
MODEL = '{"gamma": 0.5, "P_pi": [[1]], "d_mu": [1]}'
WRITERS = {
    "out.json": ["check", "proof.tex", "--save-certificates"],
    "out.html": ["report", "proof.tex", "-o"],
    "out.tex": ["report", "proof.tex", "-o"],
    **{
        f"out.{form}": ["simulate", "model.json", "--expected", "--steps", "2", "--plot"]
        for form in ("png", "pdf", "svg")
    },
}
needs_posix = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs sh and /dev/full")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    write("\\input{empty}\n" + PROOF)
    write("", "empty.tex")
    write(PROOF, "unread.tex")
    write(MODEL, "model.json")


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    """Why a command was refused, which must be before any work and with no file changed."""
    monkeypatch.setattr(routes, "judge", None)
    monkeypatch.setattr("etd_sym.emphatic.simulation.simulation.simulate", None)

    def contents():
        return {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}

    def refused(*arguments):
        before, error = contents(), invoke(*arguments).exception
        assert isinstance(error, etd_sym.InputError)
        assert contents() == before
        return str(error)

    return refused


def in_shell(redirection, *arguments):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", sys.executable, "-m", "etd_sym", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("make", [os.rename, os.symlink, os.link])
def test_a_file_of_another_kind_is_not_replaced_under_any_name(refusal, name, make):
    make("unread.tex", name)
    assert "is not overwritten" in refusal(*WRITERS[name], name)


@pytest.mark.parametrize("name", ["out.json", "out.html"])
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_file_that_the_paper_loads_is_not_replaced_even_if_empty(refusal, name, link):
    link("empty.tex", name)
    assert "files to be read" in refusal(*WRITERS[name], name)


def test_a_forgotten_name_for_the_certificates_costs_no_file(refusal, write):
    assert "not a file of certificates" in refusal("check", "--save-certificates", "unread.tex", "proof.tex")
    assert "not a file of certificates" in refusal("verify", "--save-certificates", "model.json")
    assert "not a file of certificates" in refusal("verify", "--save-certificates", write(LEMMAS.read_text(), "l"))


def test_a_paper_into_which_a_report_was_pasted_is_not_taken_for_one(tmp_path, write):
    report = etd_sym.check(PROOF)
    report.save("out.tex")
    appendix = (tmp_path / "out.tex").read_text()
    with pytest.raises(etd_sym.InputError, match="not a report"):
        report.save(write("My thesis.\n" + appendix, "thesis.tex"))
    write(appendix.replace("\\begingroup", PROOF + "\\begingroup"), "out.tex")
    with pytest.raises(etd_sym.InputError, match="files to be read"):
        etd_sym.check("\\input{out}\n").save("out.tex")


def test_python_refuses_what_the_commands_refuse():
    report, simulation = etd_sym.check("proof.tex"), etd_sym.simulate("model.json", expected=True, steps=2)
    os.link("empty.tex", "out.html")
    os.link("model.json", "out.svg")
    for save, path in [
        (report.save_certificates, "empty.tex"),
        (report.save_certificates, "unread.tex"),
        (report.save, "out.html"),
        (simulation.plot, "out.svg"),
    ]:
        with pytest.raises(etd_sym.InputError, match="not overwritten"):
            save(path)
    with pytest.raises(etd_sym.InputError, match="null character"):
        report.save("a\0.html")


@pytest.mark.parametrize("name", WRITERS)
def test_an_empty_file_and_an_earlier_output_are_replaced_and_every_name_is_written(name, write, tmp_path):
    target, longest = write("", name), name.rjust(255, "x")
    assert invoke(*WRITERS[name], name).exit_code == 0
    target.write_bytes(target.read_bytes()[:-5])
    assert invoke(*WRITERS[name], name, WRITERS[name][-1], longest).exit_code == 0
    assert target.read_bytes() == (tmp_path / longest).read_bytes()


@pytest.mark.parametrize("name", WRITERS)
def test_a_name_that_cannot_be_written_is_refused(refusal, name):
    assert "too long" in refusal(*WRITERS[name], "x" * 300 + name)
    os.mkdir(name)
    assert "not a file" in refusal(*WRITERS[name], name)


def test_a_mistyped_proof_file_costs_no_certificates():
    invoke(*WRITERS["out.json"], "out.json")
    assert invoke("check", "typo.tex", "--save-certificates", "out.json").exit_code == 2
    assert etd_sym.replay("proof.tex", "out.json").accepted == ("a.1",)


@needs_posix
@pytest.mark.parametrize("redirection", ["> /dev/full", ">&-"])
@pytest.mark.parametrize("arguments", [["check", "proof.tex"], ["--help"]])
def test_output_that_cannot_be_written_gets_a_message(redirection, arguments):
    done = in_shell(redirection, *arguments)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "cannot write to standard output" in done.stderr


@needs_posix
@pytest.mark.parametrize("redirection", ["2> /dev/full", "2>&-"])
def test_standard_error_is_not_needed(redirection):
    done = in_shell(redirection, "check", "proof.tex", "--json")
    assert (done.returncode, json.loads(done.stdout)["steps"][0]["verdict"]) == (0, "proved")
    done = in_shell(redirection, "check", "proof.tex", "--require", "nothing")
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.parametrize(("formula", "status"), [("1 > 0", 0), ("1 < 0", 1)])
def test_a_closed_pipe_changes_neither_the_status_nor_the_files(formula, status):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "etd_sym", *WRITERS["out.json"], "out.json", "--formula", formula]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (done.returncode, done.stderr) == (status, b"")
    assert etd_sym.replay("proof.tex", "out.json").accepted == ("a.1",)


def test_a_control_character_in_a_quoted_line_is_spelled_out_and_the_mark_keeps_its_place():
    text = str(etd_sym.check("% etd: check\n\x1b[2J\x08\x9b\u202e \\[ y = 1 \\]\n"))
    quoted, mark = text.splitlines()[1:3]
    assert quoted.startswith("    [U+001B][2J[U+0008][U+009B][U+202E] ")
    assert quoted[mark.index("^")] == "y"


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", "\x1b.tex"],
        ["report", "\x1b.tex", "-o", "out.html"],
        ["analyze", "key.json"],
        ["check", "proof.tex", "--save-certificates", "\x1b.tex"],
    ],
)
def test_no_name_takes_a_control_character_to_the_terminal(run, write, arguments):
    write(PROOF + "% etd: claim b : y = \x1b\n", "\x1b.tex")
    write(json.dumps({"\x1b": 1}), "key.json")
    done = run(*arguments)
    assert "\x1b" not in done.stdout + done.stderr
    assert "001B" in done.stdout + done.stderr
