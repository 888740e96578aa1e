from fractions import Fraction

import pytest

from etd_sym.terms import (
    SCALAR,
    Add,
    Defined,
    Entry,
    Identity,
    Index,
    Kind,
    Limit,
    Multiply,
    Number,
    Power,
    Reduce,
    Shape,
    SizeOf,
    Tabulate,
    Transpose,
    Zero,
    subterms,
)
from etd_sym.tex.assumptions import read_assumptions
from etd_sym.tex.formula import formula_tag, read_definition, read_limit, read_term
from etd_sym.tex.names import split_names
from etd_sym.tex.printing import latex
from etd_sym.tex.scope import Scope
from etd_sym.tex.tokens import ReadFailure, tokenize
from tests.tex.helpers import read_chains

DECLARATIONS = [
    (r"a, b, c, x, \gamma, \epsilon", SCALAR, Kind.ANY),
    (r"u, v, \hat{v}, \mathbf{i}, v_1", Shape("S", 1), Kind.ANY),
    ("d", Shape("S", 1), Kind.POSITIVE),
    (r"A, P, P_\pi, P_\pi^\lambda", Shape("S", "S"), Kind.ANY),
    (r"\Phi", Shape("S", "k"), Kind.ANY),
    (r"\theta^*", Shape("k", 1), Kind.ANY),
]


@pytest.fixture
def scope():
    scope = Scope()
    for names, shape, kind in DECLARATIONS:
        for name in split_names(tokenize(names)):
            scope.declare(name, shape, kind)
    for state in ("s", "s'"):
        scope.declare_state(tokenize(state))
    assume(r"0 \le \gamma < 1", scope)
    define(r"T(v) = u + \gamma P v, D = \text{diag}(d), M = \begin{pmatrix} a & 0 \\ 1 & b \end{pmatrix}", scope)
    return scope


def term(text, scope):
    return read_term(tokenize(text), scope)


def define(text, scope):
    return read_definition(tokenize(text), scope)


def assume(text, scope):
    for relation in read_assumptions(tokenize(text), scope):
        scope.assume(relation)


def claims(text, scope, limit=None):
    return [latex(link.relation) for link in read_chains(tokenize(text), scope, limit)]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"{P}^{\lambda}_{\pi}", r"P_\pi^\lambda"),
        (r"P_\pi^2", r"(P_\pi)^2"),
        (r"{P_\pi^\lambda}^{\mathsf T}", r"(P_\pi^\lambda)^\top"),
        (r"\theta^{\ast\intercal}", r"(\theta^*)^\top"),
        (r"A^{-T}", r"(A^{-1})^\top"),
        (r"\hat v + \bm i + {\bf i}", r"\hat{v} + \mathbf{i} + \mathbf{i}"),
        (r"\dfrac12 \times a", r"\frac{1}{2} a"),
        (r"a b / c + x", r"\frac{a b}{c} + x"),
        (r"-a^2 b", r"-((a^2) b)"),
        (r"||v||^2_d", r"(\lVert v \rVert_{d})^2"),
        (r"\bigl\Vert v \bigr\Vert_{2, d}", r"\|v\|_d"),
        (r"||a| - |b||", r"\left| \lvert a \rvert - \lvert b \rvert \right|"),
        (r"\big| 2|a| - |b| \big|", r"\left| 2 \lvert a \rvert - \lvert b \rvert \right|"),
        (r"|\sum_s |v(s)||", r"\left| \sum_s \lvert v(s) \rvert \right|"),
        (r"P(s^\prime \mid s) + P(s'|s)", "P(s, s') + P(s, s')"),
        (r"v^2(s) + P^2(s, s')", "(v(s))^2 + (P^2)(s, s')"),
        (r"\sum_s a v(s) + b", r"(\sum_s (a v(s))) + b"),
        (r"\sum_{s, s' \in \mathcal{S}} P(s, s')", r"\sum_s \sum_{s'=1}^{|S|} P(s, s')"),
        (r"T \Phi \theta^* - T T v", r"T(\Phi \theta^*) - T(T(v))"),
        (r"\max\{a, b, c\}", r"\max(\max(a, b), c)"),
        (r"M (0, 1)^\top", r"M \begin{bmatrix} 0 & 1 \\ \end{bmatrix}^\top"),
        (r"\left(\begin{array}{cc} |a| & |b| \end{array}\right)", "(|a|, |b|)"),
        (r"\gamma d \odot P v", r"(\gamma d) \odot (P v)"),
        (r"\underbrace{a + b}_{\text{sum)}} - c", "a + b - c"),
        (r"S + |\mathcal{S}|", "|S| + |S|"),
        (r"v^\top v + I", r"v^\top v + 1"),
        (r"(I + a) v", "(1 + a) v"),
    ],
)
def test_spellings_of_one_term(scope, written, meant):
    assert term(written, scope) == term(meant, scope)


def test_terms_are_built_as_written(scope):
    a, p = term("a", scope), term("P", scope)
    assert term("0.1 + a a", scope) == Add(Number(Fraction(1, 10)), Multiply(a, a))
    assert term("P^{-1}", scope) == Power(p, -1)
    assert term("P(s'|s)", scope) == Entry(p, (Index("s"), Index("s'")))
    assert term("k", scope) == SizeOf("k")


def test_sizes_come_from_the_context(scope):
    assert term(r"I + \Phi^\top \Phi", scope).left == Identity("k")
    assert term("I", scope) == Identity("S")
    index = Index("s", "k", bound=True)
    assert term(r"\sum_s \theta^*(s)", scope) == Reduce("sum", index, Entry(term(r"\theta^*", scope), (index,)))
    assert read_chains(tokenize(r"\Phi \ge 0"), scope)[0].relation.right == Zero("S", "k")
    assert read_chains(tokenize(r"0 \le I"), scope)[0].relation.sides == (Zero("S", "S"), Identity("S"))


def test_a_fixed_size_fits_its_number(scope):
    assume("S = 2", scope)
    assert term("M v", scope).shape == Shape(2, 1)
    assert term("v(2)", scope).indices == (2,)
    with pytest.raises(ReadFailure, match="no entry 3"):
        term("v(3)", scope)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"a &= b \\ &\stackrel{(i)}{\leq} c =^b x. \label{e:1} \tag{4}", ["a = b", r"b \le c", "c = x"]),
        (r"\begin{aligned} a &= b \\[2pt] &\quad - c \\ x &= c, \end{aligned} \quad (6)", ["a = b - c", "x = c"]),
        (r"a &= b \\ -c &= x", ["a = b", "-c = x"]),
        (r"a = \left( b \right. \\ \left. + c \right)", ["a = b + c"]),
        (r"a < b \Rightarrow c > x, \quad a \not= c", ["a < b", "c > x", r"a \ne c"]),
        (r"a = b \quad \text{and} \quad c = x", ["a = b", "c = x"]),
        (r"a &= b && \text{(by Jensen's inequality)} \\ &= c \quad (\text{Lemma 2})", ["a = b", "b = c"]),
        (r"a = b \quad \text{since } P \mathbf{1} = \mathbf{1}", ["a = b"]),
        (r"a = b \quad \text{by } \eqref{eq:f}.", ["a = b"]),
        (r"u \le v, \quad \forall u, v \in \mathbb{R}^{|S|}.", [r"u \le v"]),
        (r"v(s) > 0 \text{ for all $s \in S$.}", ["v(s) > 0"]),
        (r"\forall s: v(s) > 0", ["v(s) > 0"]),
        (r"\gamma^2 < 1 \quad \forall \gamma \in [0, 1)", [r"\gamma^2 < 1"]),
    ],
)
def test_chains_and_layout(scope, written, meant):
    assert claims(written, scope) == meant


def test_links_are_located_at_their_signs(scope):
    links = read_chains(tokenize("a = b\n< c, x = a"), scope)
    found = [(link.location.line, link.location.column, link.continues) for link in links]
    assert found == [(1, 3, False), (2, 1, True), (2, 8, False)]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("x^23 = a", "two readings"),
        ("x^2^3 = a", "two readings"),
        (r"2\frac{1}{2} = a", "two readings"),
        ("2 3 = a", "two readings"),
        ("a/bc = x", "two readings"),
        ("a {b + c} = x", "two readings"),
        ("{a b}^2 = x", "two readings"),
        (r"\gamma^T = a", "two readings"),
        (r"P u \odot v = v", "two readings"),
        ("P 1 = A", "two readings"),
        (r"a = b \qquad c = x", "two readings"),
        (r"a &= b \\ &\quad (c) \le x", "two readings"),
        (r"0 \le a, b \le 1", "two readings"),
        ("|2|a| - |b|| = c", "two ways"),
        (r"a = b \quad (c)", "two readings"),
        (r"1^\top v = u", "row of ones"),
        (r"a \le 10,000", "no relation sign"),
        ("a = (b + c", "never closed"),
        ("a = b)", "closes nothing"),
        ("a = |b", "no partner"),
        ("a = b +", "missing"),
        ("a = b!", "no meaning"),
        (r"a = b \quad \forall b > 0", "restate"),
        (r"d \ge 0 \quad \forall d \in \mathbb{R}^S", "more values"),
        (r"a = b \text{ if } c = 0", "restate"),
        (r"a = b \quad \text{if $P$ is symmetric}", "condition"),
        (r"a = b \text{ by Jensen } \le c", "not recognised as a reason"),
        (r"a \approx b", "check ID as"),
        (r"\beta = a", "it needs a `let`"),
        (r"\hat{P} = A", "did you mean `P`"),
        (r"v_{s s} = a", "one index"),
        (r"v \le 1", r"\\mathbf\{1\}"),
        (r"\Phi v = v", r"S by k.*S by 1"),
        (r"v \mathbf{1} = v", "do not fit"),
        ("M v = v", "assume S = 2"),
        ("v(1) = a", "fixed size"),
        ("a(s) = a", "no index"),
        ("s = 1", "is a state"),
        (r"v^2 = v", "square matrix"),
        (r"T A = A", "takes a column"),
        (r"\mathbb{E}[v] = a", "expectations"),
        (r"\int v = a", "integrals"),
        (r"\max_{a \in \mathcal{A}} v(a) = b", "runs up to A"),
        (r"\max_x x^2 = b", "not over values"),
        (r"v \succeq 0", "between vectors"),
        (r"\lim_{x \to 0^+} x = 0", "assume x > 0"),
        ("(" * 500 + "a" + ")" * 500 + " = a", "nested"),
        ("T " * 500 + "v = v", "nested"),
        ("a + " * 500 + "a = a", "in a row"),
        ("a^{1001} = a", "limit"),
        ("((a^{999})^{999})^{999} = a", "parts"),
        (r"a = b \\" * 300, "lines"),
        ("9" * 400 + " = a", "digits"),
        ("(" + "1, " * 40 + "1) = 0", "at most"),
    ],
    ids=lambda value: value[:40],
)
def test_refusals(scope, written, message):
    with pytest.raises(ReadFailure, match=message):
        claims(written, scope)


@pytest.mark.parametrize("written", [r"a > 0 \Rightarrow b > 0 \Rightarrow a > b", r"a > 0 \text{, hence } b > 0"])
def test_an_assumption_is_not_read_like_a_claim(scope, written):
    assert claims(written, scope)
    with pytest.raises(ReadFailure, match="assum"):
        assume(written, scope)


def test_approx_is_a_limit(scope):
    limit = read_limit(tokenize(r"\epsilon \to \frac{1}{2}"), scope)
    (link,) = read_chains(tokenize(r"a \epsilon \approx b"), scope, limit)
    assert link.relation.left == Limit(term(r"\epsilon", scope), Fraction(1, 2), term(r"a \epsilon", scope))
    with pytest.raises(ReadFailure, match="must not depend"):
        claims(r"a \approx \epsilon", scope, limit)


def test_definitions(scope):
    (f, transposed), (n, _) = define(r"f^\top &\doteq d^\top P \\ N(s'|s) &:= P(s', s)", scope)
    assert (f, transposed) == (Defined("f", Transpose(term(r"d^\top P", scope))), True)
    s, t = Index("s", bound=True), Index("s'", bound=True)
    assert n == Defined("N", Tabulate((s, t), Entry(term("P", scope), (t, s))))


@pytest.mark.parametrize(
    ("written", "shape"),
    [("g(y) = 2 y", ("S", 1)), ("g(y) = y^2", (1, 1)), (r"g(y) = \Phi y", ("k", 1)), ("g(y) = y + P", ("S", "S"))],
)
def test_a_parameter_takes_its_shape_from_the_body(scope, written, shape):
    ((operator, _),) = define(written, scope)
    assert operator.arguments[0].shape == shape


def test_an_operator_does_not_capture_an_index(scope):
    define(r"g(y) = \sum_s y(s)", scope)
    total = term(r"\sum_s g(v(s) \mathbf{1})", scope)
    assert len({part.index for part in subterms(total) if isinstance(part, Reduce)}) == 2


def test_a_definition_that_holds_a_rebound_state_is_refused(scope):
    define(r"\delta = v(s)", scope)
    with pytest.raises(ReadFailure, match="two readings"):
        term(r"\sum_s \delta", scope)


def test_a_failed_definition_breaks_its_name(scope):
    with pytest.raises(ReadFailure, match="uses itself"):
        define("V = u + P V", scope)
    with pytest.raises(ReadFailure, match="declaration at <text>:1:1"):
        term("V", scope)


@pytest.mark.parametrize("written", ["v = (u + u", "z = y, v = u"])
def test_an_outer_name_does_not_stand_in_for_a_failed_definition(scope, written):
    scope.enter()
    with pytest.raises(ReadFailure):
        define(written, scope)
    with pytest.raises(ReadFailure, match="cannot be read"):
        term("v", scope)


def test_blocks_shadow_and_names_are_declared_once(scope):
    outer = term("v", scope)
    with pytest.raises(ReadFailure, match="begin"):
        scope.declare(tokenize("{v}"), SCALAR, Kind.ANY)
    scope.enter()
    inner = scope.declare(tokenize("v"), outer.shape, outer.kind)
    assert term("v", scope) == inner != outer
    assert {inner, outer} <= set(scope.context().symbols)
    scope.leave()
    assert term("v", scope) == outer
    scope.mark_imported()
    assert scope.declare(tokenize("v"), outer.shape, outer.kind) not in (inner, outer)


@pytest.mark.parametrize(("written", "tag"), [(r"a \tag{4a}", "4a"), (r"a, \quad (6).", "6"), ("a = 2 (6)", "")])
def test_tags(written, tag):
    assert formula_tag(tokenize(written)) == tag
