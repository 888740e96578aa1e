"""The atoms, and what they mean.

Every atom has a value whatever its argument, so that every polynomial has one. Whether a formula has a value in the
usual sense is a separate statement, which must be proved as well (see statements.py).

    symbol       a declared scalar, vector or matrix; a scalar whose label starts with "whole " is a whole number
    name         p itself, kept folded
    reciprocal   1/p, or 0 where p is 0
    sqrt         the nonnegative root of p, or 0 where p is negative
    abs          |p|
    step         1 where p is positive, and 0 elsewhere
    min          the least p(s) over s
    argmin       as a function of s: 1 at the first s where p(s) is least, and 0 elsewhere
    inverse      the inverse of the square matrix p(s, t), or 0 where it is singular
    converges    1 if the series I + p + p^2 + ... of the square matrix p(s, t) converges, and else 0
    null         a vector z(t) with p z = 0, chosen once for each square matrix, and not 0 where that is singular
    least        the least x'px among the vectors x of length 1, for a square matrix p(s, t)
    lowest       such a vector x(t) at which it is least, chosen once for each matrix
    radius       the largest modulus of an eigenvalue of the square matrix p(s, t)
    real         the real part of an eigenvector of length 1 for such an eigenvalue, chosen once for each matrix
    imaginary    the imaginary part of the same
    root         the symmetric, semidefinite root of the square matrix p(s, t), or 0 where it has none
    call         an unknown function of the array p, chosen once for each name and sizes

From `min` on, they act along some indices of p. Any other free index is a parameter, and stays an index of the atom.
In "inverse 2" and the like, s and t are pairs, in the order of a dictionary. "call 3 1 T" gives an array with 1 index
from one with 3, which is p at the first value of the result's index.
"""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import permutations
from math import prod

from etd_sym.kernel.polynomial import (
    DELTA,
    ONE,
    UNIT,
    ZERO,
    Atom,
    Component,
    Index,
    Polynomial,
    Rejected,
    constant,
    delta,
    entry,
    fresh,
    require,
)

MAX_PARAMETERS = 4
MAX_INDICES = 24

# For each operation, one flag for each index that it acts along: whether the result has that index too.
KEEPS = {
    "name": (),
    "reciprocal": (),
    "sqrt": (),
    "abs": (),
    "step": (),
    "min": (False,),
    "argmin": (True,),
    **dict.fromkeys(("inverse", "root"), (True, True)),
    **dict.fromkeys(("converges", "least", "radius"), (False, False)),
    **dict.fromkeys(("null", "lowest", "real", "imaginary"), (False, True)),
}
OF_A_MATRIX = [operation for operation, flags in KEEPS.items() if len(flags) == 2]


def keeps(operation: str) -> tuple[bool, ...]:
    if operation in KEEPS:
        return KEEPS[operation]
    if match := re.fullmatch(r"call ([0-9]) ([0-9]) .+", operation):
        return (False,) * int(match[1]) + (True,) * int(match[2])
    if match := re.fullmatch(f"({'|'.join(OF_A_MATRIX)}) ([2-9])", operation):
        return tuple(flag for flag in KEEPS[match[1]] for _ in range(int(match[2])))
    raise Rejected(f"there is no operation called {operation!r}")


def halves(indices: Sequence[Index]) -> tuple[tuple[Index, ...], tuple[Index, ...]]:
    """Those of a square matrix: its row's, and then its column's."""
    rows, columns = tuple(indices[: len(indices) // 2]), tuple(indices[len(indices) // 2 :])
    require([index.size for index in rows] == [index.size for index in columns], "a matrix is not square")
    return rows, columns


def check_shape(operation: str, along: Sequence[Index]) -> None:
    require(len(along) == len(set(along)) == len(keeps(operation)), f"{operation} acts along other indices")
    if len(along) > 1 and not operation.startswith("call"):
        halves(along)


def slots_for(sizes: list[str]) -> tuple[Index, ...]:
    require(len(sizes) <= MAX_INDICES, "an atom has too many indices")
    return tuple(Index(False, str(number), size) for number, size in enumerate(sizes))


def symbol(label: str, sizes: list[str]) -> Atom:
    return Atom("symbol", ZERO, slots_for(sizes), label)


def is_whole(polynomial: Polynomial) -> bool:
    """Whether it is a whole number by its form."""
    atoms = (atom for term in polynomial.terms for component in term for atom, _ in component)
    has_whole_atoms = all(atom.label.startswith("whole ") and not atom.slots for atom in atoms)
    return has_whole_atoms and all(number.denominator == 1 for number in polynomial.terms.values())


def visible_slots(atom: Atom) -> tuple[Index, ...]:
    """The slots that a factor's indices fill."""
    last = keeps(atom.operation) if atom.slots and atom.operation != "symbol" else ()
    flags = (True,) * (len(atom.slots) - len(last)) + last
    return tuple(slot for slot, kept in zip(atom.slots, flags, strict=True) if kept)


def apply(operation: str, argument: Polynomial, *along: Index) -> Polynomial:
    """The operation's result, in the argument's own indices."""
    if operation in OF_A_MATRIX and len(along) > 2:
        operation += f" {len(along) // 2}"
    check_shape(operation, along)
    require(not any(index.bound for index in along), "an operation acts along a bound index")
    if operation == "name" and _needs_no_name(argument):
        return argument
    if operation == "reciprocal" and set(argument.terms) == {()}:
        return constant(1 / Fraction(argument.terms[()]))
    parameters = [index for index in argument.free if index not in along]
    require(len(parameters) <= MAX_PARAMETERS, "an expression depends on too many states at once")

    # Of the ways to write the same thing, take the least: |-p| is |p|, and transposing commutes with the rest.
    signs = (argument, -argument) if operation == "abs" else (argument,)
    may_turn = operation.partition(" ")[0] in ("inverse", "root", "converges", "least", "radius")
    directions = (along, turned(along)) if may_turn else (along,)
    ways = []
    for order in (order + direction for order in permutations(parameters) for direction in directions):
        slots = slots_for([index.size for index in order])
        for signed in signs:
            atom = Atom(operation, signed.rename(dict(zip(order, slots, strict=True))), slots)
            ways.append((atom, [order[slots.index(slot)] for slot in visible_slots(atom)]))
    atom, indices = min(ways)
    return entry(atom, *indices)


def call(name: str, arguments: Sequence[tuple[Polynomial, Sequence[Index]]], outputs: Sequence[Index]) -> Polynomial:
    """An unknown function of some arrays, each given with its own indices.

    Several are packed into one array, with a symbol that may be the j-th unit vector on the j-th.
    """
    packed, inputs = ZERO, split("which", str(len(arguments))) if arguments[1:] else []
    for position, (argument, own) in enumerate(arguments):
        marker = entry(symbol(f"argument {position}", [inputs[0].size]), inputs[0]) if arguments[1:] else ONE
        apart = {index: Index(False, f"argument {position} {index.name}", index.size) for index in own}
        packed, inputs = packed + marker * argument.rename(apart), [*inputs, *apart.values()]
    return apply(f"call {len(inputs)} {len(outputs)} {name}", packed, *inputs, *outputs)


def _needs_no_name(polynomial: Polynomial) -> bool:
    """A polynomial with no index, or a bare entry."""
    match list(polynomial.terms.items()):
        case [((((_, indices),),), 1)] if not any(index.bound for index in indices):
            return True
    return not polynomial.free


def turned(indices: Sequence[Index]) -> tuple[Index, ...]:
    rows, columns = halves(indices)
    return columns + rows


def transposed(matrix: Polynomial, *indices: Index) -> Polynomial:
    return matrix.rename(dict(zip(indices, turned(indices), strict=True)))


def identity(*indices: Index) -> Polynomial:
    return prod(map(delta, *halves(indices)), start=ONE)


def minimum_over(polynomial: Polynomial, indices: Sequence[Index]) -> Polynomial:
    for index in reversed(indices):
        polynomial = apply("min", polynomial, index)
    return polynomial


def matrix_product(left: Polynomial, right: Polynomial, *indices: Index) -> Polynomial:
    """The sum over a common value of the left's column and the right's row, whose indices are given in that order."""
    column, row = halves(indices)
    middle: list[Index] = []
    for index in column:
        middle.append(fresh(index.size, (*left.free, *right.free, *middle)))
    first, second = dict(zip(column, middle, strict=True)), dict(zip(row, middle, strict=True))
    return (left.rename(first) * right.rename(second)).total(*middle)


def split(name: str, size: str) -> list[Index]:
    """The free indices of a member of a set, or of a product of sets such as "S×A"."""
    sets = size.split("×")
    require(len(sets) <= MAX_INDICES, "a product has too many sets")
    return [Index(False, f"{name}.{number}" if sets[1:] else name, each) for number, each in enumerate(sets)]


def names_in(polynomial: Polynomial) -> set[str]:
    """Its atoms and its sizes, those inside atoms too. They are kept apart, as a size may be spelled like an atom."""
    atoms: set[str] = set()
    sizes, waiting = set[str](), [polynomial]
    while waiting:
        for atom, indices in (factor for term in waiting.pop().terms for part in term for factor in part):
            waiting += [] if atom in atoms else [atom.argument]
            atoms.add(atom)
            sizes.update(index.size for index in (*indices, *atom.slots))
    return atoms | sizes


def symbols_in(polynomial: Polynomial) -> list[Atom]:
    return [name for name in names_in(polynomial) if isinstance(name, Atom) and name.operation == "symbol"]


class Substitution:
    """Replaces sizes by sizes or by their products, and symbols by polynomials, all at once, inside atoms too.

    A symbol's replacement is a polynomial in the slots for its new sizes. It may also depend on chosen
    states, and on parameters: indices that nothing else uses, so that each of their values makes one substitution.
    """

    def __init__(self, symbols: Mapping[Atom, Polynomial], sizes: Mapping[str, str]):
        self.sizes = sizes
        self.replacements: dict[Atom, Polynomial] = {}
        self.parameters: set[Index] = set()
        for atom, replacement in symbols.items():
            require(atom.operation == "symbol", "only a symbol can be replaced")
            require(is_whole(replacement) or not is_whole(entry(atom)), "a whole number is replaced by another number")
            own = self._resized(*atom.slots)
            slots = slots_for([index.size for index in own])
            others = {index for index in replacement.free if not index.is_rigid} - set(slots)
            require(all(index.name.startswith("parameter") for index in others), "a replacement has the wrong shape")
            self.replacements[atom] = replacement.rename(dict(zip(slots, own, strict=True)))
            self.parameters |= others

    def __call__(self, polynomial: Polynomial) -> Polynomial:
        free = self._resized(*polynomial.free)
        require(self.parameters.isdisjoint(free), "a parameter is already in use")
        require(len(set(free)) == len(free), "two indices would become one")
        result = ZERO
        for term, coefficient in polynomial.terms.items():
            result += prod(map(self._component, term), start=constant(coefficient))
        return result

    def _resized(self, *indices: Index) -> list[Index]:
        return [
            each
            for index in indices
            for each in (split(index.name, self.sizes[index.size]) if index.size in self.sizes else [index])
        ]

    def _component(self, component: Component) -> Polynomial:
        indices = sorted({index for _, indices in component for index in indices})
        opened = {index: self._resized(index) for index in indices if not index.bound}
        taken = self._resized(*opened)
        summed: list[Index] = []
        for index in (index for index in indices if index.bound):
            for each in self._resized(index):
                summed.append(fresh(each.size, taken + summed))
                opened.setdefault(index, []).append(summed[-1])
        factors = (self._factor(atom, [each for index in own for each in opened[index]]) for atom, own in component)
        return prod(factors, start=ONE).total(*summed)

    def _factor(self, atom: Atom, indices: list[Index]) -> Polynomial:
        if atom in (DELTA, UNIT):
            return identity(*indices) if atom == DELTA else ONE
        if atom not in self.replacements:
            self.replacements[atom] = self._rebuilt(atom)
        return self.replacements[atom].rename(dict(zip(self._resized(*visible_slots(atom)), indices, strict=True)))

    def _rebuilt(self, atom: Atom) -> Polynomial:
        slots = self._resized(*atom.slots)
        if atom.operation == "symbol":
            return entry(symbol(atom.label, [slot.size for slot in slots]), *slots)
        along = self._resized(*atom.slots[len(atom.slots) - len(keeps(atom.operation)) :])
        argument = self(atom.argument)
        return minimum_over(argument, along) if atom.operation == "min" else apply(atom.operation, argument, *along)
