"""What the atoms about eigenvalues mean, by mpmath and sympy, which the exact evaluator does not use."""

from fractions import Fraction
from functools import cache

import sympy
from mpmath import mp

OPERATIONS = ("least", "lowest", "radius", "real", "imaginary", "root")
NEAR = Fraction(1, 10**60)


def of_eigenvalues(operation, entries):
    """As a matrix: a number has one entry, and a vector one row."""
    rows = tuple(tuple(map(_tidied, row)) for row in entries)
    with mp.workdps(150):
        found = (_by_modulus if operation in ("radius", "real", "imaginary") else _by_form)(rows)[operation]
        return [[_tidied(Fraction(int(entry * 10**100), 10**100)) for entry in row] for row in found.tolist()]


def _tidied(number):
    """Roots are cut off. Yet a 0 must be 0, and two ways to one matrix must lead to one choice of a vector."""
    simple = Fraction(number).limit_denominator(10**20)
    return simple if abs(simple - number) < NEAR else Fraction(round(number * 10**70), 10**70)


def _matrix(rows):
    return mp.matrix([[mp.mpf(entry.numerator) / entry.denominator for entry in row] for row in rows])


@cache
def _by_form(rows):
    matrix = _matrix(rows)
    values, vectors = mp.eigsy((matrix + matrix.T) / 2)
    has_root = mp.norm(matrix - matrix.T) < float(NEAR) and values[0] > -float(NEAR)
    roots = [mp.sqrt(value) if has_root and value > float(NEAR) else 0 for value in values]
    return {"least": mp.matrix([values[0]]), "lowest": vectors[:, 0].T, "root": vectors * mp.diag(roots) * vectors.T}


@cache
def _by_modulus(rows):
    """The eigenvector is turned in the complex plane, so that neither of its parts is 0 as a rule."""
    simple = sympy.Matrix(rows).charpoly().sqf_part().all_coeffs()
    value = max(mp.polyroots([mp.mpf(int(c.p)) / int(c.q) for c in simple], maxsteps=2000, extraprec=500), key=abs)
    *_, right = mp.svd_c(_matrix(rows) - mp.mpc(value) * mp.eye(len(rows)))
    vector = right[len(rows) - 1, :].conjugate() * mp.mpc(3, 4) / 5
    return {"radius": mp.matrix([abs(value)]), "real": vector.apply(mp.re), "imaginary": vector.apply(mp.im)}
