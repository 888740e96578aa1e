"""What a polynomial means, written out from the table in kernel/atoms.py, in fractions and with no shortcut.

An unknown function is a seeded table of values, which has nothing to do with its trial formula. So is a sequence.
The function of a recursion is worked out by a loop, and never from the two laws that the kernel has for it.
"""

import random
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import cache, reduce
from itertools import product
from math import isqrt, prod

import numpy
import sympy

from etd_sym import terms as t
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import NoValue
from etd_sym.kernel.atoms import identity, symbol, visible_slots
from etd_sym.kernel.polynomial import ONE, Atom
from etd_sym.kernel.recursions import power
from etd_sym.kernel.statements import Translator, atom_of, axes, state
from etd_sym.numbers.algebraic import Algebraic
from etd_sym.numbers.surds import Surd
from tests.kernel.eigen import OPERATIONS, of_eigenvalues

DIGITS = 10**80
SLACK = Fraction(1, 10**30)  # roots are cut off after 80 digits


def arbitrary(label, arguments, position):
    """An entry of a function's value, from its arguments' entries. Rounding hides how a root was cut off."""
    rounded = [[round(entry * 10**20) for entry in argument] for argument in arguments]
    return Fraction(random.Random(f"{label} {rounded} {position}").randint(-9, 9), 2)


class Semantics:
    """The `terms` say how many arguments each unknown function has. Any other has one.

    The `recursions` are those that are known besides the terms' own.
    """

    def __init__(self, assignment, terms=(), recursions=()):
        self.sizes = assignment.sizes
        self.states = {state(index): number - 1 for index, number in assignment.states.items()}
        self.choice = {index: number for index, number in self.states.items() if index.is_rigid}
        self.symbols = {atom_of(symbol): _stored(symbol, value.flat) for symbol, value in assignment.values.items()}
        calls = [term for term in t.subterms(*terms) if isinstance(term, t.Call)]
        self.arguments = {_label(call): [len(each.shape.sets) for each in call.arguments] for call in calls}
        sequences = [term for term in t.subterms(*terms) if isinstance(term, t.At)]
        self.arguments |= {f"sequence {_label(each.sequence)}": [0] * len(each.positions) for each in sequences}
        self.recursions = {f"recursion {Atom('recursion', *each)}": each for each in (*recursions, *_recursions(terms))}
        self.arguments |= {name: [len(x.slots) for x in each.variables] for name, each in self.recursions.items()}
        self.course = cache(self._course)
        self._forget()

    def _forget(self):
        self.atom = cache(self._atom)
        self.holds = cache(self._holds)

    def where(self, symbols):
        """With other entries for some symbols."""
        other = copy(self)
        other.symbols = self.symbols | symbols
        other._forget()
        return other

    def points(self, indices):
        """In the order of a dictionary."""
        return [dict(zip(indices, values, strict=True)) for values in product(*map(range, self._lengths(indices)))]

    def value(self, polynomial, at):
        return sum(c * prod(self._component(part, at) for part in term) for term, c in polynomial.terms.items())

    def entries(self, polynomial, shape):
        """Row by row, of a term's polynomial, at the assignment's states."""
        return [Fraction(self.value(polynomial, self.states | at)) for at in self.points(axes(shape))]

    def _lengths(self, indices):
        return [self._length(index.size) for index in indices]

    def _length(self, size):
        return self.sizes.get(size) or (int(size) if size.isdigit() else t.length(size, self.sizes))

    def _position(self, indices, values):
        return int(numpy.ravel_multi_index(values, self._lengths(indices))) if values else 0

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
        operation, *details = atom.operation.split(" ", 3)
        match operation:
            case "delta":
                return int(values[0] == values[1])
            case "unit":
                return 1
            case "symbol" if atom.label.startswith("argument "):
                return int(atom.label == f"argument {values[0]}")
            case "symbol" if atom.label.startswith("block ") and atom not in self.symbols:
                _, place, *blocks = atom.label.split(" ")
                above = sum(map(self._length, blocks[: int(place)]))
                return int(values[0] == above + self._position(atom.slots[1:], values[1:]))
            case "symbol":
                return self.symbols[atom][self._position(atom.slots, values)]
        at = dict(zip(visible_slots(atom), values, strict=True))
        match operation:
            case "min" | "argmin":
                entries = [self.value(atom.argument, at | state) for state in self.points(atom.slots[-1:])]
                return min(entries) if operation == "min" else int(entries.index(min(entries)) == values[-1])
            case _ if operation in ("inverse", "null", "converges", *OPERATIONS):
                return self._of_matrix(operation, atom, at, int(*details or [1]))
            case "call":
                return self._call(atom, at, int(details[0]), int(details[1]), details[2])
        inner = Fraction(self.value(atom.argument, at))
        match operation:
            case "name":
                return inner
            case "reciprocal":
                return 1 / inner if inner else 0
            case "sqrt":
                return _root(inner)
            case "abs":
                return abs(inner)
            case "step":
                return int(inner > SLACK)
        raise NotImplementedError(f"{operation} has no meaning here")

    def _of_matrix(self, operation, atom, at, width):
        rows, columns = atom.slots[-2 * width : -width], atom.slots[-width:]
        entries = tuple(
            tuple(self.value(atom.argument, at | r | c) for c in self.points(columns)) for r in self.points(rows)
        )
        if operation == "converges":
            return int(max(abs(numpy.linalg.eigvals(numpy.array(entries, dtype=float)))) < 1 + 1e-12)
        row, column = (self._position(slots, [at.get(slot, 0) for slot in slots]) for slots in (rows, columns))
        if operation in OPERATIONS:
            return of_eigenvalues(operation, entries)[row][column]
        inverse, null = _inverse_and_null(entries)
        entry = null[column] if operation == "null" else inverse[row, column]
        return Fraction(int(entry.p), int(entry.q))

    def _call(self, atom, at, taken, given, label):
        """Of several arguments, the j-th is the array where its first index is j, along that argument's own indices."""
        along = atom.slots[len(atom.slots) - taken - given :]
        counts, first = self.arguments.get(label, [taken]), at | dict.fromkeys(along, 0)
        start, arguments = int(len(counts) > 1), []
        for which, count in enumerate(counts):
            fixed = first | {along[0]: which} if len(counts) > 1 else first
            places = self.points(along[start : start + count])
            arguments.append([self.value(atom.argument, fixed | place) for place in places])
            start += count
        position = self._position(along[taken:], [at[slot] for slot in along[taken:]])
        if label in self.recursions:
            return self.course(label, *map(tuple, arguments))[position]
        return arbitrary(label, arguments, position)

    def _course(self, label, count, start, *parameters):
        recursion, now = self.recursions[label], start
        given = dict(zip(recursion.parameters, parameters, strict=True))
        counter, carried = symbol("whole count", []), symbol("state", [slot.size for slot in recursion.slots])
        for number in range(int(count[0])):
            there = self.where(given | {counter: [number], carried: now})
            now = [there.value(recursion.following, at) for at in self.points(recursion.slots)]
        return now


def _stored(symbol, entries):
    return entries[:: isqrt(len(entries)) + 1] if symbol.kind.form == "diagonal" else entries


def _recursions(terms):
    translator = Translator()
    for term in t.subterms(*terms):
        if isinstance(term, t.Raised):
            yield power(ONE, ONE, identity(*axes(term.shape)), axes(term.shape)).recursion
        elif isinstance(term, t.Accumulate | t.Iterate):
            yield translator.run(term).recursion


def written_out(term, assignment):
    """A term with no time, and its values, from the docstrings of the timed nodes alone."""
    values = dict(assignment.values)

    def whole(time, bound):
        (number,) = exact_entries(plain(time, bound), assignment)
        return int(number)

    def nothing(shape):
        return t.Divide(t.zero(shape), t.zero(t.SCALAR))

    def plain(part, bound):
        match part:
            case t.Symbol():
                return bound.get(part, part)
            case t.Position(operand):
                return plain(operand, bound) if whole(operand, bound) >= 0 else nothing(t.SCALAR)
            case t.At(sequence, positions):
                times = [[whole(position, bound)] for position in positions]
                if min(times) < [0]:
                    return nothing(part.shape)
                rows, columns = (t.length(size, assignment.sizes) for size in part.shape)
                entries = (arbitrary(f"sequence {_label(sequence)}", times, each) for each in range(rows * columns))
                name = replace(sequence, name=f"{sequence.name} {times}")
                values[name] = t.Array((rows, columns), tuple(entries))
                return name
            case t.Raised(base, exponent):
                return t.Power(plain(base, bound), whole(exponent, bound))
            case t.Iterate(variable, body, start, count):
                now = plain(start, bound)
                for _ in range(whole(count, bound)):
                    now = plain(body, bound | {variable: now})
                return now if whole(count, bound) >= 0 else nothing(part.shape)
            case t.Accumulate(operation, variable, lower, upper, body):
                times = range(whole(lower, bound), whole(upper, bound) + 1)
                each = (plain(body, bound | {variable: t.Number(Fraction(time))}) for time in times)
                return (
                    reduce(t.Add, each, t.zero(part.shape))
                    if operation == "sum"
                    else reduce(t.Multiply, each, t.ones(1))
                )
        return t.map_children(part, lambda child: plain(child, bound))

    return plain(term, {}), replace(assignment, values=values)


def with_arbitrary_functions(term, assignment):
    """A term with no `Call`, and its values: each call is a table of what `arbitrary` gives at its free indices."""
    done = {}
    for part in t.subterms(term):
        done[part] = new = t.map_children(part, done.__getitem__)
        if isinstance(new, t.Call):
            free = tuple(dict.fromkeys(index for each in new.arguments for index in t.free_indices(each)))
            own = tuple(t.Index("result", size, True, number) for number, size in enumerate(new.shape.sets))
            table = t.Symbol("call", t.Shape(t.product_of(each.size for each in free + own), 1), serial=len(done))
            entries = tuple(_values_of(new, free, assignment))
            values = {**assignment.values, table: t.Array((len(entries), 1), entries)}
            assignment, body = replace(assignment, values=values), t.Entry(table, free + own)
            body = t.Tabulate(own, body, len(t.sets_of(new.shape.rows))) if own else body
            done[part] = t.Apply(new.name, new.arguments, body)
    return done[term], assignment


def _values_of(call, free, assignment):
    count = t.length(t.product_of(call.shape), assignment.sizes)
    for members in product(*(range(1, t.length(index.size, assignment.sizes) + 1) for index in free)):
        there = replace(assignment, states={**assignment.states, **dict(zip(free, members, strict=True))})
        try:
            arguments = [exact_entries(argument, there) for argument in call.arguments]
        except NoValue:
            arguments = []  # nor has the call, which keeps its arguments
        yield from (arbitrary(_label(call), arguments, position) for position in range(count))


def exact_entries(term, assignment):
    """Row by row, from the exact evaluator, with roots cut off."""
    return [_as_fraction(entry) for row in ExactEvaluator(assignment, t.Context()).value(term) for entry in row]


def _as_fraction(number):
    if isinstance(number, Algebraic):
        mantissa, exponent = number.ball(512).mid().man_exp()
        return int(mantissa) * Fraction(2) ** int(exponent)
    if isinstance(number, Surd):
        rest, coefficient, radicand = map(_as_fraction, (number.rest, number.coefficient, number.root.radicand))
        return rest + coefficient * _root(radicand)
    return Fraction(int(number.p), int(number.q))


def _label(call):
    return f"{call.serial} {call.name}"


def _root(number):
    return Fraction(isqrt(max(number.numerator, 0) * number.denominator * DIGITS**2), number.denominator * DIGITS)


@cache
def _inverse_and_null(entries):
    matrix = sympy.Matrix(entries)
    if null_space := matrix.nullspace():
        return matrix * 0, null_space[0]
    return matrix.inv(), matrix[:, 0] * 0
