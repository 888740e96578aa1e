"""One small MDP in numpy, against which the meaning of a formula is checked. The sets all differ in size."""

import numpy as np

from etd_sym.evaluate.floats import FloatEvaluator
from etd_sym.terms import length
from etd_sym.tex.document import read_text
from etd_sym.tex.printing import latex, reading

SIZES = {"S": 3, "A": 2, r"\mathcal{Z}": 4, "k": 5, "n": 5}
DECLARATIONS = [
    r"let \mathcal{Z} : set",
    "let s, s' : state",
    "let a, a' : action",
    r"let z : \mathcal{Z}",
    r"let \gamma, c : real",
    "let u, v : vector",
    r"let \mu : distribution",
    "let M : matrix",
    r"let \pi, \pi' : policy",
    r"let \sigma : deterministic policy",
    r"let P(s' \mid s, a) : distribution over s'",
    "let r(s, a) : real",
    r"let Q : vector(S \times A)",
    r"let \phi(s) : vector(k)",
]

_random = np.random.default_rng(0)


def _normal(*shape):
    return _random.normal(size=shape)


def _rows(*shape):
    return _random.dirichlet(np.ones(shape[-1]), size=shape[:-1])


s, t, a, b, z = 0, 2, 1, 0, 3  # t and b are s' and a'
gamma, c, u, v, mu, M = 0.7, -1.3, _normal(3), _normal(3), _rows(3), _normal(3, 3)
pi, other, action = _rows(3, 2), _rows(3, 2), np.array([0, 1, 1])
P, r, Q, phi, nu = _rows(3, 2, 3), _normal(3, 2), _normal(3, 2), _normal(3, 5), _rows(6).reshape(3, 2)
G, H = {}, {}  # whatever a test declares by these names, by the sizes of its axes
for sizes in [(1,), (3,), (4,), (3, 2), (3, 3), (3, 4), (3, 2, 3), (3, 3, 2), (3, 2, 3, 2), (3, 2, 3, 4), (2, 3, 2)]:
    G[sizes], H[sizes] = _rows(*sizes), _rows(*sizes)
MEMBERS = {"s": s, "s'": t, "a": a, "a'": b, "z": z}
VALUES = {r"\gamma": gamma, "c": c, "u": u, "v": v, r"\mu": mu, "M": M, "P": P, "r": r, "Q": Q, r"\phi": phi}
VALUES |= {r"\pi": pi, r"\pi'": other, r"\sigma": np.eye(2)[action], r"\nu": nu, "f": np.eye(3)[[1, 2, 0]]}


def read(*directives, declarations=DECLARATIONS):
    lines = [*declarations, *directives]
    lines += ["end"] * (lines.count("begin") - lines.count("end"))
    return read_text("\n".join(f"% etd: {line}" for line in lines))


def step_of(relation, *directives, **options):
    document = read(*directives, f"claim it : {relation}", **options)
    assert document.errors == ()
    return document.claims[-1].steps[0]


def error_of(relation, *directives):
    return read(*directives, f"claim it : {relation}").errors[0].message


def warnings_of(relation, *directives):
    document = read(*directives, f"claim it : {relation}")
    assert document.errors == ()
    return " ".join(warning.message for warning in document.warnings)


def evaluate(term, context):
    """With an axis for each set of its shape."""

    def array(symbol):
        axes = tuple(length(size, SIZES) for size in symbol.shape.sets) or (1,)
        given = {"G": G, "H": H}[symbol.name].get(axes) if symbol.name in ("G", "H") else VALUES.get(symbol.name)
        shape = [length(size, SIZES) for size in symbol.shape]
        if given is None or np.size(given) != np.prod(shape):
            return np.random.default_rng(list(symbol.name.encode())).normal(size=shape)
        return np.reshape(given, shape)

    states = {index: MEMBERS.get(index.name, 0) + 1 for index in context.states}
    value = FloatEvaluator(SIZES, {symbol: array(symbol) for symbol in context.symbols}, states).value(term)
    return value.reshape([length(size, SIZES) for size in term.shape.sets])


def assert_means(formula, expected, *directives, **options):
    """So do both ways in which it is printed."""
    step = step_of(f"{formula} = 0", *directives, **options)
    for written in (None, latex(step.relation), reading(step.relation)):
        own = step_of(written, *directives, **options) if written else step
        value = evaluate(own.relation.left, own.context)
        assert value.shape == np.shape(expected), written
        assert np.allclose(value, expected), written
