from etd_sym.tex.claim import read_claim
from etd_sym.tex.document import read_text
from etd_sym.tex.printing import latex

DECLARATIONS = r"""
% etd: let a, b, x, y, \gamma : real
% etd: assume 0 \le \gamma < 1
% etd: let u, v : vector
% etd: let P : stochastic matrix
% etd: let A : matrix
% etd: let s : state
"""


def read_chains(tokens, scope, limit=None):
    """The links of a claim that has to be read whole."""
    reading = read_claim(tokens, scope, limit)
    for failure in reading.failures:
        raise failure
    return reading.links


def read(formula, *directives, preamble=""):
    """One claim in an align, after the common declarations. `premises` and its kin go after the `check`."""
    before = [line for line in directives if not line.startswith(("premises", "expect"))]
    lines = [*before, "check", *(line for line in directives if line not in before)]
    head = "".join(f"% etd: {line}\n" for line in lines)
    return read_text(f"{DECLARATIONS}{preamble}\n{head}\\begin{{align}} {formula} \\end{{align}}")


def steps(formula, *directives, preamble=""):
    document = read(formula, *directives, preamble=preamble)
    assert document.errors == ()
    return [latex(step.relation) for step in document.claims[-1].steps]
