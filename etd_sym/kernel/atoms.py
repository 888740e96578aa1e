"""The atoms, and what they mean.

Every atom has a value whatever its argument, so that every polynomial has one. Whether a formula has a value in the
usual sense is a separate statement, which must be proved as well (see statements.py).

    symbol       a declared scalar, vector or matrix
    name         p itself, kept folded
    reciprocal   1/p, or 0 where p is 0
    sqrt         the nonnegative root of p, or 0 where p is negative
    abs          |p|
    min          the least p(s) over s
    argmin       as a function of s: 1 at the first s where p(s) is least, and 0 elsewhere
    inverse      the inverse of the square matrix p(s, t), or 0 where it is singular
    converges    1 if the series I + p + p^2 + ... of the square matrix p(s, t) converges, and else 0
    null         a vector z(t) with p z = 0, chosen once for each square matrix, and not 0 where that is singular

The last five act along some indices of p. Any other free index of p is a parameter, and stays an index of the atom.
"""

from collections.abc import Mapping
from fractions import Fraction
from itertools import permutations

from etd_sym.kernel.polynomial import (
    DELTA,
    ONE,
    UNIT,
    ZERO,
    Atom,
    Component,
    Index,
    Polynomial,
    constant,
    entry,
    fresh,
    require,
)

MAX_PARAMETERS = 4

# For each operation, one flag for each index that it acts along: whether the result has that index too.
KEEPS = {
    "name": (),
    "reciprocal": (),
    "sqrt": (),
    "abs": (),
    "min": (False,),
    "argmin": (True,),
    "inverse": (True, True),
    "converges": (False, False),
    "null": (False, True),
}


def slots_for(sizes: list[str]) -> tuple[Index, ...]:
    return tuple(Index(False, str(number), size) for number, size in enumerate(sizes))


def symbol(label: str, sizes: list[str]) -> Atom:
    return Atom("symbol", ZERO, slots_for(sizes), label)


def visible_slots(atom: Atom) -> tuple[Index, ...]:
    """The slots that a factor's indices fill."""
    keeps = KEEPS.get(atom.operation, ())
    flags = (True,) * (len(atom.slots) - len(keeps)) + keeps
    return tuple(slot for slot, kept in zip(atom.slots, flags, strict=True) if kept)


def apply(operation: str, argument: Polynomial, *along: Index) -> Polynomial:
    """The operation's result, in the argument's own indices."""
    require(len(along) == len(set(along)) == len(KEEPS[operation]), f"{operation} acts along other indices")
    require(len({index.size for index in along}) <= 1, "a matrix is not square")
    require(not any(index.bound for index in along), "an operation acts along a bound index")
    if operation == "name" and _needs_no_name(argument):
        return argument
    if operation == "reciprocal" and set(argument.terms) == {()}:
        return constant(1 / Fraction(argument.terms[()]))
    parameters = [index for index in argument.free if index not in along]
    require(len(parameters) <= MAX_PARAMETERS, "an expression depends on too many states at once")

    # Of the ways to write the same thing, take the least: |-p| is |p|, and transposing commutes with the rest.
    signs = (argument, -argument) if operation == "abs" else (argument,)
    directions = (along, along[::-1]) if operation in ("inverse", "converges") else (along,)
    ways = []
    for order in (order + direction for order in permutations(parameters) for direction in directions):
        slots = slots_for([index.size for index in order])
        for signed in signs:
            atom = Atom(operation, signed.rename(dict(zip(order, slots, strict=True))), slots)
            ways.append((atom, [order[slots.index(slot)] for slot in visible_slots(atom)]))
    atom, indices = min(ways)
    return entry(atom, *indices)


def _needs_no_name(polynomial: Polynomial) -> bool:
    """A polynomial with no index, or a bare entry."""
    match list(polynomial.terms.items()):
        case [((((_, indices),),), 1)] if not any(index.bound for index in indices):
            return True
    return not polynomial.free


def matrix_product(left: Polynomial, right: Polynomial, column: Index, row: Index) -> Polynomial:
    """The sum over a common value of the left's index `column` and the right's index `row`."""
    middle = fresh(column.size, left.free + right.free)
    return (left.rename({column: middle}) * right.rename({row: middle})).total(middle)


class Substitution:
    """Replaces sizes by sizes and symbols by polynomials, all at once, inside atoms too.

    A symbol's replacement is a polynomial in the symbol's slots, with their new sizes. It may also depend on chosen
    states, and on parameters: indices that nothing else uses, so that each of their values makes one substitution.
    """

    def __init__(self, symbols: Mapping[Atom, Polynomial], sizes: Mapping[str, str]):
        self.sizes = sizes
        self.replacements = dict(symbols)
        self.parameters: set[Index] = set()
        for atom, replacement in symbols.items():
            require(atom.operation == "symbol", "only a symbol can be replaced")
            others = {index for index in replacement.free if not index.is_rigid} - set(map(self._resized, atom.slots))
            require(all(index.name.startswith("parameter") for index in others), "a replacement has the wrong shape")
            self.parameters |= others

    def __call__(self, polynomial: Polynomial) -> Polynomial:
        require(self.parameters.isdisjoint(map(self._resized, polynomial.free)), "a parameter is already in use")
        require(len(set(map(self._resized, polynomial.free))) == len(polynomial.free), "two indices would become one")
        result = ZERO
        for term, coefficient in polynomial.terms.items():
            product = constant(coefficient)
            for component in term:
                product *= self._component(component)
            result += product
        return result

    def _resized(self, index: Index) -> Index:
        return index._replace(size=self.sizes.get(index.size, index.size))

    def _component(self, component: Component) -> Polynomial:
        indices = sorted({index for _, indices in component for index in indices})
        opened = {index: self._resized(index) for index in indices if not index.bound}
        for index in (index for index in indices if index.bound):
            opened[index] = fresh(self._resized(index).size, opened.values())
        product = ONE
        for atom, own in component:
            product *= self._factor(atom, [opened[index] for index in own])
        return product.total(*(opened[index] for index in indices if index.bound))

    def _factor(self, atom: Atom, indices: list[Index]) -> Polynomial:
        if atom in (DELTA, UNIT):
            return entry(atom, *indices)
        if atom not in self.replacements:
            slots = [self._resized(slot) for slot in atom.slots]
            if atom.operation == "symbol":
                self.replacements[atom] = entry(symbol(atom.label, [slot.size for slot in slots]), *slots)
            else:
                along = slots[len(slots) - len(KEEPS[atom.operation]) :]
                self.replacements[atom] = apply(atom.operation, self(atom.argument), *along)
        return self.replacements[atom].rename(dict(zip(map(self._resized, visible_slots(atom)), indices, strict=True)))
