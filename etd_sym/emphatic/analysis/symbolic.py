"""Closed forms, for a model with free symbols. They hold wherever their denominators are not 0."""

from collections.abc import Iterable
from functools import cache, cached_property, reduce
from itertools import islice
from operator import add, mul
from typing import Any

import numpy as np
import sympy
from flint import fmpq, fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx
from sympy.core.add import _unevaluated_Add
from sympy.core.mul import _unevaluated_Mul
from sympy.polys.rings import PolyElement

from etd_sym.emphatic.algebra import tidy_quotient
from etd_sym.emphatic.analysis.backend import Backend, Matrix, Resolvent, States, Unavailable
from etd_sym.emphatic.analysis.rational import has_stable_spectrum, to_flint
from etd_sym.emphatic.models.model import Model
from etd_sym.numbers import bareiss
from etd_sym.numbers.ratios import Ratio, RationalFunctions

MAX_TERMS = 2_000
MAX_BITS = 4_000_000
# Longer polynomials seldom have factors, and no one reads them.
MAX_TERMS_TO_FACTOR = 16
MAX_NODES_UNDER_A_ROOT = 2_000
MAX_STATES_FOR_A_MODULUS = 4


class ClosedForms(Backend):
    """Symbols anywhere, by fraction-free elimination."""

    name = "exact"

    def __init__(self, model: Model):
        self.context = fmpq_mpoly_ctx.get(("x", len(model.symbols)))
        self.field = RationalFunctions(self.context, _bounded)
        self.generators = dict(zip(model.symbols, self.context.gens(), strict=True))
        self._factors = cache(self._monomial_factors)
        self._last_denominator, self._last_reciprocal = self.context.constant(1), sympy.S.One
        super().__init__(model)

    def entry(self, value: sympy.Expr) -> Ratio:
        if value.is_Rational:
            return self.field.whole(self.context.constant(fmpq(value.p, value.q)))
        if value.is_Symbol:
            return self.field.whole(self.generators[value])
        if value.is_Pow:
            return self.entry(value.base) ** int(value.exp)
        return reduce(add if value.is_Add else mul, map(self.entry, value.args))

    def resolvent(self, rates: Matrix) -> Resolvent:
        system = self.identity(self.size) - self.P * rates.T
        return lambda right, transposed: self.solve(system.T if transposed else system, right)

    def multiply(self, left: Matrix, right: Matrix) -> Matrix:
        if not len(right):
            return np.full((len(left), right.shape[1]), self.zero)
        return bareiss.multiply(left, right)

    def coordinates(self, weights: Matrix, among: States) -> Matrix:
        return bareiss.echelon_rows(self.features[among]).T

    def solve(self, system: Matrix, right: Matrix) -> Matrix:
        return bareiss.solve(system, right)

    def is_singular(self, system: Matrix, gram: Matrix) -> bool:
        return len(bareiss.echelon_rows(system)) < len(system)

    def is_stable(self, system: Matrix, coordinates: Matrix) -> Any:
        """With one independent feature, the condition on the symbols."""
        update = self.solve(self.multiply(coordinates.T, coordinates), system)
        if all(entry.is_constant for entry in update.flat):
            return has_stable_spectrum(np.frompyfunc(lambda entry: entry.numerator.leading_coefficient(), 1, 1)(update))
        if len(system) > 1:
            raise self._needs_values()
        return sympy.Gt(self.scalar(system[0, 0]), 0, evaluate=False)

    def modulus(self, weights: Matrix, basis: Matrix | None, among: States) -> Any:
        """Its square is the top eigenvalue of the operator times its adjoint: a quadratic's root up to rank 2."""
        span = self.identity(len(weights)) if basis is None else basis
        if span.shape[1] > 2 or len(weights) > MAX_STATES_FOR_A_MODULUS:
            raise self._needs_values()
        adjoint = self.bootstrapped(weights * span, True, among)
        square = self.solve(self.multiply(span.T, weights * span), self.multiply(adjoint.T, adjoint / weights))
        return self.number(self.root(self._top_eigenvalue(square)))

    def _top_eigenvalue(self, matrix: Matrix) -> sympy.Expr:
        trace = sum(matrix.diagonal(), self.zero)
        determinant = matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0] if len(matrix) == 2 else 0
        if determinant == 0:
            return self.scalar(trace)
        return (self.scalar(trace) + self.root(self.scalar(trace * trace - determinant * 4))) / 2

    def scalar(self, value: Ratio) -> sympy.Expr:
        if len(value.numerator) + len(value.denominator) <= MAX_TERMS_TO_FACTOR:
            return tidy_quotient(self._in_ring(value.numerator), self._in_ring(value.denominator))
        return _unevaluated_Mul(self._expanded(value.numerator), self._reciprocal(value.denominator))

    def table(self, values: Matrix) -> sympy.ImmutableMatrix:
        return sympy.ImmutableMatrix(super().table(values).tolist())

    def least(self, column: Matrix) -> sympy.Expr:
        candidates = list(dict.fromkeys(map(self.scalar, column.flat)))
        if all(candidate.is_Rational for candidate in candidates):
            return min(candidates)
        return sympy.Min(*candidates, evaluate=False)

    def root(self, scalar: sympy.Expr) -> sympy.Expr:
        if len(list(islice(sympy.preorder_traversal(scalar), MAX_NODES_UNDER_A_ROOT))) == MAX_NODES_UNDER_A_ROOT:
            raise self._needs_values()
        return sympy.sqrt(scalar)

    def number(self, scalar: sympy.Expr) -> Any:
        return float(scalar) if scalar.is_number else scalar

    def _expanded(self, polynomial: fmpq_mpoly) -> sympy.Expr:
        """The terms are built as they stand: letting sympy simplify each would cost more than the solve."""
        terms = []
        for exponents, coefficient in polynomial.terms():
            number = [] if coefficient == 1 else [sympy.Rational(int(coefficient.p), int(coefficient.q))]
            terms.append(sympy.Mul._from_args((*number, *self._factors(exponents)), is_commutative=True))
        return _unevaluated_Add(*terms)

    def _monomial_factors(self, exponents: tuple[int, ...]) -> tuple[sympy.Expr, ...]:
        monomial = sympy.Mul(*(symbol ** int(power) for symbol, power in zip(self.generators, exponents, strict=True)))
        return sympy.Mul.make_args(monomial) if any(exponents) else ()

    def _reciprocal(self, denominator: fmpq_mpoly) -> sympy.Expr:
        """The entries of a vector mostly share their denominator."""
        if denominator != self._last_denominator:
            self._last_denominator, self._last_reciprocal = denominator, self._expanded(denominator) ** -1
        return self._last_reciprocal

    @cached_property
    def _ring(self) -> Any:
        return sympy.QQ[self.model.symbols].ring

    def _in_ring(self, polynomial: fmpq_mpoly) -> PolyElement:
        terms = polynomial.terms()
        return self._ring.from_dict({tuple(map(int, powers)): sympy.QQ(int(c.p), int(c.q)) for powers, c in terms})

    def _needs_values(self) -> Unavailable:
        names = ", ".join(map(str, self.model.symbols))
        return Unavailable(f"there is no short closed form; give {names} a value with --set")


class RationalChain(ClosedForms):
    """Symbols anywhere but in P, which allows many more states.

    Rates that are rational multiples of one c make P diag(rates) = cQ, with Q rational. With det(I - cQ) = sum of
    a_k c^k, the adjugate of I - cQ takes b to the sum of c^k y_k, where y_0 = b and y_k = Q y_(k-1) + a_k b. The a_k
    and y_k are plain rationals, whatever c is.
    """

    def __init__(self, model: Model):
        super().__init__(model)
        self._chain = cache(self._scaled_chain)

    def suits_its_rates(self) -> bool:
        return all(map(_as_multiples, (self.gamma, self.decay, self.gamma * self.lam)))

    def resolvent(self, rates: Matrix) -> Resolvent:
        factored = _as_multiples(rates)
        assert factored, "only a model that it suits is given this backend"
        scale, multiples = factored
        forward, characteristic = self._chain(multiples)
        # Each power of the scale is cleared of its denominator, which cancels between adjugate and determinant.
        powers = [scale.numerator**k * scale.denominator ** (self.size - k) for k in range(self.size + 1)]
        determinant = _combination(powers, characteristic)

        def apply(right: Matrix, transposed: bool) -> Matrix:
            chain = forward.transpose() if transposed else forward
            solution = np.empty_like(right)
            for index, (column, denominator) in enumerate(map(bareiss.cleared, right.T)):
                denominator *= determinant
                solution[:, index] = [
                    self.field.quotient(entry, denominator)
                    for entry in self._adjugate(chain, characteristic, powers, column)
                ]
            return solution

        return apply

    def _adjugate(
        self, chain: fmpq_mat, characteristic: list[fmpq], powers: list[fmpq_mpoly], column: list[fmpq_mpoly]
    ) -> list[fmpq_mpoly]:
        """Applied to the coefficients of each monomial in the column in turn."""
        totals = [self.context.constant(0)] * self.size
        for exponents in sorted({exponents for entry in column for exponents in entry.monoms()}):
            krylov = [fmpq_mat([[entry[exponents]] for entry in column])]
            for coefficient in characteristic[1:-1]:
                krylov.append(chain * krylov[-1] + krylov[0] * coefficient)
            monomial = self.context.from_dict({exponents: 1})
            for state in range(self.size):
                totals[state] += monomial * _combination(powers[:-1], (vector[state, 0] for vector in krylov))
        return totals

    def _scaled_chain(self, multiples: tuple[fmpq, ...]) -> tuple[fmpq_mat, list[fmpq]]:
        """Q, and the a_k."""
        chain = to_flint(np.frompyfunc(lambda entry: fmpq(entry.p, entry.q), 1, 1)(self.model.P_pi) * multiples)
        return chain, list(reversed(chain.charpoly().coeffs()))


def _as_multiples(rates: Matrix) -> tuple[Ratio, tuple[fmpq, ...]] | None:
    """One scale, and the rationals that multiply it to give the rates, if there are such."""
    scale = next((rate for rate in rates.flat if rate != 0), None)
    if scale is None or len(rates) == 1:
        return rates[0, 0], (fmpq(1),)
    ratios = [rate / scale for rate in rates.flat]
    if not all(ratio.is_constant for ratio in ratios):
        return None
    return scale, tuple(ratio.numerator.leading_coefficient() for ratio in ratios)


def _bounded(polynomial: fmpq_mpoly) -> fmpq_mpoly:
    """A closed form that no one could read is given up before it takes minutes."""
    terms = len(polynomial)
    if terms > MAX_TERMS or (terms > 1 and terms * polynomial.coefficient(terms // 2).height_bits() > MAX_BITS):
        raise Unavailable("the closed form is too large; give the symbols values with --set")
    return polynomial


def _combination(polynomials: list[fmpq_mpoly], coefficients: Iterable[fmpq]) -> fmpq_mpoly:
    return sum(polynomial * coefficient for polynomial, coefficient in zip(polynomials, coefficients, strict=True))
