"""Every class of node and every row of the table of functions, through every part that has to know of it.

The parts are held against the exact evaluator. A function's examples are made from its row. A new class of node fails
here until it has a line in `FORMULAS`, or in `TIMED` if only `unroll` gives it a value.
"""

import random
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from etd_sym import terms as t
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.floats import BatchArithmetic, FloatEvaluator
from etd_sym.evaluate.formatting import enclosure
from etd_sym.evaluate.precise import PreciseEvaluator
from etd_sym.evaluate.walk import NoValue, Undecided, Walk
from etd_sym.fixed.route import decide
from etd_sym.kernel import atoms
from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.statements import Translator
from etd_sym.prove.core.model import FloatModel
from etd_sym.prove.search import Prover
from etd_sym.sample.dependence import Dependence, dependence
from etd_sym.tex.document import read_text
from etd_sym.tex.printing import latex
from etd_sym.unroll.expansion import BeforeTheStart, Expander, naturals_in
from etd_sym.unroll.linear import Linear
from tests.kernel.semantics import Semantics, with_arbitrary_functions
from tests.random_terms import MATRIX_NODES, OPTIONAL_NODES, SHAPES, random_assignment, random_term

DECLARATIONS = r"""
% etd: let x, y : real
% etd: let u, v : vector
% etd: let d : distribution
% etd: let A : matrix
% etd: let s, s' : state
% etd: let a : action
% etd: let \pi : policy
% etd: let g : deterministic policy
% etd: let q(s, a) : real
% etd: let p(s' \mid s, a) : distribution over s'
% etd: let F(u) : vector for u
% etd: let h(x, \pi) : real for x, \pi
% etd: define z(s, a) = q(s, a) - v(s)
% etd: define K(s' \mid s, a) = x p(s' \mid s, a)
% etd: define D = x u
% etd: define w(s) = x v(s)
% etd: define T(u) = v + A u
"""

FORMULAS = {
    t.Number: ["0.75"],
    t.Symbol: ["x", "A"],
    t.Defined: ["D"],
    t.Apply: ["T(v)"],
    t.Call: ["F(F(v))", r"h(v(s), g) - h(y, \pi)"],
    t.Point: [r"\mathbf{1}\{s = s'\}", r"\mathbf{1}\{g(s) \ne a\}", "q(s, g(s'))"],
    t.SizeOf: ["|S|"],
    t.Identity: ["A + I"],
    t.Ones: [r"v + \mathbf{1}"],
    t.Zero: [r"A \mathbf{0}"],
    t.MatrixLiteral: [r"\begin{pmatrix} x & 1 \\ y & x \end{pmatrix}"],
    t.Negate: ["-A"],
    t.Add: ["u + v"],
    t.Subtract: ["u - v"],
    t.Multiply: ["A v", "x A", "A A", "p v", r"p^\top q"],
    t.Hadamard: [r"u \odot v", r"u \odot u"],
    t.Divide: [r"\frac{v}{x}"],
    t.Power: ["x^{-1}", "A^{-1}", "A^2", "A^0", r"\operatorname{diag}(q)^{-1}"],
    t.Transpose: [r"A^\top", r"p^\top"],
    t.Diag: [r"\operatorname{diag}(v)", r"\operatorname{diag}(q)"],
    t.Function: [r"\max(|x|, \sqrt{y})"],
    t.Norm: [r"\|v\|", r"\|v\|_1", r"\|v\|_\infty", r"\|v\|_u", r"\|q\|_\infty", r"\|q\|_1"],
    t.Inner: [r"\langle u, v \rangle", r"\langle v, v \rangle_u"],
    t.Entry: ["A(s, s)", r"p(s' \mid s, a)"],
    t.Tabulate: ["w", "z", "K"],  # only a definition makes one
    t.Reduce: [r"\sum_s v(s)", r"\min_s v(s)", r"\max_s v(s)", r"\max_a q(s, a)"],
    t.Limit: [r"\lim_{x \to 0} \frac{x y}{x + x^2}"],
    t.Series: [r"\sum_{k=1}^\infty x^k v"],
    t.Expectation: [
        r"\mathbb{E}_{s \sim d}[v(s)]",
        r"\mathbb{E}_{s \sim u}[v(s)]",
        r"\mathbb{E}_{(s, a) \sim q}[z(s, a)]",
        r"\mathbb{E}_{s \sim d, a \sim \pi}[q(s, a)]",
    ],
    t.Spectral: [r"\lambda_{\min}(A + A^\top)", r"\rho(A)", r"(A A^\top + I)^{1/2}", r"\operatorname{diag}(u)^{1/2}"],
    t.Builtin: [r"\|A\|_2", r"\|A\|_u", r"\|A\|_1", r"\operatorname{tr}(A)", r"\sigma_{\min}(A)", r"\|v\|_A"],
    t.Inclusion: [r"\begin{pmatrix} A & u \\ v^\top & x \end{pmatrix}"],
}
TIMES = r"""
% etd: let m, n : natural
% etd: let k, i : time
% etd: let c_k : real
% etd: let b_{k,i} : vector
% etd: define e_k = k x
"""
# Each formula, and what it is at m = 1 and n = 2, with c_k = k y and b_{k,i} = k u + i v. None where it has no value.
TIMED = {
    t.At: {"c_{n+m}": "3 y", "b_{n,m}(s)": "2 u(s) + v(s)", "c_{m-n}": None},
    t.Position: {"e_{n+1}": "3 x", "e_{m-n}": None},
    t.Raised: {"x^n": "x x", "A^{m-n}": "A^{-1}", "A^{n-2m}": "A^0"},
    t.Iterate: {"T^n(v)": "T(T(v))", "F^{m-1}(u)": "u", "T^{m-n}(v)": None},
    t.Accumulate: {
        r"\sum_{k=m}^n x^k u": "x u + x^2 u",
        r"\prod_{k=0}^n (x + k)": "x (x + 1) (x + 2)",
        r"\sum_{k=0}^n \sum_{i=k}^m c_i": "2 y",
        r"\sum_{k=n}^m c_{k-9}": "0",
        r"\prod_{k=n}^m c_k": "1",
    },
}
BEYOND_THE_KERNEL = {t.Limit, t.MatrixLiteral}
BEYOND_FLOATS = {t.Limit}
BEYOND_FIXED_SIZES = {t.Call}  # where a proof could only be about the trial formula
SIZES = {"S": 2, "A": 3}
BY_CONSTRUCT = pytest.mark.parametrize(
    "construct", [*FORMULAS, *t.FUNCTIONS], ids=lambda each: getattr(each, "__name__", each)
)
BY_TIMED_FORMULA = pytest.mark.parametrize(
    ("construct", "formula"), [(construct, formula) for construct in TIMED for formula in TIMED[construct]]
)


def read(formula, more=""):
    document = read_text(f"{DECLARATIONS}{more}% etd: claim c : {formula} = {formula}\n")
    assert document.errors == ()
    return document.claims[0].steps[0]


CONTEXT = read("x").context
SYMBOLS = {symbol.name: symbol for symbol in CONTEXT.symbols}


def constructs_in(term):
    parts = t.subterms(term)
    return {*map(type, parts), *(part.name for part in parts if isinstance(part, t.Function))}


@cache
def examples(construct):
    if construct not in t.FUNCTIONS:
        return [read(formula).relation.left for formula in FORMULAS[construct]]
    signature = t.FUNCTIONS[construct]
    names = {"scalars": ["xy"], "one shape": ["xy", "uv"]}[signature.operands]
    return [t.call(construct, *map(SYMBOLS.get, each[: signature.arity])) for each in names]


@cache
def points():
    """The first is all zeros where it may be, which is where values go missing. In the last, u and q sum to 1."""
    rng = random.Random(0)
    drawn = [random_assignment(rng, CONTEXT.symbols, CONTEXT.states, SIZES) for _ in range(16)]
    shares = t.Array.tabulate((6, 1), lambda row, _: Fraction(row, 15))
    distributions = {SYMBOLS["u"]: drawn[1].values[SYMBOLS["d"]], SYMBOLS["q"]: shares}
    drawn.append(replace(drawn[1], values={**drawn[1].values, **distributions}))
    return [scaled(drawn[0], [each for each in CONTEXT.symbols if not each.kind.sums], 0), *drawn]


def scaled(point, symbols, factor, shift=0):
    changed = {each: point.values[each].map(lambda x: factor * x + shift) for each in symbols}
    return replace(point, values={**point.values, **changed})


def as_float(number):
    return float(enclosure(number))


def exact(term, point):
    """As floats, or None where it has no value."""
    try:
        return np.array([list(map(as_float, line)) for line in ExactEvaluator(point, CONTEXT).value(term)])
    except NoValue:
        return None


def cases(construct):
    return [(term, point, exact(term, point)) for term in examples(construct) for point in points()]


def test_the_lists_of_nodes_and_of_functions_are_complete():
    classes = {*t.Term.__subclasses__(), *t.Timed.__subclasses__(), *t.Apply.__subclasses__()} - {t.Timed}
    classes = {node for node in classes if node.__module__.startswith("etd_sym.terms")}
    assert classes == {*get_args(t.Node), t.Builtin} == {*FORMULAS, *TIMED}
    assert set(get_args(t.FunctionName)) == set(t.FUNCTIONS)


def test_the_random_terms_hold_every_construct():
    rng = random.Random(0)
    terms = [random_term(rng, rng.choice(SHAPES), 4, also=OPTIONAL_NODES + MATRIX_NODES) for _ in range(300)]
    assert {*FORMULAS, *t.FUNCTIONS} - set().union(*map(constructs_in, terms)) == {t.Limit}


@BY_CONSTRUCT
def test_it_is_printed_so_that_it_reads_back(construct):
    for term in examples(construct):
        assert construct in constructs_in(term)
        again = read(latex(term)).relation.left
        if construct in t.FUNCTIONS and term.signature.notation == "indicator":  # which is read with its condition
            assert Translator()(again) == Translator()(term)
        else:
            assert again == term


@BY_CONSTRUCT
def test_it_has_the_shape_that_it_claims(construct):
    shapes = {(term, value.shape) for term, _, value in cases(construct) if value is not None}
    assert shapes == {(term, tuple(t.length(size, SIZES) for size in term.shape)) for term in examples(construct)}


@BY_CONSTRUCT
def test_its_sizes_and_symbols_can_be_replaced(construct):
    for term in examples(construct):
        renamed = t.substitute(term, {}, sizes={"S": "n"})
        assert "S" not in t.sizes_in(renamed)
        assert t.substitute(renamed, {}, sizes={"n": "S"}) == term


@BY_CONSTRUCT
def test_mpmath_agrees(construct):
    for term, point, expected in cases(construct):
        if expected is None:
            with pytest.raises(NoValue):
                PreciseEvaluator(point, CONTEXT).value(term)
        elif not isinstance(term, t.Series) or abs(point.values[SYMBOLS["x"]].flat[0]) < 1:
            found = PreciseEvaluator(point, CONTEXT).value(term)
            assert np.allclose([[float(entry.mid) for entry in line] for line in found], expected)


@BY_CONSTRUCT
def test_floats_agree_one_by_one_and_in_a_batch(construct):
    for term, point, expected in cases(construct):
        stacks = {symbol: np.array([entries.rows] * 3, dtype=float) for symbol, entries in point.values.items()}
        single, batch = FloatEvaluator.from_assignment(point), Walk(BatchArithmetic(stacks), point.sizes, point.states)
        if construct in BEYOND_FLOATS:
            with pytest.raises(Undecided):
                single.value(term)
        elif expected is None:
            with pytest.raises(NoValue):
                single.value(term)
            assert np.isnan(batch.value(term)).any()
        else:
            assert np.allclose(single.value(term), expected)
            assert np.allclose(batch.value(term), expected)


@BY_CONSTRUCT
def test_the_fixed_sizes_agree(construct):
    """With every entry a variable, which an assumption then holds at its value."""

    def literal(entries):
        numbers = tuple(tuple(map(t.Number, line)) for line in entries)
        return t.MatrixLiteral(numbers) if entries[1:] or entries[0][1:] else numbers[0][0]

    for term in examples(construct):
        point = next(point for point in points()[1:] if exact(term, point) is not None)
        value = [[Fraction(entry) for entry in line] for line in exact(term, point)]
        fixed = t.substitute(term, {}, point.states, SIZES)
        variables = {symbol for part in t.subterms(term) for symbol in part.own.bound_symbols}
        symbols = {each: t.substitute(each, {}, sizes=SIZES) for each in t.symbols_in(term) if each not in variables}
        held = [t.Relation(small, "=", literal(point.values[symbol].rows)) for symbol, small in symbols.items()]
        context = t.Context(tuple(t.symbols_in(fixed)), (), tuple(held))
        for margin, expected in ((Fraction(1, 1000), {"proved"}), (Fraction(-1, 1000), {"candidate", "irrational"})):
            for sign, side in (("<", 1), (">", -1)):
                bound = literal([[entry + side * margin for entry in line] for line in value])
                step = replace(read("x"), relation=t.Relation(fixed, sign, bound), context=context)
                allowed = {"open", "candidate"} if construct in BEYOND_FIXED_SIZES else expected
                assert decide(step).status in allowed, latex(step.relation)


@BY_CONSTRUCT
def test_it_is_no_more_curved_than_its_dependence_says(construct):
    """Second differences vanish everywhere if it is affine, and between kinks if it is so piecewise."""
    steps = {Dependence.AFFINE: Fraction(3), Dependence.PIECEWISE: Fraction(1, 1000)}
    for term, point, _ in cases(construct):
        for symbol in t.symbols_in(term):
            if step := steps.get(dependence(t.Relation(term, "=", term), symbol)):
                values = [exact(term, scaled(point, [symbol], 1 + step * k / 7, step * k)) for k in (1, 2, 3)]
                if all(value is not None for value in values):
                    assert np.allclose(values[0] + values[2], 2 * values[1], rtol=0, atol=1e-9), (latex(term), symbol)


@BY_CONSTRUCT
def test_the_kernel_gives_it_the_same_value_and_the_same_domain(construct):
    for term, point, expected in cases(construct):
        if construct in BEYOND_THE_KERNEL:
            with pytest.raises(Rejected, match="no rule"):
                Translator().goals(t.Relation(term, "=", term))
            continue
        *needs, _ = Translator().goals(t.Relation(term, "=", term))
        semantics = Semantics(point, [term])
        if construct is t.Call:
            tried, expected = expected, exact(*with_arbitrary_functions(term, point))
            assert point is points()[0] or not np.allclose(tried, expected)
        has_value = all(map(semantics.holds, needs))
        if expected is None or not isinstance(term, t.Series):  # a series of zeros converges whatever its ratio
            assert has_value == (expected is not None), latex(term)
        if has_value:
            found = semantics.entries(Translator()(term), term.shape)
            assert list(map(float, found)) == pytest.approx(list(expected.flat)), latex(term)


@BY_TIMED_FORMULA
def test_a_timed_node_reads_back_and_its_sizes_can_be_replaced(construct, formula):
    term = read(formula, TIMES).relation.left
    assert construct in constructs_in(term)
    assert read(latex(term), TIMES).relation.left == term
    renamed = t.substitute(term, {}, sizes={"S": "N"})
    assert "S" not in t.sizes_in(renamed)
    assert t.substitute(renamed, {}, sizes={"N": "S"}) == term


@BY_TIMED_FORMULA
def test_a_timed_node_at_numbered_times_is_what_one_would_write_out(construct, formula):
    term = read(formula, TIMES).relation.left
    times = {each: Linear({"m": 1, "n": 2}[each.name]) for each in naturals_in(term)}

    def term_at(place):
        return read(("{} y" if len(place.positions) == 1 else "{} u + {} v").format(*place.positions)).relation.left

    if (written_out := TIMED[construct][formula]) is None:
        with pytest.raises(BeforeTheStart):
            Expander(term_at).term(term, times)
        return
    plain = Expander(term_at).term(term, times)
    assert plain.shape == term.shape
    for point in points():
        assert np.array_equal(exact(plain, point), exact(read(written_out).relation.left, point))


@pytest.mark.parametrize("name", t.FUNCTIONS)
def test_a_function_has_the_domain_and_the_sign_that_its_row_gives(name):
    signature = t.FUNCTIONS[name]
    for term, point, value in cases(name):
        of_nonnegatives = all((exact(argument, point) >= 0).all() for argument in term.arguments)
        assert (value is not None) == {"all": True, "nonnegative": of_nonnegatives}[signature.domain]
        if value is not None and {"always": True, "if its arguments are": of_nonnegatives}[signature.nonnegative]:
            assert (value >= 0).all()


@pytest.mark.parametrize("name", t.FUNCTIONS)
def test_the_search_gives_a_function_the_same_value(name):
    for term, point, expected in cases(name):
        if expected is not None:
            found = FloatModel.at(point, Translator()).value(Translator()(term))
            assert np.allclose(found.ravel(), expected.ravel()), latex(term)


@pytest.mark.parametrize("name", t.FUNCTIONS)
def test_the_search_proves_the_sign_that_a_row_gives(name):
    """Without a rule for its atom, and a search that applies the rule, a function would only be opaque."""
    term = examples(name)[0]
    given = "".join(f"% etd: assume {latex(argument)} \\ge 0\n" for argument in term.arguments)
    claims = read_text(f"{DECLARATIONS}{given}% etd: claim c : {latex(term)} \\ge 0\n").claims
    assert Prover(claims).find(claims[0].steps[0])


@pytest.mark.parametrize("name", t.FUNCTIONS)
def test_the_manual_names_every_function(name):
    manual = (Path(__file__).parent.parent / "docs" / "proof-format.md").read_text(encoding="utf-8")
    spelling = t.FUNCTIONS[name].latex.replace("|", r"\lvert")  # a bar would end the table's cell
    assert f"`{spelling}" in manual.partition("## Formulas")[2].partition("\n## ")[0]


def test_the_kernel_says_what_each_atom_means():
    assert set(atoms.KEEPS) <= {line.split()[0] for line in atoms.__doc__.splitlines() if line.startswith(" ")}


def test_the_kernel_refuses_a_node_that_it_has_not_heard_of():
    class Stranger(t.Term):
        shape, own = t.SCALAR, t.OwnNames()

    for ask in (Translator(), Translator().needs):
        with pytest.raises(Rejected, match="no rule for a Stranger"):
            ask(Stranger())


@pytest.mark.parametrize(
    ("change", "message"), [({"domain": "positive"}, "no rule for positive"), ({"atom": None}, "no rule for sqrt")]
)
def test_the_kernel_refuses_a_row_that_it_cannot_follow(monkeypatch, change, message):
    monkeypatch.setitem(t.FUNCTIONS, "sqrt", replace(t.FUNCTIONS["sqrt"], **change))
    (root,) = examples("sqrt")
    with pytest.raises(Rejected, match=message):
        Translator().goals(t.Relation(root, "=", root))
