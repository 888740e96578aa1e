import copy
import json
import lzma
import random
import subprocess
import sys
from pathlib import Path

import pytest

import etd_sym
from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.replay import Replayer
from etd_sym.tex.document import read_text

PROOF = r"""% etd: let \gamma : real
% etd: assume 0 \le \gamma < 1
% etd: let P : stochastic matrix
% etd: let d : distribution
% etd: let v : vector
% etd: define f^\top = d^\top (I - \gamma P)^{-1}
% etd: claim energy : \gamma \|P v\|_f^2 \le \|v\|_f^2
% etd: claim wrong : v = 0
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("certificates") / "certificates.json"
    etd_sym.check(PROOF).save_certificates(path)
    return path


def step_of(text):
    return read_text(text).claims[0].steps[0]


def test_replay_in_a_fresh_process_imports_no_numeric_library(saved, write):
    command = [sys.executable, "-O", "-X", "importtime", "-m", "etd_sym", "replay", write(PROOF), saved]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "energy.1: the certificate holds" in done.stdout
    assert "wrong.1: no certificate" in done.stdout
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "etd_sym.kernel.rules" in imported
    assert imported.isdisjoint({"sympy", "numpy", "scipy", "z3", "flint", "mpmath", "etd_sym.prove"})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (r"\gamma \|P v", r"\|P v", "does not show the step's relation"),
        (r"_f^2 \le", "_f^2 <", "does not show the step's relation"),
        (r"\gamma < 1", r"\gamma \le 1", "hypothesis that the file does not make"),
        ("stochastic", "nonnegative", "hypothesis that the file does not make"),
        ("d : distribution", "d : vector", "hypothesis that the file does not make"),
        (r"\le \|v\|_f^2", r"\le \|v\|_f^2 + \frac{0}{\gamma}", "have a value"),
        ("claim energy", "claim other", "no such step"),
    ],
)
def test_a_certificate_does_not_fit_an_altered_file(saved, write, run, old, new, message):
    done = run("replay", write(PROOF.replace(old, new)), saved)
    assert done.returncode == 1
    assert message in done.stdout


def test_a_stronger_hypothesis_keeps_a_certificate(saved):
    assert etd_sym.replay(PROOF.replace(r"0 \le \gamma", r"0 < \gamma"), saved).accepted == ("energy.1",)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "[]", "not a file of certificates"),
        (lambda text: text.replace('"version":1', '"version":99'), "version 99"),
        (lambda text: text.replace('"step"', '"stop"'), "damaged"),
    ],
)
def test_a_damaged_file_is_refused(saved, write, damage, message):
    with pytest.raises(etd_sym.InputError, match=message):
        etd_sym.replay(PROOF, write(damage(saved.read_text()), "damaged.json"))


def test_a_certificate_that_is_cut_short_is_rejected(saved):
    (certificate,) = json.loads(saved.read_text())["certificates"]
    for length in range(0, len(certificate["lines"]), 7):
        with pytest.raises(Rejected):
            Replayer().replay(step_of(PROOF), certificate | {"lines": certificate["lines"][:length]})


def test_no_damage_makes_a_certificate_prove_a_false_step_or_crash(saved):
    (certificate,) = json.loads(saved.read_text())["certificates"]
    false_step, rng = step_of(PROOF.replace(r"\gamma < 1", r"\gamma \le 1")), random.Random(0)
    for _ in range(150):
        damaged = copy.deepcopy(certificate)
        holder = damaged[rng.choice(["lines", "lines", "atoms"])]
        position = rng.randrange(len(holder))
        while isinstance(holder[position], list) and holder[position] and rng.random() < 0.8:
            holder, position = holder[position], rng.randrange(len(holder[position]))
        holder[position] = rng.choice([0, 1, -1, 10**6, 0.5, None, "", ">", "#S|0", "add", [], {}, {"atom": 0}])
        with pytest.raises(Rejected):
            Replayer().replay(false_step, damaged)


def polynomial(*factors, top=1):
    return {"polynomial": [[top, 1, list(factors)]]}


@pytest.mark.parametrize(
    ("atoms", "argument", "message"),
    [
        ([], polynomial(top=0.1), "whole numbers"),
        ([], polynomial([0, "S|i", "k|j"]), "wrong indices"),
        ([["symbol", ["S"], "0 v"]], polynomial([2, "k|i"]), "wrong indices"),
        ([["symbol", ["S"], "0 v"], ["abs", [], [[1, 1, [[2, "S|i"]]]]]], polynomial([3]), "not among its slots"),
        ([["inverse", ["S", "k"], []]], polynomial(), "not square"),
        ([], {"index": "#S|0"}, "bound index"),
        ([], polynomial(top=2**60000), "too long"),
    ],
    ids=range(7),
)
def test_arguments_are_built_anew_and_checked(atoms, argument, message):
    with pytest.raises(Rejected, match=message):
        Replayer().replay(step_of(PROOF), {"atoms": atoms, "lines": [["square", [], [argument], 0]]})


def test_a_certificate_cannot_assume_its_own_conclusion():
    certificate = {"atoms": [["symbol", [], "0 x"]], "lines": [["assume", [], [">=", polynomial([2])], 0]]}
    Replayer().replay(step_of("% etd: let x : nonnegative real\n% etd: claim a : x \\ge 0"), certificate)
    with pytest.raises(Rejected, match="hypothesis"):
        Replayer().replay(step_of("% etd: let x : real\n% etd: claim a : x \\ge 0"), certificate)


def test_several_files_share_one_file_of_certificates(run, write):
    for name, claim in (("a.tex", r"x^2 \ge 0"), ("b.tex", "x = x")):
        write(f"% etd: let x : real\n% etd: claim same : {claim}", name)
    assert run("check", "a.tex", "b.tex", "--save-certificates", "out.json").returncode == 0
    assert [run("replay", name, "out.json").returncode for name in ("a.tex", "b.tex")] == [0, 0]


def test_a_proof_file_is_not_overwritten(run, write):
    path = write(PROOF)
    assert run("check", path, "--save-certificates", path).returncode == 2
    assert path.read_text() == PROOF


def test_a_limit_in_an_ignored_argument_gives_no_hypothesis():
    text = (
        "% etd: let x, e, u : real\n% etd: define T(u) = x\n% etd: assume T(\\lim_{e \\to 0} e / e) = x\n"
        "% etd: claim a : e^2 > 0"
    )
    certificate = {"atoms": [["symbol", [], "0 e"]], "lines": [["assume", [], [">", polynomial([2], [2])], 0]]}
    with pytest.raises(Rejected, match="hypothesis"):
        Replayer().replay(step_of(text), certificate)


def test_a_term_with_too_many_factors_is_refused():
    chain = polynomial(*([2, f"#S|{n}", f"#S|{n + 1}"] for n in range(1500)))
    with pytest.raises(Rejected, match="too many factors"):
        Replayer().replay(
            step_of(PROOF), {"atoms": [["symbol", ["S", "S"], "0 P"]], "lines": [["square", [], [chain], 0]]}
        )


def test_certificates_of_every_released_version_still_replay():
    stored = sorted((Path(__file__).parent / "stored").glob("version-*.json"))
    results = [etd_sym.replay(path.with_suffix(".tex"), path) for path in stored]
    assert results
    assert all(result.ok and result.accepted and not result.without_certificate for result in results)


@pytest.mark.parametrize(("name", "count"), [("paper.tex", 79), ("beyond.tex", 16)])
def test_the_released_certificates_of_the_whole_paper_replay(name, count, tmp_path):
    folder, path = Path(__file__).parent / "stored" / "paper", tmp_path / "certificates.json"
    path.write_bytes(lzma.decompress((folder / "certificates.json.xz").read_bytes()))
    result = etd_sym.replay(folder / name, path)
    assert (result.rejected, len(result.accepted)) == ({}, count)
