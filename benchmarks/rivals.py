"""Theorem 1's inequality, |v|_f^2 - gamma |P v|_f^2 >= |v|_d^2, at one size, as a user of z3 or sympy would try it.

python benchmarks/rivals.py z3|sympy STATES
"""

import sys
from typing import Any


def gap(gamma: Any, P: Any, d: Any, f: Any, v: Any) -> Any:
    states = range(len(v))
    moved = [sum(P[s][t] * v[t] for t in states) for s in states]
    return sum((f[s] - d[s]) * v[s] * v[s] - gamma * f[s] * moved[s] * moved[s] for s in states)


def by_z3(size: int) -> bool:
    """As kind to z3 as we could make it: d is written by way of f, so there is no division and no equation."""
    import z3

    gamma, f, v = z3.Real("gamma"), z3.RealVector("f", size), z3.RealVector("v", size)
    P = [[*row, 1 - sum(row)] for row in (z3.RealVector(f"P{s}", size - 1) for s in range(size))]
    d = [f[s] - gamma * sum(f[t] * P[t][s] for t in range(size)) for s in range(size)]
    solver = z3.SolverFor("QF_NRA")
    solver.add(gamma >= 0, gamma < 1, *(weight > 0 for weight in d + f), *(p >= 0 for row in P for p in row))
    solver.add(gap(gamma, P, d, f, v) < 0)
    return solver.check() == z3.unsat


def by_sympy(size: int) -> bool:
    """Ranges are built into the symbols, since sympy knows signs and no other bounds."""
    import sympy

    odds = sympy.Symbol("odds", nonnegative=True)
    gamma = odds / (1 + odds)
    weights = [sympy.symbols(f"w{s}_:{size}", positive=True) for s in range(size + 1)]
    d, *P = ([weight / sum(row) for weight in row] for row in weights)
    f = (sympy.eye(size) - gamma * sympy.Matrix(P).T).LUsolve(sympy.Matrix(d))
    difference = gap(gamma, P, d, list(f), sympy.symbols(f"v:{size}", real=True))
    return bool(sympy.simplify(difference).is_nonnegative)


if __name__ == "__main__":
    sys.exit(0 if {"z3": by_z3, "sympy": by_sympy}[sys.argv[1]](int(sys.argv[2])) else 1)
