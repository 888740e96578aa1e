"""Sequences in numpy, and values for their times, against which the meaning of a formula with time is checked."""

from functools import cache

import numpy as np

from etd_sym.evaluate.floats import FloatEvaluator
from etd_sym.terms import length, symbols_in
from etd_sym.tex.document import read_text
from etd_sym.tex.printing import latex, reading
from etd_sym.unroll.expansion import Expander, symbol_at
from etd_sym.unroll.linear import Linear

SIZES = {"S": 3, "A": 2}
TIMES = {"t": 4, "k": 2, "i": 7, "h": 1, "H": 5, "N": 3}
DECLARATIONS = [
    "let s, s' : state",
    "let a : action",
    "let t, k, i, h : time",
    "let H, N : natural",
    r"let \gamma, \lambda, c : real",
    r"assume 0 \le \gamma < 1",
    r"assume 0 \le \lambda \le 1",
    "let v, b : vector",
    "let d : distribution",
    "let M : stochastic matrix",
    r"let x_t, \alpha_t : real",
    "let V_h : vector",
    "let r_h(s, a) : real",
    r"let P_h(s' \mid s, a) : distribution over s'",
    r"let \pi_h : policy",
    r"define T(v) = b + \gamma M v",
]

_random = np.random.default_rng(5)
t, k, i, h, H, N = TIMES.values()
s, a = 1, 0
gamma, lam, c = 0.6, 0.8, -0.7
v, b, d, M = _random.normal(size=3), _random.normal(size=3), _random.dirichlet([1] * 3), _random.dirichlet([1] * 3, 3)
x, alpha, V, r = (_random.normal(size=(20, *shape)) for shape in [(), (), (3,), (3, 2)])
P, pi = _random.dirichlet([1] * 3, (20, 3, 2)), _random.dirichlet([1] * 2, (20, 3))
w = _random.normal(size=(20, 20))  # whatever a test declares with two times
VALUES = {r"\gamma": gamma, r"\lambda": lam, "c": c, "v": v, "b": b, "d": d, "M": M}
SEQUENCES = {"x_{#1}": x, r"\alpha_{#1}": alpha, "V_{#1}": V, "r_{#1}": r, "P_{#1}": P, r"\pi_{#1}": pi}


@cache
def read(*directives, formula=None):
    lines = [f"% etd: {line}" for line in (*DECLARATIONS, *directives)]
    return read_text("\n".join([*lines, *([rf"\begin{{align}} {formula} \end{{align}}"] if formula else [])]))


def checked(formula, *directives):
    has_check = any(each.startswith("check") for each in directives)
    return read(*directives, *([] if has_check else ["check"]), formula=formula)


def step_of(formula, *directives):
    document = checked(formula, *directives)
    assert document.errors == ()
    return document.claims[-1].steps[0]


def error_of(formula, *directives):
    return checked(formula, *directives).errors[0].message


def warnings_of(formula, *directives):
    document = checked(formula, *directives)
    assert document.errors == ()
    return " ".join(warning.message for warning in document.warnings)


def evaluate(term, context):
    values = {}

    def term_at(place):
        unnamed = w if place.positions[1:] else x if place.sequence.shape.rows == 1 else V
        values[symbol_at(place)] = SEQUENCES.get(place.sequence.name, unnamed)[place.positions]
        return symbol_at(place)

    times = {each: Linear(constant=TIMES[each.name]) for each in context.symbols if each.name in TIMES}
    plain = Expander(term_at).term(term, times)
    values |= {each: VALUES[each.name] for each in symbols_in(plain) if each.name in VALUES}
    arrays = {each: np.reshape(value, [length(size, SIZES) for size in each.shape]) for each, value in values.items()}
    states = {index: (a if index.size == "A" else s) + 1 for index in context.states}
    return FloatEvaluator(SIZES, arrays, states).value(plain).reshape([length(size, SIZES) for size in term.shape.sets])


def assert_means(formula, expected, *directives):
    """Both ways in which it is printed read back as the same term."""
    step = step_of(f"{formula} = 0", *directives)
    value = evaluate(step.relation.left, step.context)
    assert value.shape == np.shape(expected)
    assert np.allclose(value, expected)
    for written in {latex(step.relation), reading(step.relation)}:
        assert step_of(written, *directives).relation == step.relation, written
