"""Cases of times, and numberings, against a plain count over all small numbers."""

import operator
from itertools import product
from random import Random

import pytest

from etd_sym import terms as t
from etd_sym.checking.sequences import times_tested
from etd_sym.numbers.budget import Undecided
from etd_sym.unroll.linear import Linear, Split, cases, form, is_met, is_nonnegative, matched
from etd_sym.unroll.numberings import Numberings, numberings

K, H = (t.Symbol(name, kind=t.Kind.NATURAL) for name in "kh")
SIGNS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt}


def linear(constant, of_k=0, of_h=0):
    return Linear.of(K) * of_k + Linear.of(H) * of_h + constant


def members(case, most):
    parameters = list({each for value in case.values() for each, _ in value.slopes})
    for steps in product(range(most + 1), repeat=len(parameters)):
        at = dict(zip(parameters, map(Linear, steps), strict=True))
        point = tuple(case[each].at(at).constant for each in (K, H))
        if max(point) <= most:
            yield point


@pytest.mark.parametrize("sign", SIGNS)
def test_the_cases_hold_each_pair_of_times_once_and_with_its_answer(sign):
    rng = Random(0)
    for _ in range(20):
        c, a, b = rng.randint(-5, 5), rng.randint(-3, 3), rng.randint(-3, 3)
        restriction = t.Relation(linear(c, a).term, sign, linear(0, 0, b).term)
        found = cases((K, H), lambda times, restriction=restriction: is_met(restriction, times))
        answers = sorted((point, answer) for case, answer in found for point in members(case, 7))
        assert answers == [((k, h), SIGNS[sign](c + a * k, b * h)) for k, h in product(range(8), repeat=2)]


def test_a_known_form_settles_only_what_follows_from_it():
    known = [linear(0, 1, -1)]
    assert is_nonnegative(linear(1, 1, -1), known)
    assert not is_nonnegative(linear(-1, -1, 1), known)
    with pytest.raises(Split):
        is_nonnegative(linear(-1, 1, -1), known)


def test_endless_cases_and_products_of_times_are_undecided():
    with pytest.raises(Undecided, match="too many cases"):
        list(cases((K,), lambda times: is_nonnegative(times[K] - 10**6)))
    with pytest.raises(Undecided, match="not linear"):
        form(t.Multiply(K, H), {})


def test_positions_give_the_times_of_a_pattern_or_nothing():
    five, two = Linear(5), Linear(2)
    assert matched([linear(0, 1, 1).term, linear(1, 1).term], [five, two], (K, H), {})[0] == {
        K: Linear(1),
        H: Linear(4),
    }
    assert matched([K, K], [five, two], (K,), {})[1] == [Linear(0), Linear(-3)]
    assert matched([linear(0, 2).term], [five], (K,), {}) is None


def test_numberings_come_least_first_and_say_whether_they_are_all(step_of):
    bounded = step_of(r"let m, n : natural; assume m < n; assume n \le 3").context
    found = numberings(bounded.symbols, bounded)
    assert [tuple(dict(each).values()) for each in found.first] == [(0, 1), (0, 2), (1, 2), (0, 3), (1, 3), (2, 3)]
    assert found.are_all
    endless = step_of("let m, n : natural; assume m < n").context
    assert not numberings(endless.symbols, endless).are_all


@pytest.mark.parametrize(
    ("tested", "words"),
    [
        ([0, 1, 2], " for k up to 2"),
        ([0, 1, 3, 64], " for k up to 1, or at k = 3, 64"),
        ([1, 2], " at k = 1, 2"),
        ([], ""),
    ],
)
def test_no_time_is_said_to_be_tested_that_was_not(tested, words):
    allowed = Numberings(tuple(((K, each),) for each in range(200)), are_all=False)
    assert times_tested([((K, each),) for each in tested], allowed) == words


def test_two_times_are_tested_up_to_a_number_only_if_every_pair_is():
    allowed = numberings((K, H), t.Context((K, H)))
    assert times_tested(allowed.first[:9], allowed) == " for k and h up to 2"
    assert times_tested(allowed.first[:8], allowed) == " for k and h up to 1, or at 4 other choices of k and h up to 2"
