"""What a polynomial means, written out from the table in kernel/atoms.py, in fractions and with no shortcut."""

from fractions import Fraction
from functools import cache
from itertools import product
from math import isqrt, prod

import numpy
import sympy

from etd_sym.kernel.atoms import visible_slots
from etd_sym.kernel.statements import Translator, state

DIGITS = 10**80
SLACK = Fraction(1, 10**30)  # roots are cut off after 80 digits


class Semantics:
    def __init__(self, assignment):
        self.sizes = assignment.sizes
        self.choice = {state(index): number - 1 for index, number in assignment.states.items() if index.chosen}
        self.symbols = {}
        for symbol, value in assignment.values.items():
            ((((atom, _),),),) = Translator()(symbol).terms
            self.symbols[atom] = (value if symbol.shape.rows != 1 else value.transposed).rows
        self.atom = cache(self._atom)
        self.holds = cache(self._holds)

    def points(self, indices):
        ranges = [range(self.sizes.get(index.size) or int(index.size)) for index in indices]
        return [dict(zip(indices, values, strict=True)) for values in product(*ranges)]

    def value(self, polynomial, at):
        return sum(c * prod(self._component(part, at) for part in term) for term, c in polynomial.terms.items())

    def _holds(self, statement):
        ranging = [index for index in statement.polynomial.free if index not in self.choice]
        values = [self.value(statement.polynomial, at | self.choice) for at in self.points(ranging)]
        test = {"=": lambda x: abs(x) < SLACK, ">=": lambda x: x > -SLACK, ">": lambda x: x > SLACK}[statement.sign]
        return all(map(test, values))

    def _component(self, component, at):
        bound = sorted({index for _, indices in component for index in indices if index.bound})
        return sum(
            prod(self.atom(atom, tuple((at | inner)[index] for index in indices)) for atom, indices in component)
            for inner in self.points(bound)
        )

    def _atom(self, atom, values):
        match atom.operation:
            case "delta":
                return int(values[0] == values[1])
            case "unit":
                return 1
            case "symbol":
                row, column = (*values, 0, 0)[:2]
                return self.symbols[atom][row][column]
        at = dict(zip(visible_slots(atom), values, strict=True))
        if atom.operation in ("min", "argmin"):
            entries = [self.value(atom.argument, at | state) for state in self.points(atom.slots[-1:])]
            return min(entries) if atom.operation == "min" else int(entries.index(min(entries)) == values[-1])
        if atom.operation in ("inverse", "null", "converges"):
            return self._of_matrix(atom, at, values)
        inner = Fraction(self.value(atom.argument, at))
        match atom.operation:
            case "reciprocal":
                return 1 / inner if inner else 0
            case "sqrt":
                return Fraction(
                    isqrt(max(inner.numerator, 0) * inner.denominator * DIGITS**2), inner.denominator * DIGITS
                )
        return abs(inner) if atom.operation == "abs" else inner

    def _of_matrix(self, atom, at, values):
        rows, columns = (self.points([slot]) for slot in atom.slots[-2:])
        entries = tuple(tuple(self.value(atom.argument, at | r | c) for c in columns) for r in rows)
        if atom.operation == "converges":
            return int(max(abs(numpy.linalg.eigvals(numpy.array(entries, dtype=float)))) < 1 + 1e-12)
        inverse, null = _inverse_and_null(entries)
        entry = null[values[-1]] if atom.operation == "null" else inverse[values[-2], values[-1]]
        return Fraction(int(entry.p), int(entry.q))


@cache
def _inverse_and_null(entries):
    matrix = sympy.Matrix(entries)
    if null_space := matrix.nullspace():
        return matrix * 0, null_space[0]
    return matrix.inv(), matrix[:, 0] * 0
