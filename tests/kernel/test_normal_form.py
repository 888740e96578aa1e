import random
from fractions import Fraction

import pytest

from etd_sym import terms as t
from etd_sym.evaluate.walk import NoValue
from etd_sym.kernel.atoms import apply, symbol
from etd_sym.kernel.polynomial import ONE, Index, Rejected, constant, delta, entry
from etd_sym.kernel.statements import Translator
from tests.kernel.semantics import SLACK, Semantics, exact_entries, with_arbitrary_functions
from tests.random_terms import (
    DECLARED_STATES,
    SHAPES,
    SYMBOLS,
    TABLE_SHAPES,
    TABLE_STATES,
    TABLE_SYMBOLS,
    random_assignment,
    random_term,
)

i, j, k = (Index(False, name, "S") for name in "ijk")
A, v = symbol("A", ["S", "S"]), symbol("v", ["S"])


@pytest.mark.parametrize("seed", range(8))
def test_a_term_and_its_polynomial_have_the_same_value_and_the_same_domain(seed):
    """The odd seeds have tables over pairs."""
    rng, compared, undefined = random.Random(seed), 0, 0
    shapes, *names = (TABLE_SHAPES, TABLE_SYMBOLS, TABLE_STATES) if seed % 2 else (SHAPES, SYMBOLS, DECLARED_STATES)
    for _ in range(100):
        also = (t.Expectation, t.Call, t.Point)
        term = random_term(rng, rng.choice(shapes), 3, *names, leave_out=(t.MatrixLiteral,), also=also)
        sizes = dict(zip("SA", rng.choice([(1, 2), (2, 1), (2, 2), (1, 3), (2, 2), (2, 3)]), strict=True))
        assignment = random_assignment(rng, *names, sizes if seed % 2 else None)
        try:
            *needs, _ = Translator().goals(t.Relation(term, "=", term))
        except Rejected:
            continue
        semantics = Semantics(assignment, [term])
        try:
            expected = exact_entries(*with_arbitrary_functions(term, assignment))
        except NoValue:
            assert not all(map(semantics.holds, needs)), term
            undefined += 1
            continue
        # The needs speak of every state, where the evaluator looks at one.
        assert t.free_indices(term) or all(map(semantics.holds, needs)), term
        found = semantics.entries(Translator()(term), term.shape)
        assert all(abs(x - y) < SLACK for x, y in zip(found, expected, strict=True)), term
        compared += 1
    assert compared > 50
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
TABLE = t.Symbol("q", t.Shape("S×A", 1))
BOUND, ACTION = t.Index("s", bound=True), t.Index("a", "A", bound=True)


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
        t.Inner(TABLE, t.Symbol("p", t.Shape("S", "A"))),
        t.Inner(TABLE, t.Symbol("p", t.Shape("A×S", 1))),
        t.Entry(TABLE, (BOUND,)),
        t.Entry(TABLE, (ACTION, BOUND)),
        t.Point(BOUND, "A"),
        t.Point(BOUND, "S×A"),
        t.Point(1, "S"),
        t.Tabulate((t.Index("z", "S×A", bound=True),), t.Number(Fraction(1))),
        t.Expectation(BOUND, t.Entry(COLUMN, (BOUND,)), COLUMN, (BOUND,)),
        t.Expectation(BOUND, t.Entry(COLUMN, (BOUND,)), COLUMN, (t.Index("z", chosen=True),)),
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
