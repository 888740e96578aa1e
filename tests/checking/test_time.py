"""Steps with time, from the file to the verdict, the cache and each form of output."""

import shutil
import subprocess

import pytest

import etd_sym
from etd_sym.checking import routes
from etd_sym.checking.store import Store
from etd_sym.report.declarations import declarations
from etd_sym.report.outline import outline

HALVING = r"""% etd: let k : time
% etd: let x_k : real
% etd: assume x_0 = 0
% etd: assume x_{k+1} = x_k + \frac{1}{2} (1 - x_k)
% etd: claim late : x_k \le 0.99
% etd: claim early : x_{k-1} \le 1
% etd: claim closed : x_k = 1 - (1/2)^k
"""
RULE = r"x_{k+1} = x_k + \frac{1}{2} (1 - x_k)"
HORIZON = r"""% etd: let s : state
% etd: let a : action
% etd: let H : natural
% etd: let h : time
% etd: let r_h(s, a) : nonnegative real
% etd: let g_h : deterministic policy
% etd: let V_h : vector
% etd: assume g_h(s) \in \arg\max_a r_h(s, a)
% etd: assume V_H = 0
% etd: assume V_h(s) = r_h(s, g_h(s)) + V_{h+1}(s) for h < H
% etd: claim last : V_h(s) \le V_{h+1}(s) for h < H
"""


def check(text, **options):
    return etd_sym.check(text, jobs=1, **options)


@pytest.fixture
def no_prover(monkeypatch):
    monkeypatch.setattr(routes._Routes, "_search", lambda self: None)


def test_a_counterexample_has_its_time_its_terms_and_their_rule():
    report = check(HALVING)
    assert [step.verdict for step in report] == ["refuted", "undefined", "proved"]
    late, early, closed = report
    assert (late.counterexample.values["k"], late.counterexample.values["x_7"]) == (7, "127/128")
    assert late.to_json()["counterexample"]["continuation"] == {"x_k": RULE}
    assert f"then     {RULE} for all other terms" in str(late)
    assert "for all other terms" in late._repr_markdown_()
    assert (early.method, early.counterexample.lhs) == ("a negative position, at exact values", None)
    assert [step.routes["mpmath"].split()[0] for step in (late, closed)] == ["fails", "holds"]
    assert [step.routes["numpy"].split()[0] for step in (late, closed)] == ["agrees", "agrees"]


def test_a_counterexample_with_no_sequence_has_no_continuation():
    (step,) = check("% etd: let n : natural\n% etd: claim it : n^2 \\le 2^n\n")
    assert step.to_json()["counterexample"] == {"values": {"n": 3}, "lhs": "9", "rhs": "8"}


def test_a_time_that_is_only_declared_changes_nothing():
    plain = "% etd: let x : real\n% etd: claim true : x^2 \\ge 0\n% etd: claim false : x^2 \\ge x\n"
    for with_time, without in zip(check("% etd: let t : time\n" + plain), check(plain), strict=True):
        assert (with_time.verdict, with_time.method) == (without.verdict, without.method)
        assert str(with_time.counterexample) == str(without.counterexample)


def test_a_step_that_is_not_proved_says_how_far_it_was_tested(no_prover):
    (step,) = check(HALVING, only="closed")
    assert step.verdict == "tested"
    assert step.method.startswith("no proof and no counterexample for k up to ")


def test_nothing_is_proved_from_assumptions_that_clash_at_a_late_time():
    (step,) = check(
        HALVING.replace("% etd: claim late", "% etd: assume x_k \\le 0.999999\n% etd: claim late"), only="closed"
    )
    assert (step.verdict, step.method) == ("unknown", routes.NO_VALUES + " at a later time")


def test_first_terms_that_do_not_go_on_leave_a_step_unknown(no_prover):
    directives = [
        "let k : time",
        "let x_k : real",
        "assume x_{k+1} = 2 x_k",
        r"assume |x_k| \le 10^9",
        "claim it : x_0 = 0",
    ]
    (step,) = check("".join(f"% etd: {each}\n" for each in directives))
    assert step.verdict == "unknown"
    assert routes.DEAD_ENDS in step.method


@pytest.mark.parametrize("text", [HALVING, HORIZON], ids=["halving", "horizon"])
def test_a_second_run_searches_nothing_and_says_the_same(monkeypatch, text):
    first = check(text)
    monkeypatch.setattr(routes, "judge", None)
    assert check(text).to_json() == first.to_json()


@pytest.mark.parametrize(
    "damage",
    [
        lambda values: values["terms"][-1].__setitem__(2, [[5, 1]]),
        lambda values: values["terms"][-1].__setitem__(1, [-1]),
        lambda values: values["values"].update(dict.fromkeys(values["values"], ((6, 1),))),
        lambda values: values["values"].update(dict.fromkeys(values["values"], ((15, 2),))),
    ],
    ids=["a term", "a position", "an earlier time", "half a time"],
)
def test_a_stored_counterexample_is_not_believed(cache_folder, monkeypatch, damage):
    first, searched, judge = check(HALVING, only="late"), [], routes.judge
    for key in [path.stem for path in cache_folder.iterdir()]:
        if "verdict" in (entry := Store().get(key)):
            damage(entry["values"])
            Store().put(key, entry)
    monkeypatch.setattr(routes, "judge", lambda *given: searched.append(1) or judge(*given))
    assert check(HALVING, only="late").to_json() == first.to_json()
    assert searched


def test_all_routes_agree():
    report = check(HALVING, all_routes=True)
    assert [(step.verdict, step.contradiction) for step in report] == [
        (each, None) for each in ("refuted", "undefined", "proved")
    ]


def test_reports_declare_times_and_sequences_and_give_the_other_terms(tmp_path):
    report = check(HORIZON)
    assert declarations(outline(report).parts[0].standing)[:5] == [
        ("H", "natural"),
        ("h", "time"),
        ("r_h(s, a)", "nonnegative real for each $s$ and $a$, at each $h$"),
        ("g_h", "deterministic policy, at each $h$"),
        ("V_h", "vector of size S, at each $h$"),
    ]
    for path in (tmp_path / "report.html", tmp_path / "report.tex"):
        report.save(path)
        assert "Other terms" in path.read_text(encoding="utf-8")
    if shutil.which("pdflatex"):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
        assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode == 0
