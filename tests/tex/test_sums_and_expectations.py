from fractions import Fraction

import pytest

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.terms import SCALAR, Array, Assignment, Context, Kind, Shape, free_indices, substitute, symbols_in
from etd_sym.tex.formula import read_term
from etd_sym.tex.printing import latex
from etd_sym.tex.scope import Scope
from etd_sym.tex.tokens import ReadFailure, tokenize
from tests.tex.helpers import read_chains

SUM = r"\sum_{t=0}^\infty "
RESOLVENT = r"(I - \gamma P)^{-1}"
VALUES = {
    r"\gamma": [["1/2"]],
    r"\lambda": [["1/3"]],
    "z": [["0"]],
    "t": [["7"]],
    "r": [["1"], ["-3"]],
    "r_t": [["2"], ["2"]],
    "d": [["1/4"], ["3/4"]],
    "P": [["1/5", "4/5"], ["1/2", "1/2"]],
    "N": [["0", "1"], ["0", "0"]],
}


@pytest.fixture
def scope():
    scope = Scope()
    for name, rows in VALUES.items():
        scope.declare(tokenize(name), Shape("S", "S" if rows[0][1:] else 1) if rows[1:] else SCALAR, Kind.ANY)
    scope.declare_state(tokenize("s"))
    return scope


def read(text, scope):
    return read_term(tokenize(text), scope)


def value(term):
    values = {symbol: Array.from_rows(VALUES[symbol.name]).map(Fraction) for symbol in symbols_in(term)}
    return ExactEvaluator(Assignment({"S": 2}, values, dict.fromkeys(free_indices(term), 2)), Context()).entries(term)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        (SUM + r"\gamma^t P^t r", RESOLVENT + "r"),
        (SUM + r"(\gamma P)^t + I", RESOLVENT + "+ I"),
        (r"\sum_{t \ge 0} d^\top \gamma^t P^t", r"d^\top" + RESOLVENT),
        (r"\sum_{k > 0} \gamma^k", "1"),
        (r"\sum^{+\infty}_{k=2} \gamma^{k} (P^\top)^k d", r"\gamma^2 (P^\top)^2 (I - \gamma P^\top)^{-1} d"),
        (
            r"(1-\lambda)\sum_{n=1}^{\infty} \lambda^{n-1} (\gamma P)^n r",
            r"(1-\lambda) \gamma P (I - \lambda \gamma P)^{-1} r",
        ),
        (SUM + r"\gamma^{t+1} P^{2t} r", r"\gamma (I - \gamma P^2)^{-1} r"),
        (r"\sum_{k=1}^\infty \gamma^{2k+1} P^{k+2}", r"\gamma^3 P^3 (I - \gamma^2 P)^{-1}"),
        (r"\sum_{n=1}^\infty z^{n-1} N^{n-1}", "I"),
        (SUM + r"\gamma^{t-1}", "4"),
        (SUM + r"2^{-t} + " + SUM + r"\frac{r(s)}{3^{t+1}}", "0.5"),
        (SUM + r"-\gamma^t (d^\top P^t N)^\top / 2", rf"-(d^\top {RESOLVENT} N)^\top / 2"),
        (SUM + r"\gamma^t d(s) (P^t r)(s)", rf"d(s) ({RESOLVENT} r)(s)"),
        (SUM + r"\gamma^t P^t(s, s)", RESOLVENT + "(s, s)"),
        (SUM + r"r (d^\top P^t r) \gamma^t", rf"r (d^\top {RESOLVENT} r)"),
        (SUM + r"(d^\top \gamma^t r) r", r"2 (d^\top r) r"),
        (SUM + r"\gamma^t \sum_{k=0}^\infty \lambda^k P^k \mathbf{1}", r"3 \mathbf{1}"),
        (r"\sum_{k=0}^\infty t \gamma^k r_t", "14 r_t"),
        (r"\sum_{t=0}^{2} \gamma^t P^t r - r", r"\gamma P r + \gamma^2 P^2 r"),
        (r"\sum_{t=1}^2 \sum_{k=0}^{t-1} \gamma^{t+k}", r"\gamma + \gamma^2 + \gamma^3"),
        (r"\sum_{j=1}^{S} r(j)^2", "10"),
        (r"\mathbb{E}_{s \sim d}[r(s)]", "-2"),
        (r"\operatorname{E}_{x \sim d^\top}\left(r(x) + 1\right)", "-1"),
        (r"\mathrm{E}_{x \sim d(x)} r(x) + 1", "-1"),
        (r"E_{s \sim d}[r^2(s)] - \mathbf{E}_{s \sim d}[r(s)]^2", "3"),
        (r"\mathbb{E}_{s \sim P^\top d}[r(s) r]", r"(d^\top P r) r"),
        (r"\mathbb{E}_{s' \sim P(\cdot|s)}[r(s')]", "(P r)(s)"),
        (r"\mathbb{E}_{s' \sim P^2(s, \cdot)}[r(s')]", "(P^2 r)(s)"),
        (r"\mathbb{E}_{s' \sim (P^\top)(\cdot, s)}[r(s')]", "(P r)(s)"),
        (r"\mathbb{E}_{s \sim d, s' \sim P(\cdot \mid s)}[r(s) r(s')]", r"(d \odot r)^\top P r"),
        (r"\mathbb{E}_{s \sim d} \mathbb{E}_{s \sim P(\cdot|s)}[r(s)]", r"d^\top P r"),
    ],
)
def test_what_is_read_has_the_right_value_and_reads_back(scope, text, meaning):
    term = read(text, scope)
    assert value(term) == value(read(meaning, scope))
    again = read(latex(term), scope)
    assert value(again) == value(term)
    assert again == term or text.endswith(r"P(\cdot|s)}[r(s)]")  # an index that hides its namesake gets a number
    assert read_chains(tokenize(f"{text} = {text}"), scope)


def test_a_state_that_is_put_into_an_expectation_is_not_captured(scope):
    inner = read(r"\sum_x \sum_y \mathbb{E}_{u \sim P(\cdot|x)}[r(u)]", scope).body.body
    (free,) = free_indices(inner)
    renamed = substitute(inner, {}, {free: inner.index})
    assert free_indices(renamed) == (inner.index,)
    assert value(renamed) == value(inner)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SUM + r"P^t N^t", "two matrix powers"),
        (SUM + r"t \gamma^t", "as a factor"),
        (SUM + r"\gamma^t r(t)", "picks no entry"),
        (SUM + r"\gamma^t r_t", "does not vary"),
        (SUM + r"\gamma^t R_{t+1}", "a sequence is declared"),
        (SUM + r"\|P^t r\|", "other than a product"),
        (SUM + r"(\gamma^t)^t", "other than a product"),
        (SUM + r"\sum_{k=0}^\infty \gamma^t \lambda^k", "varies with `t`"),
        (SUM + r"(d^\top P^t r) r", "move it out"),
        (SUM + r"\gamma^{t^2}", "not a whole number"),
        (SUM + r"P^{(t)}", "two readings"),
        (SUM + r"r^t", "square matrix"),
        (SUM + r"q^t", "`q` is not declared"),
        (r"\sum_{t=0}^{T-1} \gamma^t", "let T : natural"),
        (r"\sum_{t=1}^{S} \gamma^t", "is a size"),
        (r"\sum_{k=t}^\infty \gamma^k", "has to be linear"),
        (r"\sum_{t=0}^{60} \sum_{k=0}^{60} \gamma^k", "in all"),
        (r"\sum_{t=900}^\infty \gamma^{2t}", "beyond the limit"),
        (r"\mathbb{E}^\pi \left[\sum_{t=0}^{\infty} R(s_t, a_t) \middle| s_0 = s \right]", "trajectories"),
        (r"\mathbb{E}_\pi[r(s) \mid s_0 = s]", "trajectories"),
        (r"E_\pi[r(s)]", "trajectories"),
        (r"\mathbb{E}_{a \sim \pi(\cdot|s)}[r(s)]", "not declared"),
        (r"\mathbb{E}_{s' \sim P(\cdot|s, a)}[r(s')]", "`a`"),
        (r"\mathbb{E}_{s \sim P}[r(s)]", "a row or a column"),
        (r"\mathbb{E}_{x \sim P N(\cdot|s)}[r(x)]", "not clear"),
        (r"\mathbb{E}_{s \sim d}(r(s) - 1)^2", "not clear"),
        (r"\max_a r(s)", "actions"),
        (r"\arg\max_s r(s)", "arg max"),
        (r"\det(P)", "determinant"),
        (r"e^{\gamma}", "exponential"),
        (r"\|P\|_*", "nuclear norm"),
    ],
)
def test_what_is_out_of_scope_is_refused_by_name(scope, text, words):
    with pytest.raises(ReadFailure) as failure:
        read_chains(tokenize(text + " = 0"), scope)
    assert words in failure.value.message
