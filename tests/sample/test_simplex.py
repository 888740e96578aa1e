from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from etd_sym.sample.budget import SECOND, Budget
from etd_sym.sample.simplex import Constraint, feasible_point

points = st.lists(st.integers(-4, 4).map(Fraction), min_size=4, max_size=4)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(points, points, st.lists(st.tuples(points, st.sampled_from(["=", "<="])), max_size=7))
def test_a_point_is_found_whenever_there_is_one(inside, start, conditions):
    rows = []
    for factors, sign in conditions:
        bound = sum(factor * number for factor, number in zip(factors, inside, strict=True))
        rows.append(Constraint({position: factor for position, factor in enumerate(factors) if factor}, sign, bound))
    found = feasible_point(rows, start, Budget(SECOND))
    assert all(row.holds(found) for row in rows)
    assert feasible_point(rows, inside, Budget(SECOND)) == inside


def test_an_empty_polyhedron_has_no_point():
    one = Fraction(1)
    rows = [
        Constraint({0: one, 1: one}, "<=", -one),
        Constraint({0: -one}, "<=", one - 1),
        Constraint({1: -one}, "<=", one - 1),
    ]
    assert feasible_point(rows, [one, one], Budget(SECOND)) is None
