import random
import shutil
import subprocess
from fractions import Fraction
from functools import partial

import pytest

from etd_sym import terms as t
from etd_sym.tex.formula import read_definition, read_term
from etd_sym.tex.printing import latex, plain_name
from etd_sym.tex.scope import Scope
from etd_sym.tex.tokens import ReadFailure, tokenize
from tests.tex.helpers import read_chains

SIZES = ["S", "k", 2]
NAMES = {
    (1, 1): [r"\gamma", "x_1"],
    ("S", 1): ["v", r"\bm{i}", "d'"],
    ("k", 1): [r"\theta^*"],
    ("S", "S"): ["P", r"P_\pi^\lambda"],
    ("S", "k"): [r"\Phi"],
}


class RandomTerms:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.scope = Scope()
        self.symbols = {
            shape: [self.scope.declare(tokenize(name), t.Shape(*shape), t.Kind.ANY) for name in names]
            for shape, names in NAMES.items()
        }
        self.indices = [self.scope.declare_state(tokenize("s"))]
        ((self.operator, _),) = read_definition(tokenize("T^{(n)}(u) = v + P u"), self.scope)

    def shape(self):
        return t.Shape(*self.random.choices([1, 1, *SIZES], k=2))

    def leaf(self, shape):
        rows, columns = shape
        options = list(self.symbols.get(shape, []))
        if shape == t.SCALAR:
            options += [t.Number(Fraction(self.random.randrange(30), self.random.choice([1, 1, 8]))), t.SizeOf("S")]
        elif rows == columns:
            options.append(t.Identity(rows))
        elif columns == 1:
            options.append(t.Ones(rows))
        return self.random.choice(options or [t.Zero(*shape)])

    def term(self, shape, depth):
        if depth == 0:
            return self.leaf(shape)
        choose = self.random.choice
        rows, columns = shape
        size, inner = choose(SIZES), choose([1, *SIZES])

        def part(rows=rows, columns=columns):
            return self.term(t.Shape(rows, columns), self.random.randrange(depth))

        options = [
            lambda: choose([t.Add, t.Subtract, t.Hadamard])(part(), part()),
            lambda: choose([t.Negate, partial(t.call, "abs")])(part()),
            lambda: t.Multiply(part(rows, inner), part(inner, columns)),
            lambda: t.Multiply(part(1, 1), part()),
            lambda: t.Divide(part(), part(1, 1)),
            lambda: t.Transpose(part(columns, rows)),
            lambda: t.call(choose(["min", "max"]), part(), part()),
            lambda: t.Limit(self.symbols[1, 1][0], Fraction(choose([0, -1, 1]), 3), part()),
            lambda: self.reduction(size, part),
        ]
        if rows == columns:
            options.append(lambda: t.Power(part(), choose([-1, 0, 2, 12])))
        if rows == columns != 1:
            options.append(lambda: t.Diag(part(rows, 1)))
        if shape == ("S", 1):
            options.append(lambda: self.application(part()))
        if shape == (2, 1):
            options.append(lambda: t.MatrixLiteral(((part(1, 1),), (part(1, 1),))))
        if shape == (1, 2):
            options += [lambda: t.MatrixLiteral(((part(1, 1), part(1, 1)),))] * 5
        if shape == t.SCALAR:
            first, second = choose(self.indices), choose(self.indices)
            options += [
                lambda: t.call("sqrt", part()),
                lambda: t.Norm(part(size, 1), choose(["1", "2", "inf"])),
                lambda: t.Norm(part(1, size), "2", part(size, 1)),
                lambda: t.Inner(part(size, 1), part(size, 1), choose([None, part(size, 1)])),
                lambda: t.Entry(part(first.size, 1), (first,)),
                lambda: t.Entry(part(first.size, second.size), (first, second)),
                lambda: t.Entry(part(2, 2), (1, 2)),
            ]
        return choose(options)()

    def reduction(self, size, part):
        self.indices.append(t.Index("j" + "'" * len(self.indices), size, bound=True))
        body = part()
        return t.Reduce(self.random.choice(["sum", "min", "max"]), self.indices.pop(), body)

    def application(self, argument):
        body = t.substitute(self.operator.body, {self.operator.arguments[0]: argument})
        return t.Apply(self.operator.name, (argument,), body)


def test_a_printed_term_reads_back_as_itself():
    source = RandomTerms(seed=1)
    for _ in range(600):
        term = source.term(source.shape(), depth=5)
        assert read_term(tokenize(latex(term)), source.scope) == term, latex(term)


def test_a_printed_relation_reads_back_as_itself():
    source = RandomTerms(seed=2)
    for sign in ["=", "<=", "<", ">=", ">", "!="] * 50:
        shape = source.shape()
        relation = t.Relation(source.term(shape, depth=3), sign, source.term(shape, depth=source.random.randrange(3)))
        (link,) = read_chains(tokenize(latex(relation)), source.scope)
        assert link.relation == relation, latex(relation)


def test_a_damaged_formula_gives_terms_or_a_located_error():
    source = RandomTerms(seed=3)
    noise = tokenize(r"{ } ( ] | \| ^ _ ' , . & \\ \quad \text \forall \in \left \end \sum = - 0 T s \text{if} $ \bf")
    refused = 0
    for _ in range(600):
        tokens = tokenize(latex(t.Relation(source.term(t.SCALAR, depth=3), "=", source.leaf(t.SCALAR))))
        for _ in range(source.random.randrange(1, 4)):
            position = source.random.randrange(len(tokens) + 1)
            tokens[position : position + source.random.randrange(2)] = [source.random.choice(noise)]
        try:
            read_chains(tokens, source.scope)
        except ReadFailure as failure:
            assert failure.location in {token.location for token in tokens}
            refused += 1
    assert refused > 300


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="needs pdflatex")
def test_printed_terms_compile(tmp_path):
    source = RandomTerms(seed=4)
    body = "\n\n".join(f"${latex(source.term(source.shape(), depth=4))}$" for _ in range(200))
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}"
    (tmp_path / "terms.tex").write_text(preamble + r"\begin{document}" + body + r"\end{document}")
    run = subprocess.run(["pdflatex", "-interaction=nonstopmode", "terms.tex"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout[-2000:]


@pytest.mark.parametrize(
    "text",
    [r"(I - \gamma P)^{-1} v", r"\|P v\|_v^2", r"\sum_j v(j) P(j, s) - 0.25", r"(P_\pi^\lambda)^\top \mathbf{1}"],
)
def test_terms_print_as_people_write_them(text):
    assert latex(read_term(tokenize(text), RandomTerms(seed=0).scope)) == text


@pytest.mark.parametrize("text", ["(1, 2)", r"\frac{1}{2} (\gamma, -1)^\top", r"\gamma \cdot (1, 2)^\top"])
def test_a_row_keeps_its_commas(text):
    assert latex(read_term(tokenize(text), RandomTerms(seed=0).scope)) == text


@pytest.mark.parametrize(
    ("name", "plain"),
    [
        (r"P_\pi^\lambda", "P_π^λ"),
        (r"\mathbf{i}", "𝐢"),
        (r"\hat\theta_{1}", "θ̂_1"),
        (r"\tilde v", "ṽ"),
        (r"T^{(\lambda)}", "T^(λ)"),
        (r"V_{AB}", "V_{AB}"),
        (r"\mathfrak{g}", r"\mathfrak{g}"),
    ],
)
def test_plain_names(name, plain):
    assert plain_name(name) == plain
