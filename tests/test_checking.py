from dataclasses import replace

import pytest

import etd_sym
from etd_sym.checking import routes
from etd_sym.evaluate.crosscheck import CrossCheck, NumericOutcome
from etd_sym.fixed.route import FixedResult

SCALAR = "% etd: let x : real\n"


def only_step(text, **options):
    (step,) = etd_sym.check(text, **options).steps
    return step


def test_a_path_and_a_string_give_the_same_verdicts(write):
    text = SCALAR + r"% etd: claim a : x^2 \ge 0 \ge -x"
    for source in (text, write(text), str(write(text))):
        assert [step.verdict for step in etd_sym.check(source).steps] == ["proved", "refuted"]


def test_a_counterexample_holds_every_symbol_in_scope_and_shows_those_that_matter():
    example = only_step(
        "% etd: let v : vector\n% etd: let s, t : state\n% etd: let P : stochastic matrix\n% etd: claim a : v(s) = v(t)"
    ).counterexample
    assert set(example.values) == {"v", "s", "t", "P"}
    assert set(example.relevant) == {"v", "s", "t"}
    assert example.lhs == example.values["v"][example.values["s"] - 1] != example.rhs


def test_a_counterexample_leaves_out_the_variable_of_a_limit():
    example = only_step(
        "% etd: let g : nonnegative real\n% etd: let e : positive real\n"
        r"% etd: claim a : \lim_{e \to 0} \frac{e}{e + g} = 0"
    ).counterexample
    assert example.to_json() == {"values": {"g": "0"}, "lhs": "1", "rhs": "0"}


def test_a_shadowed_symbol_is_shown_apart_where_a_definition_uses_it():
    example = only_step(
        SCALAR + "% etd: define y = x\n% etd: begin\n" + SCALAR + "% etd: claim a : x = y\n% etd: end"
    ).counterexample
    assert [example.values["x"], example.values[r"x\text{ (outer)}"]] == [example.lhs, example.rhs]


def test_a_side_with_no_value_is_undefined():
    step = only_step(SCALAR + "% etd: claim a : x / x = 1")
    assert (step.verdict, step.counterexample.values, step.counterexample.lhs) == ("undefined", {"x": "0"}, None)


def test_contradictory_assumptions_prove_nothing():
    step = only_step(SCALAR + "% etd: assume x > 1\n% etd: assume x < 0\n% etd: claim a : x = x")
    assert step.verdict == "unknown"
    assert "assumptions" in step.method


def test_a_failure_at_irrational_values_alone_is_unknown():
    step = only_step(SCALAR + r"% etd: claim a : x^2 \ne 2")
    assert step.verdict == "unknown"
    assert "irrational" in step.method


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("% etd: claim a : x = x", 0),
        ("% etd: claim a : x = 1", 1),
        ("% etd: claim a : x = 1\n% etd: expect refuted", 0),
        ("% etd: claim a : x = x\n% etd: expect refuted", 1),
        ("% etd: claim a : x = x = 1\n% etd: expect refuted", 0),
        ("% etd: claim a : x = x = 1\n% etd: expect proved, refuted", 0),
        ("% etd: claim a : x = x = 1\n% etd: expect refuted, proved", 1),
        ("% etd: claim a : x = y\n% etd: expect error", 0),
        ("% etd: claim a : x = x\n% etd: expect error", 1),
        ("% etd: claim a : x = y\n% etd: claim b : x = 1", 2),
        ("", 2),
    ],
)
def test_exit_status(claim, status):
    assert etd_sym.check(SCALAR + claim).exit_status == status


def test_require_sets_the_worst_verdict_that_passes():
    text = SCALAR + "% etd: claim a : x / x = 1"
    assert not etd_sym.check(text).ok
    assert etd_sym.check(text, require="Undefined").ok
    with pytest.raises(etd_sym.InputError, match="not a verdict"):
        etd_sym.check(text, require="good")


def test_a_proof_that_fails_a_numeric_test_is_a_contradiction(monkeypatch):
    failing = NumericOutcome("fails", "fails on 1 set of values")
    monkeypatch.setattr(routes, "cross_check", lambda *_: CrossCheck(failing, replace(failing, status="holds")))
    report = etd_sym.check(SCALAR + "% etd: claim a : x = x")
    assert (report.exit_status, report["a.1"].verdict) == (3, "unknown")
    assert "contradicts itself" in str(report)


def test_a_proof_of_a_refuted_step_is_a_contradiction(monkeypatch):
    monkeypatch.setattr(routes, "decide", lambda *_: FixedResult("proved", "a faulty solver"))
    assert etd_sym.check(SCALAR + "% etd: claim a : x = 1", all_routes=True).exit_status == 3


def test_the_public_names_all_load():
    assert all(getattr(etd_sym, name) for name in etd_sym.__all__)
    with pytest.raises(AttributeError):
        etd_sym.nothing  # noqa: B018


def test_a_file_that_is_input_and_then_used_is_read_once(write):
    write(SCALAR, "notation.tex")
    part = write("% etd: use notation\n% etd: claim a : x = x\n", "part.tex")
    whole = write(r"\input{notation} \input{part}")
    assert etd_sym.check(part).ok
    assert etd_sym.check(whole).ok


def test_a_fault_in_the_search_fails_a_test(monkeypatch):
    monkeypatch.setattr(routes.Prover, "find", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        only_step("% etd: claim a : 1 = 1")


def test_a_fault_in_the_search_is_shown_and_costs_only_the_certificate(monkeypatch):
    monkeypatch.delenv(routes.RAISE_FAULTS)
    monkeypatch.setattr(routes.Prover, "find", lambda *_: 1 / 0)
    step = only_step("% etd: let v : vector\n% etd: claim a : v + v = 2 v")
    assert step.verdict == "proved-for-sizes"
    assert "ZeroDivisionError" in step.routes["certificate"]


def test_matrices_too_large_for_mpmath_leave_the_cross_check_inconclusive():
    step = only_step("% etd: assume S = 60\n% etd: let P : stochastic matrix\n% etd: claim a : P^4 \\ge 0")
    assert step.verdict == "proved"
    assert "too large" in step.routes["mpmath"]


def test_a_product_too_long_for_the_search_is_left_to_the_other_routes():
    step = only_step("% etd: let P : stochastic matrix\n% etd: claim a : P^{40} \\mathbf{1} = \\mathbf{1}")
    assert (step.verdict.rank <= etd_sym.Verdict.TESTED.rank, step.routes["certificate"]) == (True, "none found")
