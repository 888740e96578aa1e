"""Eigenvalues and roots of matrices of exact numbers.

For a rational matrix FLINT factors the characteristic polynomial and isolates its roots, and those of degree 1 or 2
come out as rationals and surds. For any other matrix Arb encloses them.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial, reduce
from math import isqrt

from flint import acb, acb_mat, arb, arb_mat, arb_poly, ctx, fmpq, fmpq_mat, fmpq_poly, fmpz_poly

from etd_sym.numbers.algebraic import FIRST_BITS, Algebraic, Bound, bound_of_eigenvalue
from etd_sym.numbers.budget import Undecided
from etd_sym.numbers.surds import Real, Tower, opposite

Matrix = list[list[Real]]

MAX_SIZE = 40
"""The most rows of a matrix whose eigenvalues are worked out."""

# In products of two balls: for each cube of the number of roots, and for each degree.
_ISOLATION_COST, _NEWTON_COST = 25, 10
_MAX_ROUNDS = 60

_ZERO, _HALF = fmpq(0), fmpq(1, 2)


def is_rational(matrix: Sequence[Sequence[Real]]) -> bool:
    return all(type(entry) is fmpq for row in matrix for entry in row)


def _is_plainly_diagonal(matrix: Matrix) -> bool:
    return all(entry == _ZERO for i, row in enumerate(matrix) for j, entry in enumerate(row) if i != j)


def _require_small(matrix: Matrix) -> None:
    if len(matrix) > MAX_SIZE:
        raise Undecided(f"eigenvalues are worked out exactly for at most {MAX_SIZE} rows")


class Spectra:
    """It remembers the roots that it has named, since a number is far more quickly found equal to itself."""

    def __init__(self, tower: Tower):
        self.tower = tower
        self._named: dict[tuple[object, ...], Algebraic] = {}
        self._roots: dict[tuple[Real, ...], Matrix] = {}

    def is_symmetric(self, matrix: Matrix) -> bool:
        pairs = ((row[j], matrix[j][i]) for i, row in enumerate(matrix) for j in range(i))
        return all(one == other or self._compare(one, other) == 0 for one, other in pairs)

    def symmetric_part(self, matrix: Matrix) -> Matrix:
        def mean(one: Real, other: Real) -> Real:
            return one if one == other else self.tower.times(_HALF, self.tower.plus(one, other))

        return [list(map(mean, row, column)) for row, column in zip(matrix, zip(*matrix, strict=True), strict=True)]

    def signed_like_least(self, symmetric: Matrix) -> Real:
        """A number with the sign of the least eigenvalue. For a rational matrix, Descartes' rule of signs gives it."""
        if not is_rational(symmetric):
            return self.least(symmetric)
        _require_small(symmetric)
        coefficients = (-fmpq_mat(symmetric)).charpoly().coeffs()
        return min(coefficients) if min(coefficients) < 0 else coefficients[0]

    def least(self, symmetric: Matrix, weights: Sequence[Real] | None = None) -> Real:
        """The least t at which A - t diag(weights) is singular. The weights are positive."""
        _require_small(symmetric)
        tower, size, scaled = self.tower, len(symmetric), symmetric
        if weights is not None:
            shares = map(tower.reciprocal, weights)
            scaled = [[tower.times(share, entry) for entry in row] for share, row in zip(shares, scaled, strict=True)]
        if _is_plainly_diagonal(scaled):
            return self._extreme(-1, [scaled[i][i] for i in range(size)])
        if is_rational(scaled):
            return self._extreme(-1, [self._least_root(factor) for factor in _factors(scaled)])
        entries = [tower.as_algebraic(entry) for row in (*scaled, weights or ()) for entry in row]
        return Algebraic(
            entries,
            partial(_least_ball, size),
            lambda *all: bound_of_eigenvalue(all, size, size),
            _ISOLATION_COST * size**3,
        )

    def radius(self, matrix: Matrix) -> Real:
        _require_small(matrix)
        size = len(matrix)
        if is_rational(matrix):
            return self._extreme(1, [self._largest_modulus(factor) for factor in _factors(matrix)])
        if self.is_symmetric(matrix):
            negated = [list(map(opposite, row)) for row in matrix]
            return opposite(self._extreme(-1, [self.least(matrix), self.least(negated)]))
        if size == 2:
            return self._radius_of_two_rows(matrix)
        entries = [self.tower.as_algebraic(entry) for row in matrix for entry in row]
        degree = _degree_of_modulus(size)
        return Algebraic(
            entries, _radius_ball, lambda *all: bound_of_eigenvalue(all, size, degree), _ISOLATION_COST * size**3
        )

    def _radius_of_two_rows(self, matrix: Matrix) -> Real:
        """By the formula, since Arb cannot enclose the double eigenvalue of a defective matrix."""
        tower, ((a, b), (c, d)) = self.tower, matrix
        middle = tower.times(_HALF, tower.plus(a, d))
        determinant = tower.plus(tower.times(a, d), opposite(tower.times(b, c)))
        spread = tower.plus(tower.times(middle, middle), opposite(determinant))
        if tower.sign(spread) <= 0:
            return tower.square_root(determinant)
        return tower.plus(self._extreme(1, [middle, opposite(middle)]), tower.square_root(spread))

    def root(self, semidefinite: Matrix) -> Matrix:
        key = tuple(entry for row in semidefinite for entry in row)
        if key not in self._roots:
            self._roots[key] = self._root(semidefinite)
        return self._roots[key]

    def _root(self, matrix: Matrix) -> Matrix:
        tower = self.tower
        if _is_plainly_diagonal(matrix):
            return [list(map(tower.square_root, row)) for row in matrix]
        if len(matrix) > 2:
            if not is_rational(matrix):
                raise Undecided("the root of a matrix of irrational numbers is worked out for at most 2 rows")
            return _root_of_rational(fmpq_mat(matrix))
        # By Cayley-Hamilton the root X has tr(X) X = A + det(X) I.
        (a, b), (_, d) = matrix
        determinant = tower.square_root(tower.plus(tower.times(a, d), opposite(tower.times(b, b))))
        a, d = tower.plus(a, determinant), tower.plus(d, determinant)
        trace = tower.square_root(tower.plus(a, d))
        share = tower.reciprocal(trace) if tower.sign(trace) else _ZERO
        a, b, d = (tower.times(share, entry) for entry in (a, b, d))
        return [[a, b], [b, d]]

    def _compare(self, left: Real, right: Real) -> int:
        return self.tower.sign(self.tower.plus(left, opposite(right)))

    def _extreme(self, direction: int, numbers: list[Real]) -> Real:
        return reduce(lambda best, other: other if self._compare(other, best) == direction else best, numbers)

    def _least_root(self, monic: fmpq_poly) -> Real:
        """Of an irreducible polynomial whose roots are all real."""
        if monic.degree() == 1:
            return -monic[0]
        if monic.degree() == 2:
            middle = -monic[1] / 2
            return self.tower.plus(middle, opposite(self.tower.square_root(middle**2 - monic[0])))
        return self._from_roots(monic, _least_root_ball, monic.degree(), _NEWTON_COST * monic.degree())

    def _largest_modulus(self, monic: fmpq_poly) -> Real:
        """Among the roots of an irreducible polynomial."""
        if monic.degree() == 1:
            return abs(monic[0])
        if monic.degree() == 2:
            middle = abs(monic[1]) / 2
            if middle**2 < monic[0]:
                return self.tower.square_root(monic[0])
            return self.tower.plus(middle, self.tower.square_root(middle**2 - monic[0]))
        cost = _ISOLATION_COST * monic.degree() ** 3
        return self._from_roots(monic, _largest_modulus_ball, _degree_of_modulus(monic.degree()), cost)

    def _from_roots(self, monic: fmpq_poly, enclose: Callable[[fmpz_poly], arb], degree: int, cost: int) -> Algebraic:
        """A root, or its modulus. Times the leading coefficient that is an algebraic integer, within Cauchy's bound."""
        key, whole = (enclose, *monic.coeffs()), monic.numer()
        if key not in self._named:
            self._named[key] = Algebraic(
                (),
                partial(enclose, whole),
                lambda: Bound(whole.height_bits() + 1, int(whole.leading_coefficient())).extended(degree),
                cost,
            )
        return self._named[key]


def _factors(rational: Matrix) -> list[fmpq_poly]:
    """Those of the characteristic polynomial, monic, from the lowest degree."""
    _, factors = fmpq_mat(rational).charpoly().factor()
    return sorted((factor / factor.leading_coefficient() for factor, _ in factors), key=fmpq_poly.degree)


def _degree_of_modulus(roots: int) -> int:
    """Its square is a product of two of the roots, or the square of one."""
    return roots * (roots + 1)


def _isolated(polynomial: fmpz_poly) -> list[arb]:
    """Its roots, from the least. They must all be real."""
    with ctx.workprec(FIRST_BITS):
        return sorted((root.real for root, _ in polynomial.complex_roots()), key=arb.mid)


def _narrowed(polynomial: fmpz_poly, root: arb) -> arb:
    """By Newton's method on balls, which keeps the root inside, and is far quicker than isolating it more finely."""
    value, slope = arb_poly(polynomial), arb_poly(polynomial.derivative())
    while root.rel_accuracy_bits() < ctx.prec:
        narrower = root.mid() - value(root.mid()) / slope(root)
        if not narrower.rad() < root.rad() / 2:
            break
        root = narrower
    return root


def _least_root_ball(polynomial: fmpz_poly) -> arb:
    return _narrowed(polynomial, _isolated(polynomial)[0])


def _largest_modulus_ball(polynomial: fmpz_poly) -> arb:
    return _largest_absolute([root for root, _ in polynomial.complex_roots()])


def _largest_absolute(roots: list[arb]) -> arb:
    return reduce(arb.max, map(abs, roots))


def _radius_ball(*entries: arb) -> arb:
    size = isqrt(len(entries))
    # Where the matrix is defective the iteration converges slowly, and would take as many rounds as there are bits.
    return _largest_absolute(acb_mat(size, size, entries).eig(multiple=True, nonstop=True, maxiter=_MAX_ROUNDS))


def least_eigenvector(symmetric: arb_mat) -> list[acb]:
    """Only an estimate."""
    values, vectors = acb_mat(symmetric.mid()).eig(right=True, algorithm="approx")
    least = min(range(len(values)), key=lambda place: values[place].real.mid())
    return [vectors[row, least].mid() for row in range(len(values))]


def _least_ball(size: int, *balls: arb) -> arb:
    """Of the rows of a symmetric matrix, each over its weight, and then the weights if there are any.

    An approximate eigenvector bounds the eigenvalue from above, and elimination shows a number just below to be below.
    Unlike the isolation of roots, that is as quick where eigenvalues coincide.
    """
    matrix, scales = arb_mat(size, size, balls[: size**2]), [weight.sqrt() for weight in balls[size**2 :]]
    if scales:
        matrix = arb_mat([[matrix[i, j] * scales[i] / scales[j] for j in range(size)] for i in range(size)])
    if not all(map(arb.is_finite, matrix.entries())):
        return arb("nan")
    vector = acb_mat(size, 1, least_eigenvector(matrix))
    adjoint = vector.conjugate().transpose()
    above = (adjoint * acb_mat(matrix) * vector)[0, 0].real / (adjoint * vector)[0, 0].real
    errors = sum(entry.rad() + abs(entry) * arb((1, -ctx.prec)) for entry in matrix.entries())
    below = (above - errors * 4 ** (size + 4)).lower()
    shifted = [[matrix[i, j] - (below if i == j else 0) for j in range(size)] for i in range(size)]
    return above.union(below) if _is_surely_definite(shifted) else arb("nan")


def _is_surely_definite(rows: list[list[arb]]) -> bool:
    """The largest pivot is taken each time, which keeps the balls narrow."""
    while rows:
        place = max(range(len(rows)), key=lambda each: rows[each][each].mid())
        top = rows.pop(place)
        if not top[place] > 0:
            return False
        rows = [[row[j] - row[place] * top[j] / top[place] for j in range(len(top)) if j != place] for row in rows]
    return True


def _root_of_rational(matrix: fmpq_mat) -> Matrix:
    """The root of N/q^2, for a whole N, is the sum of sqrt(t) E_t / q over the distinct eigenvalues t of N.

    Each projection E_t is Lagrange's polynomial in N, so the discriminant of the minimal polynomial clears its
    denominators. A conjugate of the sum differs only in the signs of the roots, and no entry of it is above sqrt(tr N).
    """
    size, denominator = matrix.nrows(), int(matrix.numer_denom()[1])
    whole = matrix * denominator**2
    minimal = whole.minpoly().numer()
    discriminant, trace = abs(int(minimal.discriminant())), int(sum(whole[i, i] for i in range(size)))
    powers = [whole**exponent for exponent in range(minimal.degree())]

    @cache
    def bound() -> Bound:
        bits = (discriminant * (isqrt(trace) + 1)).bit_length()
        return Bound(bits, discriminant * denominator).extended(2 ** minimal.degree())

    @lru_cache(maxsize=1)
    def coefficients(precision: int) -> list[arb]:
        """Of the polynomial that takes each eigenvalue to its root."""
        values = [_narrowed(minimal, root) for root in _isolated(minimal)]
        return arb_poly.interpolate(values, [value.nonnegative_part().sqrt() for value in values]).coeffs()

    @cache
    def entry(row: int, column: int) -> Real:
        def ball() -> arb:
            terms = zip(coefficients(ctx.prec), powers, strict=False)
            return sum(coefficient * power[row, column] for coefficient, power in terms) / denominator

        return Algebraic((), ball, bound, _NEWTON_COST)

    return [[entry(*sorted((row, column))) for column in range(size)] for row in range(size)]
