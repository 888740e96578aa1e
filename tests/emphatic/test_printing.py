"""What is printed, read back, has the same value."""

import random

import pytest
import sympy
from sympy import Inverse, MatAdd, MatMul, MatPow, Rational, Transpose

from etd_sym import check, derive, to_latex
from etd_sym.emphatic.printing import to_python

A, B, C = (sympy.MatrixSymbol(name, 2, 2) for name in "ABC")
x = sympy.Symbol("x")
VALUES = {
    A: sympy.ImmutableMatrix([[2, 1], [5, 7]]),
    B: sympy.ImmutableMatrix([[3, 11], [1, 2]]),
    C: sympy.ImmutableMatrix([[1, 4], [13, 3]]),
    x: Rational(3, 7),
}
SCALARS = [-1, -1, 2, 3, Rational(-1, 2), x, -x, 1 - x, -1 - x, 1 / x, x - 1]
DECLARED = "% etd: let x : real\n% etd: let A, B, C : matrix\n% etd: assume S = 2\n" + "".join(
    f"% etd: assume {name} = {sympy.latex(value, mat_str='pmatrix', mat_delim='')}\n" for name, value in VALUES.items()
)


def nested(generator, depth):
    """An expression that sympy has not flattened, as `subs` leaves it, and its value."""
    if not depth:
        symbol = generator.choice([A, B, C])
        return symbol, VALUES[symbol]
    (left, a), (right, b) = (nested(generator, generator.choice([0, depth - 1, depth - 1])) for _ in "ab")
    first, second = map(sympy.S, generator.choices(SCALARS, k=2))
    c, d = first.subs(x, VALUES[x]), second.subs(x, VALUES[x])
    return generator.choice(
        [
            (MatAdd(left, right), a + b),
            (MatAdd(left, MatMul(-1, right)), a - b),
            (MatAdd(left, MatMul(first, right)), a + c * b),
            (MatMul(left, right), a * b),
            (MatMul(first, second, left), c * d * a),
            (MatMul(left, first, right), c * a * b),
            (Transpose(left), a.T),
            (MatPow(left, 2), a * a),
            *([(Inverse(left), a.inv())] if a.det() else []),
        ]
    )


@pytest.mark.parametrize("seed", range(40))
def test_a_nested_matrix_expression_reads_back(seed):
    expression, value = nested(random.Random(seed), 3)
    assert sympy.sympify(to_python(expression), {str(name): each for name, each in VALUES.items()}) == value
    # The sides are equal, so this is refuted at once, by exact values of both.
    (step,) = check(f"{DECLARED}% etd: claim a : {to_latex(expression)} \\ne {to_latex(expression)}\n", cache=False)
    assert sympy.Matrix(step.counterexample.lhs) == value


def test_a_substitution_keeps_its_brackets():
    assert to_latex(derive("P_lambda")["P_lambda"].subs("lam", 0)).endswith(r"\left(I - \gamma P_{\pi}\right)")
    assert to_latex((A - B).subs(B, B + C)) == r"A - \left(B + C\right)"


def test_a_minimum_over_states_reaches_no_further_than_its_argument():
    kappa = derive("kappa")["kappa"]
    bracketed = rf"\left({to_latex(kappa)}\right)"
    assert to_latex(kappa**2) == bracketed + "^{2}"
    assert to_latex(MatMul(kappa, A)) == bracketed + " A"
    assert to_latex(sympy.Mul(kappa, sympy.sin(x))).startswith(bracketed)
