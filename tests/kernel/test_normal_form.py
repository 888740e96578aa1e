import random
from fractions import Fraction

import pytest

from etd_sym import terms as t
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import NoValue
from etd_sym.kernel.atoms import apply, symbol
from etd_sym.kernel.polynomial import ONE, Index, Rejected, constant, delta, entry
from etd_sym.kernel.statements import Translator, column, row, state
from tests.kernel.semantics import SLACK, Semantics
from tests.random_terms import SHAPES, SYMBOLS, random_assignment, random_term

i, j, k = (Index(False, name, "S") for name in "ijk")
A, v = symbol("A", ["S", "S"]), symbol("v", ["S"])


@pytest.mark.parametrize("seed", range(6))
def test_a_term_and_its_polynomial_have_the_same_value_and_the_same_domain(seed):
    rng, compared, undefined = random.Random(seed), 0, 0
    for _ in range(150):
        term = random_term(rng, rng.choice(SHAPES), 3, leave_out=(t.MatrixLiteral,))
        assignment = random_assignment(rng)
        try:
            *needs, _ = Translator().goals(t.Relation(term, "=", term))
        except Rejected:
            continue
        semantics = Semantics(assignment)
        try:
            entries = ExactEvaluator(assignment, t.Context(SYMBOLS)).entries(term)
        except NoValue:
            assert not all(map(semantics.holds, needs)), term
            undefined += 1
            continue
        # The needs speak of every state, where the evaluator looks at one.
        assert t.free_indices(term) or all(map(semantics.holds, needs)), term
        polynomial = Translator()(term)
        states = {state(index): number - 1 for index, number in assignment.states.items()}
        for r, line in enumerate(entries):
            for c, expected in enumerate(line):
                if isinstance(expected, Fraction):
                    at = states | {row(term.shape.rows): r, column(term.shape.columns): c}
                    assert abs(semantics.value(polynomial, at) - expected) < SLACK, term
                    compared += 1
    assert compared > 100
    assert undefined > 0


def test_a_product_captures_no_index():
    total = entry(v, i).total(i)
    assert total * total != (entry(v, i) * entry(v, i)).total(i)
    assert total * entry(v, i) == (entry(v, j) * entry(v, i)).total(j)


def test_the_sum_of_a_term_without_the_index_is_a_size_times_the_term():
    assert ONE.total(i) != ONE
    assert entry(v, j).total(i) == ONE.total(k) * entry(v, j)
    assert delta(i, j).total(i, j) == ONE.total(i)


def test_a_delta_between_free_indices_stays():
    assert delta(i, j) * entry(v, j) == delta(i, j) * entry(v, i) != entry(v, i)
    assert (delta(i, j) * entry(v, j)).total(j) == entry(v, i)


def test_the_names_of_bound_indices_do_not_matter():
    assert (entry(A, i, j) * entry(A, j, k) * entry(A, k, i)).total(i, j, k) == (
        entry(A, k, j) * entry(A, j, i) * entry(A, i, k)
    ).total(k, i, j)
    assert (entry(A, i, j) * entry(v, j)).total(j) != (entry(A, j, i) * entry(v, j)).total(j)


def test_inverting_commutes_with_transposing_and_bars_hide_a_sign():
    assert apply("inverse", entry(A, j, i), i, j) == apply("inverse", entry(A, i, j), i, j).rename({i: j, j: i})
    assert apply("abs", entry(v, i) - ONE) == apply("abs", ONE - entry(v, i))


def test_namesakes_are_different_atoms():
    outer, inner = (t.Symbol("v", t.Shape("S", 1), serial=serial) for serial in (0, 1))
    assert Translator()(outer) != Translator()(inner)


COLUMN, SHORT, SQUARE = (t.Symbol(n, t.Shape(*shape)) for n, shape in (("v", ("S", 1)), ("w", ("k", 1)), ("A", "SS")))
BOUND = t.Index("s", bound=True)


@pytest.mark.parametrize(
    "term",
    [
        t.Add(COLUMN, t.Transpose(COLUMN)),
        t.Multiply(SQUARE, SHORT),
        t.Multiply(COLUMN, COLUMN),
        t.Divide(COLUMN, COLUMN),
        t.Power(COLUMN, 2),
        t.Diag(t.Multiply(COLUMN, t.Transpose(COLUMN))),
        t.Norm(SQUARE),
        t.Norm(COLUMN, "1", COLUMN),
        t.Inner(COLUMN, SHORT),
        t.Entry(COLUMN, (1,)),
        t.Entry(SQUARE, (BOUND,)),
        t.Tabulate((BOUND, BOUND), t.Entry(COLUMN, (BOUND,))),
        t.MatrixLiteral(((t.Number(Fraction(1)),),)),
    ],
    ids=lambda term: type(term).__name__,
)
def test_the_kernel_checks_shapes_again_and_refuses_what_it_has_no_rule_for(term):
    with pytest.raises((Rejected, ValueError)):
        Translator()(term)


def test_the_sides_of_a_relation_must_have_one_shape():
    with pytest.raises(Rejected, match="different shapes"):
        Translator().goals(t.Relation(COLUMN, "=", t.Transpose(COLUMN)))


def test_an_atom_keeps_the_digest_that_stored_certificates_rely_on():
    s, k = Index(False, "state 0 s'", "S"), Index(False, "t", "k")
    matrix, x = entry(symbol("0 P_\\pi'", ["S", "k"]), s, k), entry(symbol("0 x", []))
    ((((atom, _),),),) = apply("abs", (matrix * matrix).total(k) * constant(Fraction(-3, 20)) + x * matrix + ONE).terms
    assert atom == "0ff5578c25078d6c58d8cca8e015d29e5f987eedd657efdde01beac179611841"
