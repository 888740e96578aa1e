"""Each stage of the search by itself."""

import pytest

from etd_sym.kernel.polynomial import ONE, constant
from etd_sym.kernel.statements import Statement, Translator
from etd_sym.prove.core import cone
from etd_sym.prove.core.algebra import Splitting, atoms_in, factorise
from etd_sym.prove.core.equations import Span, express, prove_equation
from etd_sym.prove.core.lifting import Case, coefficients
from etd_sym.prove.core.majorants import Majorant
from etd_sym.prove.core.networks import network, places
from etd_sym.prove.core.proof import Candidate, NoProof, by
from etd_sym.prove.core.rewriting import simplify, unfold
from etd_sym.prove.core.saturation import Pool
from etd_sym.prove.core.squares import own_sign, squares
from etd_sym.prove.core.task import LIGHT, NORMAL
from etd_sym.prove.search import Prover
from etd_sym.prove.tactics import extrema, scalars
from etd_sym.prove.tactics.decomposition import both_ways, decompositions
from etd_sym.tex.document import read_text

NOTATION = r"""
% etd: let g, x : real
% etd: assume 0 \le g < 1
% etd: let P : stochastic matrix
% etd: let d : positive distribution
% etd: let r, v : vector
% etd: let s : state
% etd: define N = (I - g P)^{-1}
% etd: define f = N^\top d
"""


def step(formula):
    return read_text(f"{NOTATION}% etd: claim a : {formula} = {formula}").claims[0].steps[0]


def p(formula):
    return Translator()(step(formula).relation.left)


def term(formula):
    (only,) = p(formula).terms
    return only


@pytest.fixture(scope="module")
def theory():
    return Prover([]).theory(step("g").context)


def test_models_rule_out_what_fails_at_an_edge(theory):
    assert theory.plausible(">=", p("g"))
    assert not theory.plausible(">", p("g"))
    assert not theory.plausible(">=", p("v"))


def test_a_sign_is_learnt_only_where_there_is_one(theory):
    (weights,), (vector,) = atoms_in(p("f")), atoms_in(p("v"))
    assert theory.about(weights).sign.proof.sign == ">"
    assert theory.about(vector).sign is None


def test_simplifying_clears_only_a_denominator_that_cannot_be_zero(theory):
    assert simplify(theory, p(r"\frac{x}{1 - g} - x")).result == p("g x")
    assert simplify(theory, p(r"\frac{x}{g}")).result == p(r"\frac{x}{g}")


def test_unfolding_replaces_names(theory):
    assert unfold(theory, p("f")).result == p(r"(I - g P^\top)^{-1} d")


def test_a_pattern_matches_only_a_whole_sum():
    pattern = network(term(r"\mathbf{1}^\top d"))
    assert len(list(places(pattern, network(term(r"(\mathbf{1}^\top d) (d^\top v)"))))) == 1
    assert not list(places(pattern, network(term(r"d^\top v"))))


def test_a_monomial_suggests_its_sign_and_jensen(theory):
    assert [each.sign for each in own_sign(theory, term(r"d^\top (v \odot v)"), None)] == [">="]
    assert not list(own_sign(theory, term(r"d^\top v"), None))
    spread = next(squares(theory, term(r"(d^\top v)^2"), None))
    assert spread.proof().polynomial == p(r"2 (\mathbf{1}^\top d) d^\top (v \odot v) - 2 (d^\top v)^2")


def test_saturation_uses_a_fact_under_other_factors(theory):
    task, goal = theory.task(LIGHT), p(r"v^\top P \mathbf{1}")
    pool = Pool(task, Splitting(), task.facts(goal))
    pool.aim_at(goal)
    pool.grow(1)
    assert goal - p(r"v^\top \mathbf{1}") in [each.proof().polynomial for each in pool.candidates]


def test_elimination_finds_which_equations_are_needed():
    span = Span(Splitting(), Case())
    for formula in ("v - r", "d", "g r - P v"):
        span.add(p(formula))
    assert span.support(p("g v - P v")) == [0, 2]
    assert span.support(p("v")) is None


def test_lifting_gives_polynomial_coefficients():
    divisor, (first, second) = coefficients(p("v"), [p("v - r"), p("(1 - g) r")], Splitting(), Case())
    assert (divisor, first, second) in [(p("1 - g"), p("1 - g"), ONE), (p("g - 1"), p("g - 1"), -ONE)]


def test_an_equation_is_proved_with_a_case_for_a_zero_discount(theory):
    assert prove_equation(theory.task(LIGHT), p("N P - P N")).rule == "cases"
    with pytest.raises(NoProof):
        prove_equation(theory.task(LIGHT), p("N P - N"))


def test_express_finds_a_row_sum(theory):
    assert express(theory.task(LIGHT), p(r"N \mathbf{1}"), [ONE]) == (p("1 - g"), [ONE])


def test_the_cone_needs_coefficients_that_are_nonnegative_for_all_scalars(theory):
    square = Candidate.of(by("square", p("v(s)")))
    assert cone.combine(theory, Statement(">=", p("g v^2(s)")), [square], Splitting())
    with pytest.raises(NoProof):
        cone.combine(theory, Statement(">=", p("(g - 0.01) v^2(s)")), [square], Splitting())


def test_scalars_by_products(theory):
    assert scalars.by_products(theory.task(LIGHT), Statement(">", p("1 - g + g^2"))).sign == ">"
    with pytest.raises(NoProof):
        scalars.by_products(theory.task(LIGHT), Statement(">", p("g - g^2")))


def test_a_minimum_is_bounded_where_it_is_attained(theory):
    assert extrema.where_attained(theory.task(LIGHT), Statement(">", p(r"\min_s d(s)")))


def test_a_vector_is_written_by_way_of_another(theory):
    matrices = both_ways(p("P")) + both_ways(p(r"(I - g P)^{-1}"))
    found = next(decompositions(theory.task(NORMAL), p("N r - v"), [p("r + g P v - v")], matrices))
    ((coefficient, word),) = found.parts
    assert (coefficient, word.matrices) == (found.divisor, (p(r"(I - g P)^{-1}"),))


def test_majorants_multiply():
    product = Majorant.by_abs(p("v")) * Majorant.by_abs(p("r"))
    assert product.above.statement == Statement(">=", p(r"|v| \odot |r| - v \odot r"))


def test_factorising():
    unit, factors = factorise(p("2 g^2 - 2"))
    assert constant(unit) * factors[0][0] * factors[1][0] == p("2 g^2 - 2")
