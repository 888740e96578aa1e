import random
from fractions import Fraction

import pytest
from flint import arb, fmpq, fmpq_mat

from etd_sym.evaluate.formatting import latex_number, number_text
from etd_sym.numbers.algebraic import MAX_BITS, Algebraic
from etd_sym.numbers.budget import Budget, Undecided
from etd_sym.numbers.spectra import MAX_SIZE, Spectra
from etd_sym.numbers.surds import Tower

PATH = fmpq_mat([[2, 1, 0], [1, 3, 1], [0, 1, 5]]).tolist()


def sign(number):
    return Tower().sign(number)


def root(number):
    return Algebraic.of(fmpq(number)).square_root()


@pytest.mark.parametrize("steps", [1, 2, 60, 61, 900, 901])
def test_the_best_fractions_for_a_root_are_told_from_it(steps):
    """They come about as near as the separation bound allows."""
    above, below = 1, 1
    for _ in range(steps):
        above, below = above + 2 * below, above + below
    gap = root(2) + fmpq(-above, below)
    assert sign(gap) == sign(gap.reciprocal()) == (-1) ** steps
    assert sign(root(2).reciprocal() + fmpq(-below, above)) == -((-1) ** steps)


def test_no_number_is_nearer_to_zero_than_its_bound_and_identities_are_zero():
    rng, spectra = random.Random(0), Spectra(Tower())
    for _ in range(40):
        numbers = [root(rng.randint(2, 9)), spectra.least(PATH), *rng.sample(spectra.root(PATH)[0], 2)]
        for _ in range(3):
            one, other = rng.sample(numbers, 2)
            numbers.append(rng.choice([one + -other, one * other, one * fmpq(1, 7) + other.reciprocal()]))
        assert abs(numbers[-1].ball()) > arb(2) ** -numbers[-1]._separation()
        one, other = numbers[:2]
        assert sign((one + other) * (one + -other) + other * other + -(one * one)) == 0


def test_a_comparison_past_the_budget_is_undecided():
    roots = [root(prime) for prime in (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61)]
    with pytest.raises(Undecided, match="too close"):
        sign(sum(roots) + -sum(reversed(roots)))
    with pytest.raises(Undecided, match="too close"):
        (root(2) * root(2) + fmpq(-2) + fmpq(1, 10**60)).sign(Budget(1))


def test_a_matrix_past_the_limit_is_undecided():
    with pytest.raises(Undecided, match=f"at most {MAX_SIZE} rows"):
        Spectra(Tower()).radius([[fmpq(1)] * (MAX_SIZE + 1)] * (MAX_SIZE + 1))


def test_a_long_formula_needs_no_deep_stack():
    two = root(2)
    assert sign(sum([two] * 3000) + two * fmpq(-3000)) == 0


def test_decimals_are_marked_and_a_fraction_is_given_only_if_it_is_exact():
    least = Spectra(Tower()).least(PATH)
    assert number_text(least) == "about 1.30037185172"
    assert latex_number(least) == r"\text{about}\, 1.30037185172"
    third = least * least.reciprocal() * fmpq(1, 3)
    assert Fraction(number_text(third)) == Fraction(1, 3)
    assert number_text(third + fmpq(1, 10**50)) == "about 0.333333333333"


def test_a_number_too_small_for_any_separation_bound_is_not_taken_for_zero():
    root, tiny = Algebraic.of(fmpq(2)).square_root(), fmpq(1, 2 ** (2 * MAX_BITS))
    assert ((root + -root + fmpq(1, 2**200)) * tiny).sign(Budget(10**6)) == 1


@pytest.mark.parametrize(("corner", "multiple"), [(0, 1), (4, 3), (-8, 3)])
def test_the_radius_of_two_irrational_rows_with_a_double_a_real_or_a_complex_pair(corner, multiple):
    tower = Tower()
    root = tower.square_root(fmpq(2))
    matrix = [[tower.times(root, fmpq(entry)) for entry in row] for row in ((-1, corner), (1, -1))]
    assert tower.sign(tower.plus(Spectra(tower).radius(matrix), tower.times(root, fmpq(-multiple)))) == 0
