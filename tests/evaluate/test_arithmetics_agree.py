import random
from collections import Counter
from typing import get_args

import pytest
from flint import fmpq

from etd_sym import terms as t
from etd_sym.evaluate.crosscheck import cross_check
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.formatting import as_fraction
from etd_sym.evaluate.intervals import TooCoarse, interval_context
from etd_sym.evaluate.precise import PreciseEvaluator
from etd_sym.evaluate.walk import NoValue
from etd_sym.numbers.algebraic import Algebraic
from etd_sym.numbers.surds import Surd
from tests.evaluate.builders import step
from tests.random_terms import (
    DECLARED_STATES,
    MATRIX_NODES,
    OPTIONAL_NODES,
    SHAPES,
    SYMBOLS,
    random_assignment,
    random_term,
)

CONTEXT = t.Context(SYMBOLS, DECLARED_STATES)


def cases(count, depth=5):
    for seed in range(count):
        rng = random.Random(seed)
        shape = rng.choice([t.SCALAR, rng.choice(SHAPES)])
        also = OPTIONAL_NODES if seed % 3 == 0 else MATRIX_NODES if seed % 6 == 1 else ()
        left, right = (random_term(rng, shape, depth, also=also) for _ in range(2))
        yield left, right, random_assignment(rng)


def as_interval(number):
    mp = interval_context(300)
    if isinstance(number, Algebraic):
        number = fmpq(*as_fraction(number.ball(1024)).as_integer_ratio())
    if isinstance(number, Surd):
        return as_interval(number.rest) + as_interval(number.coefficient) * mp.sqrt(as_interval(number.root.radicand))
    return mp.mpf(int(number.p)) / int(number.q)


def has_a_series(*terms):
    """mpmath cannot sum one that converges only because it misses the slow modes."""
    return any(isinstance(part, t.Series) for part in t.subterms(*terms))


def test_the_generator_makes_every_node_and_function_and_allowed_values():
    seen = set()
    for left, right, assignment in cases(200):
        seen.update(map(type, t.subterms(left)))
        seen.update(part.name for part in t.subterms(left) if isinstance(part, t.Function))
        assert left.shape == right.shape
        assert ExactEvaluator(assignment, CONTEXT).allows()
    assert {*get_args(t.Node), *t.FUNCTIONS} - seen == {t.Limit, *get_args(t.TimedNode)}  # which `unroll` writes out


def test_mpmath_gives_the_exact_value():
    compared = 0
    for term, _, assignment in cases(500):
        precise = PreciseEvaluator(assignment, CONTEXT)
        try:
            exact = ExactEvaluator(assignment, CONTEXT).value(term)
        except NoValue:
            with pytest.raises(NoValue):
                precise.value(term)
            continue
        try:
            found = precise.value(term)
        except TooCoarse:
            assert has_a_series(term)
            continue
        for exact_row, row in zip(exact, found, strict=True):
            assert all(abs(as_interval(one) - other) < 1e-25 for one, other in zip(exact_row, row, strict=True))
        compared += 1
    assert compared > 300


def test_the_cross_check_gives_the_exact_answer():
    tally = Counter()
    for left, right, assignment in cases(400):
        claim = step(left, "<=", right)
        result = cross_check(claim, [assignment])
        try:
            expected = "holds" if ExactEvaluator(assignment, CONTEXT).holds(claim.relation) else "fails"
        except NoValue:
            expected = "inconclusive"
        assert result.mpmath.status in (expected, "inconclusive" if has_a_series(left, right) else expected)
        tally[result.numpy.status] += 1
    assert tally["fails"] == 0
    assert tally["holds"] > 200
