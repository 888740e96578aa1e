import operator
import random
from fractions import Fraction

import pytest
from flint import fmpq

from etd_sym.numbers.budget import Budget, Undecided
from etd_sym.numbers.polynomials import CountedRing

POINT = (fmpq(101, 7), fmpq(-53, 11))


def at_point(ratio):
    return ratio.numerator(*POINT) / ratio.denominator(*POINT)


def test_arithmetic_is_exact_and_stays_in_lowest_terms():
    rng, ring = random.Random(0), CountedRing(2, Budget(10**9))
    x, y = map(ring.whole, ring.generators)
    leaves = [x, y, x * 2 + y, 1 - x * y, ring.constant(Fraction(-2, 3)), (x * 3 - y) ** -2]
    for _ in range(200):
        left, right = (rng.choice(leaves) / rng.choice(leaves) for _ in range(2))
        operation = rng.choice([operator.add, operator.sub, operator.mul, operator.truediv])
        result = operation(left, right)
        assert at_point(result) == operation(at_point(left), at_point(right))
        assert result.numerator.gcd(result.denominator).is_one()
        assert result.denominator.leading_coefficient() == 1


def test_work_beyond_the_budget_is_undecided():
    ring = CountedRing(2, Budget(1_000))
    x, y = map(ring.whole, ring.generators)
    assert (x + y) * (x - y) != x
    with pytest.raises(Undecided, match="budget"):
        (x + y) / (x - y) + y / x
