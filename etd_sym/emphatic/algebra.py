"""Working out matrix expressions entry by entry, and giving the results a form that a person would choose."""

from collections.abc import Mapping

import flint
import sympy
from sympy.polys.matrices import DomainMatrix
from sympy.polys.rings import PolyElement

Quotient = tuple[DomainMatrix, PolyElement]
"""A matrix of polynomials over one common denominator."""

# Every parameter of the paper lies between 0 and 1, and at this value rows of up to ten entries sum to less than 1.
TYPICAL_VALUE = flint.fmpq(1, 11)


def work_out(expression: sympy.MatrixExpr, values: Mapping[sympy.MatrixSymbol, sympy.Matrix]) -> sympy.ImmutableMatrix:
    """The entries of an expression in square matrices and columns, given polynomial entries for each of them.

    Polynomials over a common denominator avoid the cancellations that make `Matrix.inv` take minutes.
    """
    scalars = expression.free_symbols.union(*(value.free_symbols for value in values.values())) - set(values)
    ring = sympy.QQ[tuple(sorted(scalars, key=str))]
    states = next(iter(values.values())).rows

    def fraction(part: sympy.Expr) -> Quotient:
        if part.is_Identity:
            return DomainMatrix.eye(states, ring).to_dense(), ring.one
        if part in values:
            return DomainMatrix.from_Matrix(values[part]).convert_to(ring).to_dense(), ring.one
        if isinstance(part, sympy.MatMul):
            scale, factors = part.as_coeff_matrices()
            return _product(ring.from_sympy(scale), [fraction(factor) for factor in factors])
        if isinstance(part, sympy.MatAdd):
            return _sum([fraction(term) for term in part.args])
        matrix, denominator = fraction(part.arg)
        if isinstance(part, sympy.Transpose):
            return matrix.transpose(), denominator
        adjugate, determinant = matrix.adj_det()
        return adjugate * denominator, determinant

    matrix, denominator = fraction(expression)
    return sympy.ImmutableMatrix([[tidy_quotient(entry, denominator) for entry in row] for row in matrix.to_list()])


def _product(scale: PolyElement, factors: list[Quotient]) -> Quotient:
    matrix, denominator = factors[0]
    for factor, its_denominator in factors[1:]:
        matrix, denominator = matrix * factor, denominator * its_denominator
    return matrix * scale, denominator


def _sum(terms: list[Quotient]) -> Quotient:
    matrix, denominator = terms[0]
    for term, its_denominator in terms[1:]:
        matrix, denominator = matrix * its_denominator + term * denominator, denominator * its_denominator
    return matrix, denominator


def tidy(quotient: sympy.Expr) -> sympy.Expr:
    """A quotient of polynomials in lowest terms and factored, with 1 - gamma rather than gamma - 1."""
    _, element = sympy.sfield(quotient, domain=sympy.QQ)
    return tidy_quotient(element.numer, element.denom)


def tidy_quotient(numerator: PolyElement, denominator: PolyElement) -> sympy.Expr:
    """Constants are applied last, since sympy multiplies a lone one into a sum and would undo the choice of sign."""
    (upper_constant, upper), (lower_constant, lower) = _factored(numerator), _factored(denominator)
    return upper_constant / lower_constant * (upper / lower)


def _factored(polynomial: PolyElement) -> tuple[sympy.Rational, sympy.Expr]:
    """A constant, and a product of factors that are positive at typical values. FLINT factors far faster than sympy."""
    ring = polynomial.ring
    context = flint.fmpq_mpoly_ctx.get(("x", ring.ngens))
    terms = {
        monomial: flint.fmpq(int(value.numerator), int(value.denominator)) for monomial, value in polynomial.items()
    }
    constant, factors = context.from_dict(terms).factor()
    powers = []
    for factor, exponent in factors:
        sign = -1 if factor(*[TYPICAL_VALUE] * ring.ngens) < 0 else 1
        constant *= sign**exponent
        monomials = {tuple(map(int, monomial)): _rational(value) for monomial, value in (sign * factor).terms()}
        powers.append(ring.from_dict(monomials).as_expr() ** int(exponent))
    return _rational(constant), sympy.Mul(*powers)


def _rational(number: flint.fmpq) -> sympy.Rational:
    return sympy.Rational(int(number.numerator), int(number.denominator))


def limit_at_zero(quotient: sympy.Expr, variable: sympy.Symbol, parameter: sympy.Symbol) -> sympy.Expr:
    """The limit from above, for every value of the parameter in [0, 1). It has no value where the quotient diverges.

    `sympy.limit` answers for a generic parameter, which can be wrong where the denominator tends to 0.
    """
    generic = tidy(sympy.limit(quotient, variable, 0, "+"))
    denominator = sympy.denom(sympy.cancel(quotient))
    _, lowest_coefficient = sympy.Poly(denominator, variable).terms()[-1]
    exceptions = []
    for value in sympy.solveset(lowest_coefficient, parameter, sympy.Interval.Ropen(0, 1)):
        special = sympy.limit(quotient.subs(parameter, value), variable, 0, "+")
        predicted = generic.subs(parameter, value)
        if special != predicted and (special.is_finite or predicted.is_finite):
            exceptions.append((special, sympy.Eq(parameter, value)))
    return sympy.Piecewise(*exceptions, (generic, True))
