"""Polynomials back into terms: in matrix notation where a sum is a product of matrices, and else entry by entry."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product as tuples

from etd_sym import terms as t
from etd_sym.explaining.lexicon import Lexicon, length, negated, transposed
from etd_sym.kernel.atoms import visible_slots
from etd_sym.kernel.polynomial import DELTA, ONE, UNIT, Atom, Component, Factor, Index, Monomial, Polynomial, constant
from etd_sym.kernel.statements import state
from etd_sym.prove.core.algebra import FlintRing, along, atoms_in, factorise, of_term
from etd_sym.prove.core.networks import network
from etd_sym.prove.core.rewriting import simplify

States = Mapping[Index, t.Index]
"""The author's states for those indices that are no axes of the result."""

_Array = tuple[t.Term, tuple[Index, ...]]
"""A scalar, a column or a matrix, with the index of each axis."""

_ONE = t.Number(Fraction(1))
_LETTERS = ("s", "t", "j", "k", "l")


class Unwritable(Exception):
    """The notation has no way to say it."""


class Writer:
    def __init__(self, lexicon: Lexicon, context: t.Context, taken: Iterable[str]):
        self.lexicon = lexicon
        self.chosen = {state(index): index for index in context.states if index.chosen}
        self._taken = {*taken, *(index.name for index in self.chosen.values())}

    def new_state(self, size: str, besides: Iterable[t.Index], bound: bool) -> t.Index:
        used = self._taken | {index.name for index in besides}
        names = (letter + "'" * primes for letter, primes in tuples(_LETTERS, range(3)) if letter not in self._taken)
        name = next((name for name in names if name not in used), None)
        if name is None or (not bound and size != t.STATES):
            raise Unwritable
        return t.Index(name, _size(size), bound)

    def write(self, polynomial: Polynomial, axes: Sequence[Index] = (), states: States | None = None) -> t.Term:
        """A scalar, a column or a matrix, by the number of axes."""
        states = {**self.chosen, **(states or {})}
        if len(axes) > 2 or not set(polynomial.free) <= {*axes, *states}:
            raise Unwritable
        if not polynomial:
            return t.zero(t.Shape(*(_size(index.size) for index in axes), *t.SCALAR[len(axes) :]))
        known = self.lexicon.find(polynomial, axes)
        if known is not None and length(known) <= 3:
            return known
        spelled = summed(self.summands(polynomial, axes, states))
        return known if known is not None and length(known) <= length(spelled) else spelled

    def summands(
        self, polynomial: Polynomial, axes: Sequence[Index], states: States, spelled: bool = False
    ) -> list[t.Term]:
        """Terms that differ only in their scalar factors are taken together."""
        groups: dict[Monomial, list[tuple[Monomial, Fraction | int]]] = {}
        for term, number in polynomial.terms.items():
            scalars = tuple(part for part in term if not part[0][1] and self.is_coefficient(part[0][0]))
            groups.setdefault(tuple(part for part in term if part not in scalars), []).append((scalars, number))
        found = []
        for structure, coefficients in sorted(groups.items(), key=lambda group: sum(map(len, group[0]))):
            sign, scalars_and_arrays = self._monomial(structure, axes, states)
            found.append(
                times(self.coefficient(Polynomial(coefficients) * constant(sign), spelled), *scalars_and_arrays)
            )
        return found

    def is_coefficient(self, atom: Atom) -> bool:
        """A scalar symbol, a scalar that the author has named, or a root or the like of those. Not a norm."""
        if atom in (DELTA, UNIT) or visible_slots(atom) or atom.label.startswith("gap"):
            return False
        is_named = atom in self.lexicon.atoms and isinstance(self.lexicon.atoms[atom].term, t.Defined)
        return is_named or (not atom.slots and all(map(self.is_coefficient, atoms_in(atom.argument))))

    def coefficient(self, scalar: Polynomial, spelled: bool = False) -> t.Term:
        """Over one denominator, and in factors; or by a shorter term of the author's, unless it is to be `spelled`."""
        known = self.lexicon.find(scalar, ()) if set(scalar.terms) != {()} and not spelled else None
        written = self.quotient(scalar, ONE)
        return known if known is not None and length(known) < length(written) else written

    def quotient(self, top: Polynomial, bottom: Polynomial) -> t.Term:
        for _ in range(2):  # a denominator may have one of its own
            if any(atom.operation == "reciprocal" for atom in atoms_in(top, bottom)):
                over, under = (simplify(self.lexicon.theory, each) for each in (top, bottom))
                top, bottom = over.result * under.multiplier.polynomial, under.result * over.multiplier.polynomial
        if not top:
            return t.Number(Fraction(0))
        top, bottom = cancelled(top, bottom)
        (above, upper), (below, lower) = self._factors(top), self._factors(bottom)
        number = Fraction(above) / below
        lower += [each.right for each in upper if isinstance(each, t.Divide) and each.left == _ONE]
        upper = [each for each in upper if not (isinstance(each, t.Divide) and each.left == _ONE)]
        numerator = times(t.Number(Fraction(abs(number.numerator))), *upper)
        denominator = times(t.Number(Fraction(number.denominator)), *lower)
        whole = numerator if denominator == _ONE else t.Divide(numerator, denominator)
        return whole if number > 0 else t.Negate(whole)

    def _factors(self, scalar: Polynomial) -> tuple[Fraction | int, list[t.Term]]:
        unit, factors = factorise(scalar)
        found = []
        for factor, power in factors:
            orientation = self.lexicon.theory.orientation(factor) if len(factor.terms) > 1 else 1
            parts = []
            for term, number in sorted((factor * constant(orientation)).terms.items(), key=lambda each: len(each[0])):
                sign, own = self._monomial(term, (), self.chosen)
                parts.append(times(t.Number(Fraction(number * sign)), *own))
            written = summed(parts)
            if isinstance(written, t.Negate):
                written, orientation = written.operand, -orientation
            unit *= orientation**power
            found.append(written if power == 1 else t.Power(written, power))
        return unit, sorted(found, key=length)

    def _monomial(self, term: Monomial, axes: Sequence[Index], states: States) -> tuple[int, list[t.Term]]:
        """A sign, and factors of which only the last may be no scalar."""
        closed = [part for part in term if set(of_term((part,)).free).isdisjoint(axes)]
        sign, scalars = 1, []
        for part, power in Counter(sorted(closed, key=lambda part: _place_in_a_product(part[0]))).items():
            own, written = self._closed(part, states)
            sign *= own**power
            scalars.append(written if power == 1 else t.Power(written, power))
        scalars.sort(key=_is_open_ended)
        if not axes:
            return sign, scalars
        rest = tuple(part for part in term if part not in closed)
        own, array = self._contracted(rest, axes, states) or self._tabulated(rest, axes, states)
        return sign * own, [*scalars, array]

    def _closed(self, part: Component, states: States) -> tuple[int, t.Term]:
        if part in self.lexicon.sums:
            return 1, self.lexicon.sums[part]
        is_sum = any(index.bound for _, indices in part for index in indices)
        is_plain = all(len(indices) <= 2 and not atom.label.startswith("gap") for atom, indices in part)
        return (self._contracted((part,), (), states) if is_sum and is_plain else None) or self._summed((part,), states)

    def _summed(self, term: Monomial, states: States) -> tuple[int, t.Term]:
        factors, states, bound = network(term), dict(states), []
        for index in dict.fromkeys(index for _, own in sorted(factors, key=lambda f: len(f[1])) for index in own):
            if index.bound:
                states[index] = self.new_state(index.size, states.values(), bound=True)
                bound.append(states[index])
        if [atom for atom, _ in factors] == [UNIT]:
            return 1, t.SizeOf(bound[0].size)
        sign, entries = 1, []
        in_order = sorted(factors, key=_place_in_a_product)
        for (atom, indices), power in Counter(in_order).items():
            if atom != UNIT:
                own, entry = self._entry(atom, [states[index] for index in indices], states)
                sign *= own**power
                entries.append(entry if power == 1 else t.Power(entry, power))
        return sign, reduce(lambda body, index: t.Reduce("sum", index, body), reversed(bound), times(*entries))

    def _tabulated(self, term: Monomial, axes: Sequence[Index], states: States) -> tuple[int, t.Term]:
        states = dict(states)
        for index in axes:
            states[index] = self.new_state(index.size, states.values(), bound=True)
        sign, body = self._summed(term, states)
        return sign, t.Tabulate(tuple(states[index] for index in axes), body)

    def _contracted(self, term: Monomial, axes: Sequence[Index], states: States) -> tuple[int, t.Term] | None:
        arrays, sign = [], 1
        for atom, indices in network(term):
            whole = self._whole(atom, indices)
            if whole is None or len(set(indices)) < len(indices) or any(index in states for index in indices):
                return None
            arrays.append((whole[1], indices))
            sign *= whole[0]
        while bound := [index for _, indices in arrays for index in indices if index.bound]:
            # An index at the end of a chain is summed first, and the last one of all stays a plain sum of products.
            if not any(_sum_over(arrays, index) for index in sorted(set(bound), key=lambda i: _degree(arrays, i))):
                return None
        return (sign, array) if (array := _assembled(arrays, axes)) else None

    def _whole(self, atom: Atom, indices: Sequence[Index]) -> tuple[int, t.Term] | None:
        if atom == DELTA:
            return 1, t.Identity(_size(indices[0].size))
        if (name := self.lexicon.atoms.get(atom)) and all(isinstance(each, int) for each in name.order):
            is_turned = name.order == (1, 0) or name.term.shape.rows == 1 != name.term.shape.columns
            return name.sign, transposed(name.term) if is_turned else name.term
        if len(atom.slots) != len(indices) or not 0 < len(indices) <= 2:
            return None
        if atom.operation == "name":
            return 1, self.write(atom.argument, atom.slots)
        if atom.operation == "abs":
            return 1, t.call("abs", _unsigned(self.write(atom.argument, atom.slots)))
        return (1, t.Power(self.write(atom.argument, atom.slots), -1)) if atom.operation == "inverse" else None

    def _entry(self, atom: Atom, at: Sequence[t.Index], states: States) -> tuple[int, t.Term]:
        if atom == DELTA:
            return 1, t.Entry(t.Identity(at[0].size), tuple(at))
        if name := self.lexicon.atoms.get(atom):
            places = dict(zip(name.order, at, strict=True))
            term = t.substitute(name.term, {}, {old: new for old, new in places.items() if isinstance(old, t.Index)})
            on_axes = tuple(places[axis] for axis in range(len(term.shape.axes)))
            return name.sign, entry_of(term, on_axes)
        # The states round it stay taken, so that a sum inside gets another letter.
        inner = {Index(False, f"outer {n}", str(each.size)): each for n, each in enumerate(states.values())}
        inner |= dict(zip(visible_slots(atom), at, strict=True))
        match atom.operation:
            case "name" if whole := self._whole(atom, atom.slots):
                return 1, entry_of(whole[1], tuple(at))
            case "name":
                return 1, self.write(atom.argument, (), inner)
            case "reciprocal":
                return 1, t.Divide(_ONE, self.write(atom.argument, (), inner))
            case "sqrt":
                return 1, t.call("sqrt", self.write(atom.argument, (), inner))
            case "abs":
                return 1, t.call("abs", _unsigned(self.write(atom.argument, (), inner)))
            case "min":
                (slot,) = along(atom)
                inner[slot] = self.new_state(slot.size, inner.values(), bound=True)
                body = self.write(atom.argument, (), inner)
                if isinstance(body, t.Negate):
                    return -1, t.Reduce("max", inner[slot], body.operand)
                return 1, t.Reduce("min", inner[slot], body)
            case "inverse" if whole := self._whole(atom, visible_slots(atom)):
                return 1, t.Entry(whole[1], tuple(at))
        raise Unwritable


def cancelled(top: Polynomial, bottom: Polynomial) -> tuple[Polynomial, Polynomial]:
    if set(bottom.terms) == {()} or not top:
        return top, bottom
    ring = FlintRing([top, bottom])
    common = ring.into(top).gcd(ring.into(bottom))
    return ring.out_of(ring.into(top) / common), ring.out_of(ring.into(bottom) / common)


def times(*factors: t.Term) -> t.Term:
    """With no factor 1, and with the sign in front."""
    negative, kept = False, []
    for factor in factors:
        if isinstance(factor, t.Number) and factor.value < 0:
            factor = t.Negate(t.Number(-factor.value))
        if isinstance(factor, t.Negate):
            negative, factor = not negative, factor.operand
        if factor != _ONE:
            kept += _chain(factor)
    for position in range(len(kept) - 1, 0, -1):
        before, factor = kept[position - 1 : position + 1]
        if isinstance(factor, t.Divide) and factor.left == _ONE and isinstance(before, t.Entry | t.Symbol):
            kept[position - 1 : position + 1] = [t.Divide(before, factor.right)]
        elif before == factor and isinstance(factor, t.Symbol | t.Defined) and factor.shape == t.SCALAR:
            kept[position - 1 : position + 1] = [t.Power(factor, 2)]
    whole = reduce(t.Multiply, kept) if kept else _ONE
    return t.Negate(whole) if negative else whole


def entry_of(term: t.Term, at: tuple[t.Index, ...]) -> t.Term:
    if not at:
        return term
    match term:
        case t.Transpose(operand):
            return entry_of(operand, at[::-1])
        case t.Tabulate(indices, body):
            return t.substitute(body, {}, dict(zip(indices, at, strict=True)))
        case t.Ones():
            return _ONE
    return t.Entry(term, at)


def _chain(term: t.Term) -> list[t.Term]:
    """A product of arrays that is a scalar stays together, so that its factors meet no others."""
    if isinstance(term, t.Multiply) and (term.shape != t.SCALAR or term.left.shape == t.SCALAR):
        return [*_chain(term.left), term.right]
    return [term]


def summed(summands: Sequence[t.Term]) -> t.Term:
    first, *others = sorted(summands, key=lambda term: isinstance(term, t.Negate))
    for term in others:
        first = t.Subtract(first, term.operand) if isinstance(term, t.Negate) else t.Add(first, term)
    return first


def _unsigned(term: t.Term) -> t.Term:
    return negated(term) if isinstance(term, t.Negate) else term


def _place_in_a_product(factor: Factor) -> tuple[bool, int, bool]:
    """Weights first, and what is divided by after what is divided."""
    return factor[0].label.startswith("gap"), len(factor[1]), factor[0].operation == "reciprocal"


def _is_open_ended(term: t.Term) -> bool:
    return isinstance(term, t.Reduce)


def _size(size: str) -> t.Size:
    return int(size) if size.isdigit() else size


def _degree(arrays: Sequence[_Array], index: Index) -> tuple[bool, str]:
    return sum(index in indices and len(indices) == 2 for _, indices in arrays) != 1, index.name


def _sum_over(arrays: list[_Array], index: Index) -> bool:
    """Replaces the arrays that have the index by their sum over it, if that is a product of matrices."""
    vectors = [term for term, indices in arrays if indices == (index,)]
    two = [(term, own) for term, own in arrays if len(own) == 2 and index in own]
    matrices = [(term, own[0]) if own[1] == index else (transposed(term), own[1]) for term, own in two]
    ones = t.Ones(_size(index.size))
    result: _Array
    match matrices:
        case [] if len(vectors) <= 2:
            first, second = (ones, *vectors)[-2:]
            result = times(transposed(first), second), ()
        case [(matrix, other)]:
            result = times(matrix, reduce(t.Hadamard, vectors) if vectors else ones), (other,)
        case [(left, row), (right, column)] if row != column:
            result = times(left, *map(t.Diag, vectors), transposed(right)), (row, column)
        case _:
            return False
    arrays[:] = [*(array for array in arrays if index not in array[1]), result]
    return True


def _assembled(arrays: Sequence[_Array], axes: Sequence[Index]) -> t.Term | None:
    scalars = [term for term, indices in arrays if not indices]
    lines = [[term for term, indices in arrays if indices == (index,)] for index in axes]
    vectors = [reduce(t.Hadamard, own) if own else None for own in lines]
    ones = [t.Ones(_size(index.size)) for index in axes]
    if len(axes) < 2:
        return times(*scalars, *(vector or one for vector, one in zip(vectors, ones, strict=True)))
    matrices = [term if indices[0] == axes[0] else transposed(term) for term, indices in arrays if len(indices) == 2]
    if not matrices:
        return times(*scalars, vectors[0] or ones[0], transposed(vectors[1] or ones[1]))
    left, right = ([t.Diag(vector)] if vector else [] for vector in vectors)
    middle = reduce(t.Hadamard, matrices)
    return times(*scalars, *left, *([] if isinstance(middle, t.Identity) and left + right else [middle]), *right)
