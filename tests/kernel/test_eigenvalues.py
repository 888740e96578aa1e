"""Eigenvalues, roots, diagonal symbols and blocks: the rules and the translation against their meaning."""

from fractions import Fraction
from functools import reduce
from itertools import product
from random import Random

import numpy
import pytest

from etd_sym import terms as t
from etd_sym.evaluate.walk import NoValue, Undecided
from etd_sym.kernel.atoms import apply, identity, split, symbol, transposed
from etd_sym.kernel.polynomial import ONE, ZERO, Index, Rejected, entry
from etd_sym.kernel.replay import Replayer
from etd_sym.kernel.rules import Fact, infer
from etd_sym.kernel.statements import Statement, Translator
from etd_sym.terms import Kind, matrices
from tests.kernel.eigen import OPERATIONS
from tests.kernel.semantics import SLACK, Semantics, exact_entries
from tests.random_terms import (
    DECLARED_STATES,
    MATRIX_NODES,
    MATRIX_SYMBOLS,
    SHAPES,
    TABLE_SHAPES,
    TABLE_STATES,
    TABLE_SYMBOLS,
    random_assignment,
    random_term,
)

OF_EIGENVALUES = ("small_radius", "rayleigh", "radius", "eigenvalue", "matrix_root")
i, j, CHOSEN = (Index(False, name, "S") for name in ("i", "j", "chosen 0 s"))
PARAMETER = Index(False, "p", "k")


class Operands:
    """A matrix, a vector at its columns and a number, each of which may have further indices in front."""

    def __init__(self, rows, columns, further=()):
        self.indices, owns = (*rows, *columns), [(*further, *own) for own in ((*rows, *columns), columns, ())]
        self.atoms = [symbol(name, [index.size for index in own]) for name, own in zip("Axc", owns, strict=True)]
        self.matrix, self.vector, self.number = (entry(atom, *own) for atom, own in zip(self.atoms, owns, strict=True))
        self.turned = transposed(self.matrix, *self.indices)
        self.image = (self.matrix * self.vector).total(*columns)

    def use(self, rule):
        """Premises and arguments that it accepts."""
        matrix, indices = self.matrix, self.indices
        least, radius = (apply(operation, matrix, *indices) for operation in ("least", "radius"))
        eigen = self.image - self.number * transposed(self.vector, *indices)
        return {
            "small_radius": ([(">", ONE - radius), (">=", matrix)], [matrix, *indices]),
            "rayleigh": ([], [matrix, self.vector, *indices]),
            "radius": ([], [matrix, *indices]),
            "eigenvalue": ([("=", eigen)], [matrix, self.number, self.vector, *indices]),
            "matrix_root": ([("=", matrix - self.turned), (">=", least)], [matrix, *indices]),
        }[rule]

    def model(self, sizes, *examples):
        """An example for each value of the further indices."""
        values = [
            [Fraction(x, 4) for each in part for x in numpy.ravel(each).tolist()]
            for part in zip(*examples, strict=True)
        ]
        return Semantics(t.Assignment(sizes, {})).where(dict(zip(self.atoms, values, strict=True)))


def conclusions(rule, premises, arguments):
    facts = [Fact(Statement(*premise), frozenset()) for premise in premises]
    return [fact.statement for fact in infer(rule, facts, arguments)]


# In quarters: a matrix, a vector and a number, which are mostly an eigenvector and its eigenvalue.
EDGES = [
    ([[0]], [4], 0),
    ([[-8]], [1], -8),
    ([[3]], [0], 9),
    ([[0, 0], [0, 0]], [1, 2], 0),
    ([[4, 0], [0, 4]], [1, 2], 4),
    ([[0, 9], [0, 0]], [1, 0], 0),  # nilpotent
    ([[3, 8], [0, 3]], [1, 0], 3),  # with one eigenvector
    ([[0, -3], [3, 0]], [0, 0], 7),  # with none that is real
    ([[5, -12], [12, 5]], [1, 1], 5),
    ([[1, 1], [1, 1]], [1, -1], 0),
    ([[2, 1], [1, 1]], [3, -5], 1),
    ([[0, 2], [2, 0]], [1, -1], -2),
    ([[0, 3, 0], [0, 0, 3], [3, 0, 0]], [1, 1, 1], 3),
    ([[2, -1, 0], [-1, 3, 1], [0, 1, 7]], [1, 0, 2], 2),
    ([[1, 1, 0, 1], [0, 2, 1, 0], [1, 0, 0, 2], [3, 0, 0, 0]], [1, 1, 1, 1], 3),
    ([[2, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]], [0, 0, 1, 1], 2),
]
PLAIN = Operands([i], [j])
A, x, c = PLAIN.matrix, PLAIN.vector, PLAIN.number


def edge_models(layout):
    if layout == "plain":
        return PLAIN, [PLAIN.model({"S": len(each[0])}, each) for each in EDGES]
    if layout == "pairs":
        operands = Operands(split("row", "S×A"), split("column", "S×A"))
        sizes = [{"S": n, "A": m} for n, m in product((1, 2), repeat=2)]
        return operands, [operands.model(n, each) for n in sizes for each in EDGES if len(each[0]) == n["S"] * n["A"]]
    operands, twos = Operands([i], [j], [PARAMETER]), [each for each in EDGES if len(each[0]) == 2]
    return operands, [operands.model({"S": 2, "k": 2}, *pair) for pair in product(twos[::2], twos)]


@pytest.mark.parametrize("layout", ["plain", "pairs", "parameter"])
@pytest.mark.parametrize("rule", OF_EIGENVALUES)
def test_a_rule_holds_on_edge_models_and_fails_without_each_premise(rule, layout):
    operands, models = edge_models(layout)
    premises, arguments = operands.use(rule)
    found = conclusions(rule, premises, arguments)
    seen = {
        (tuple(model.holds(Statement(*each)) for each in premises), all(map(model.holds, found))) for model in models
    }
    assert ((True,) * len(premises), True) in seen
    assert ((True,) * len(premises), False) not in seen
    for place in range(len(premises) if layout == "plain" and rule != "eigenvalue" else 0):
        assert (tuple(each != place for each in range(len(premises))), False) in seen


@pytest.mark.parametrize("operation", OPERATIONS)
def test_the_normal_form_turns_a_matrix_only_where_that_keeps_the_value(operation):
    """One of a matrix and its transpose is the lesser, so both are tried."""
    rows, vector, number = EDGES[-2]
    model, flipped = (PLAIN.model({"S": 4}, (each, vector, number)) for each in (rows, numpy.transpose(rows)))
    for at in model.points([i, j]):
        turned = model.value(apply(operation, PLAIN.turned, i, j), at)
        assert abs(turned - flipped.value(apply(operation, A, i, j), at)) < SLACK
    for matrix in (A, PLAIN.turned) if operation in ("lowest", "real", "imaginary") else ():
        assert apply(operation, matrix, i, j).free == (j,)


@pytest.mark.parametrize(
    ("rule", "signs"),
    list(zip(OF_EIGENVALUES, ["= > >=", ">= = =", ">= = =", ">=", "= = >="], strict=True)),
)
def test_the_signs_of_the_conclusions(rule, signs):
    assert [each.sign for each in conclusions(rule, *PLAIN.use(rule))] == signs.split()


def test_a_small_radius_gives_no_sign_where_the_matrix_has_none():
    (small, _), arguments = PLAIN.use("small_radius")
    assert len(conclusions("small_radius", [small, (">=", -A)], arguments)) == 2


LEAST, RADIUS, AT_ROWS = apply("least", A, i, j), apply("radius", A, i, j), x.rename({j: i})
SQUARED = (A * A).total(j)


@pytest.mark.parametrize(
    ("rule", "premises", "arguments", "message"),
    [
        ("small_radius", [(">=", ONE - RADIUS), (">=", A)], [A, i, j], "premise"),
        ("small_radius", [(">", ONE - LEAST), (">=", A)], [A, i, j], "premise"),
        ("small_radius", [(">", ONE - RADIUS), (">=", A)], [A + A, i, j], "premise"),
        ("rayleigh", [], [A, A, i, j], "a vector is needed"),
        ("rayleigh", [], [A, x, i, i], "other indices"),
        ("rayleigh", [], [A, x, PARAMETER, j], "not square"),
        ("rayleigh", [], [c, c], "other indices"),
        ("radius", [], [A, i, j, PARAMETER], "no operation"),
        ("eigenvalue", [(">=", PLAIN.image - c * AT_ROWS)], [A, c, x, i, j], "premise"),
        ("eigenvalue", [("=", PLAIN.image - c * AT_ROWS)], [A, c + ONE, x, i, j], "premise"),
        ("eigenvalue", [("=", PLAIN.image - AT_ROWS * AT_ROWS)], [A, AT_ROWS, x, i, j], "no number"),
        ("eigenvalue", [("=", PLAIN.image - x * AT_ROWS)], [A, x, x, i, j], "no number"),
        ("eigenvalue", [("=", SQUARED - c * PLAIN.turned)], [A, c, A, i, j], "a vector is needed"),
        ("matrix_root", [(">=", A - PLAIN.turned), (">=", LEAST)], [A, i, j], "premise"),
        ("matrix_root", [("=", ZERO), (">=", LEAST)], [A, i, j], "premise"),
        ("matrix_root", [("=", A - PLAIN.turned), (">=", A)], [A, i, j], "premise"),
    ],
)
def test_a_rule_refuses(rule, premises, arguments, message):
    with pytest.raises(Rejected, match=message):
        conclusions(rule, premises, arguments)


@pytest.mark.parametrize("rule", OF_EIGENVALUES)
def test_no_rule_takes_a_chosen_state_for_an_axis(rule):
    with pytest.raises(Rejected, match="chosen state"):
        conclusions(rule, *Operands([CHOSEN], [j]).use(rule))


@pytest.mark.parametrize(
    ("operation", "sizes"), [("least", "S"), ("root", "SA"), ("lowest 2", "SS"), ("real 2", "SAAS"), ("radius 1", "SS")]
)
def test_a_certificate_cannot_forge_an_atom_of_what_is_no_square_matrix(operation, sizes):
    with pytest.raises(Rejected):
        Replayer().facts({"atoms": [[operation, list(sizes), []]], "lines": []})


SQUARE, COLUMN = t.Symbol("A", t.Shape("S", "S")), t.Symbol("v", t.Shape("S", 1))
DIAGONAL, COUNT = t.Symbol("D", SQUARE.shape, Kind.DIAGONAL), t.Symbol("n", kind=Kind.NATURAL)


@pytest.mark.parametrize(
    ("term", "signs"),
    [
        (t.Spectral("form", SQUARE), ""),
        (t.Spectral("form", SQUARE, COLUMN), ">"),
        (t.Spectral("radius", SQUARE), ""),
        (t.Spectral("eigenvalue", SQUARE), "="),
        (t.Spectral("root", SQUARE), "= >="),
    ],
)
def test_what_it_takes_to_have_a_value(term, signs):
    needs = Translator().needs(term)
    assert [need.sign for need in needs] == signs.split()
    assert all(need.polynomial for need in needs)


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (t.Spectral("radius", t.Symbol("q", t.Shape("S×S", 1))), "only a square matrix"),
        (t.Spectral("radius", SQUARE, COLUMN), "takes a weight"),
        (t.Spectral("form", SQUARE, SQUARE), "a vector is needed"),
        (t.Iterate(DIAGONAL, t.Transpose(DIAGONAL), SQUARE, COUNT), "diagonal matrices only"),
    ],
)
def test_an_ill_formed_term_is_refused_with_its_cause(term, message):
    with pytest.raises(Rejected, match=message):
        Translator()(term)


def test_a_law_about_diagonal_matrices_cannot_be_taken_at_another():
    (schema,) = Translator().schemas(t.Law((DIAGONAL,), (), t.Relation(t.Power(DIAGONAL, 2), ">=", t.Zero("S", "S"))))
    (variable,), (first, second) = schema.variables, symbol("A", ["S", "S"]).slots
    with pytest.raises(Rejected, match="wrong shape"):
        infer("specialise", [], [[(variable, identity(first, second))], (">=", schema.conclusion.polynomial)])


@pytest.mark.parametrize("symbol", [each for each in MATRIX_SYMBOLS if each.kind.form], ids=lambda each: each.kind.name)
def test_a_kind_is_assumed_of_its_own_values_and_of_no_other(symbol):
    rng, free = Random(0), t.Symbol("X", symbol.shape)
    said = Translator().hypotheses(t.Context((free,), (), tuple(t.conditions_of_kind(free, symbol.kind))))
    own = random_assignment(rng, (symbol,), (), {"S": 2, "k": 2})
    assert all(map(Semantics(own).holds, Translator().hypotheses(t.Context((symbol,)))))
    members = {
        (0, 1, 0, 0): "",
        (1, 1, 0, 1): "INVERTIBLE",
        (1, 2, 2, 1): "INVERTIBLE SYMMETRIC",
        (1, 1, 1, 1): "SYMMETRIC POSITIVE_SEMIDEFINITE",
        (2, -1, -1, 1): "INVERTIBLE SYMMETRIC POSITIVE_SEMIDEFINITE POSITIVE_DEFINITE",
        (1, 0, 0, 0): "SYMMETRIC POSITIVE_SEMIDEFINITE DIAGONAL",
        (1, 0, 0, 2): "INVERTIBLE SYMMETRIC POSITIVE_SEMIDEFINITE POSITIVE_DEFINITE DIAGONAL POSITIVE_DIAGONAL",
    }
    for entries, kinds in members.items():
        model = Semantics(t.Assignment(own.sizes, {free: t.Array((2, 2), tuple(map(Fraction, entries)))}))
        assert all(map(model.holds, said)) == (symbol.kind.name in kinds.split()), entries


@pytest.mark.parametrize("blocks", [("S", "S"), ("k", 1, "S"), (1, 1), ("S×A", "S"), ("S+k", 2)])
def test_what_is_assumed_of_blocks_holds_of_the_stacking(blocks):
    whole = t.Inclusion(blocks, 0)
    step = t.Step("a.1", t.Relation(whole, "=", whole), t.Context(), t.Location("a.tex", 1, 1))
    laws, model = Translator().of_blocks(step), Semantics(t.Assignment({"S": 2, "A": 2, "k": 3}, {}))
    assert len(laws) == len(blocks) ** 2 + 1
    assert all(map(model.holds, laws))


def test_the_notation_means_what_numpy_means_by_it():
    _, _, v, _, d, square, chain, _, oblong, symmetric, definite, *_ = MATRIX_SYMBOLS
    assignment = random_assignment(Random(3), MATRIX_SYMBOLS, (), {"S": 3, "k": 2})
    value = {
        each: numpy.reshape(list(map(float, at.flat)), (3, -1))
        for each, at in assignment.values.items()
        if each.shape.rows == "S"
    }
    norm, scale = numpy.linalg.norm, numpy.diag(numpy.sqrt(value[d][:, 0]))
    blocks = [[square, v], [t.Transpose(d), t.ones(1)]]
    expected = {
        matrices.least_eigenvalue(symmetric): min(numpy.linalg.eigvalsh(value[symmetric])),
        matrices.largest_eigenvalue(symmetric): max(numpy.linalg.eigvalsh(value[symmetric])),
        matrices.least_singular_value(square): norm(value[square], -2),
        matrices.largest_singular_value(square): norm(value[square], 2),
        matrices.spectral_norm(oblong): norm(value[oblong], 2),
        matrices.line_norm(oblong, "1"): norm(value[oblong], 1),
        matrices.line_norm(oblong, "inf"): norm(value[oblong], numpy.inf),
        matrices.frobenius_norm(oblong): norm(value[oblong]),
        matrices.weighted_norm(chain, t.Diag(d)): norm(scale @ value[chain] @ numpy.linalg.inv(scale), 2),
        matrices.trace(square): numpy.trace(value[square]),
        matrices.form_product(v, d, square): reduce(numpy.dot, (value[v].T, value[square], value[d])),
        matrices.form_norm(v, definite): numpy.sqrt(value[v].T @ value[definite] @ value[v]),
        matrices.block_matrix(blocks): numpy.block([[value[square], value[v]], [value[d].T, 1]]),
        t.Spectral("radius", square): max(abs(numpy.linalg.eigvals(value[square]))),
    }
    for term, entries in expected.items():
        found = Semantics(assignment).entries(Translator()(term), term.shape)
        assert list(map(float, found)) == pytest.approx(numpy.ravel(entries)), term


@pytest.mark.parametrize("seed", range(3))
def test_a_term_and_its_polynomial_have_the_same_value_and_the_same_domain(seed):
    """The odd seeds have tables over pairs."""
    rng, compared, undefined = Random(seed), 0, 0
    tables = TABLE_SHAPES, TABLE_SYMBOLS, TABLE_STATES
    shapes, *names = tables if seed % 2 else (SHAPES[:-1], MATRIX_SYMBOLS, DECLARED_STATES)
    for _ in range(50):
        term = random_term(rng, rng.choice(shapes), 2, *names, leave_out=(t.Entry,), also=MATRIX_NODES * 8)
        sizes = dict(zip("SA", rng.choice([(1, 2), (2, 1), (2, 2)]), strict=True))
        assignment = random_assignment(rng, *names, sizes if seed % 2 else None)
        semantics, (*needs, _) = Semantics(assignment), Translator().goals(t.Relation(term, "=", term))
        try:
            expected = exact_entries(term, assignment)
        except Undecided:
            continue
        except NoValue:
            assert not all(map(semantics.holds, needs)), term
            undefined += 1
            continue
        assert t.free_indices(term) or all(map(semantics.holds, needs)), term
        found = semantics.entries(Translator()(term), term.shape)
        assert all(abs(one - other) < SLACK for one, other in zip(found, expected, strict=True)), term
        compared += 1
    assert compared > 25
    assert undefined > 0
