"""Polynomials back into terms: in matrix notation where a sum is a product of matrices, and else entry by entry."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product as tuples

from etd_sym import terms as t
from etd_sym.explaining.entries import action_in, at_action, entry_of, equality
from etd_sym.explaining.folding import folded, is_a_fold
from etd_sym.explaining.lexicon import Lexicon, Name, length, negated, transposed
from etd_sym.explaining.notation import shows_a_table
from etd_sym.kernel.atoms import keeps, symbol, visible_slots
from etd_sym.kernel.polynomial import DELTA, ONE, UNIT, Atom, Component, Factor, Index, Monomial, Polynomial, constant
from etd_sym.kernel.statements import state
from etd_sym.prove.core.algebra import FlintRing, along, atoms_in, factorise, of_term, operation_of, quotient, ranging
from etd_sym.prove.core.networks import network
from etd_sym.prove.core.rewriting import simplify
from etd_sym.prove.lemmas.material import summands
from etd_sym.terms.matrices import largest_eigenvalue, least_eigenvalue
from etd_sym.tex.parser.entries import kind_of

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
        self._context = context
        self.taken = {*taken, *(index.name for index in self.chosen.values())}

    def new_state(self, size: str, besides: Iterable[t.Index], bound: bool) -> t.Index:
        """With tables, it has one of the author's letters for its set while they last."""
        used = self.taken | {index.name for index in besides}
        letters = [letter for letter in _LETTERS if letter not in self.taken]
        declared = [index for index in self._context.states if not index.chosen] if self.lexicon.is_entrywise else []
        own = [index.name for index in declared if str(index.size) == size]
        if self.lexicon.is_entrywise:
            used |= {index.name for index in declared} - set(own)
            letters = [*filter(str.isalpha, own), *{t.STATES: letters, t.ACTIONS: "abc"}.get(size, "jkl")]
        elif not bound and size != t.STATES:
            raise Unwritable
        names = (letter + "'" * primes for letter, primes in tuples(letters, range(3)) if letter not in self.taken)
        name = next((name for name in (*own, *names) if name not in used), None)
        if name is None or not (bound or size in (t.STATES, t.ACTIONS) or own):
            raise Unwritable
        free = (index for index in declared if index.name == name and not bound)
        return next(free, t.Index(name, _size(size), bound))

    def write(
        self, polynomial: Polynomial, axes: Sequence[Index] = (), states: States | None = None, rows: int = 1
    ) -> t.Term:
        """A scalar, a column or a matrix. The first `rows` of the axes pick the row."""
        states = {**self.chosen, **(states or {})}
        if not set(polynomial.free) <= {*axes, *states}:
            raise Unwritable
        shape = t.Shape(*(t.product_of(_size(index.size) for index in some) for some in (axes[:rows], axes[rows:])))
        if not polynomial:
            return t.zero(shape)
        known = self.lexicon.find(polynomial, axes) or (None if axes else self._known_entry(polynomial, states))
        known = known if known is not None and known.shape == shape else None
        if known is not None and length(known) <= 3:
            return known
        spelled = summed(self.summands(polynomial, axes, states, rows=rows))
        if shows_a_table(spelled) and axes and self.lexicon.is_entrywise:
            inner = self._opened(axes, states)
            spelled = t.Tabulate(tuple(inner[index] for index in axes), self.write(polynomial, (), inner), rows)
        return known if known is not None and length(known) <= length(spelled) else spelled

    def _known_entry(self, polynomial: Polynomial, states: States) -> t.Term | None:
        found = (
            times(t.Number(Fraction(name.sign)), self._named_entry(name, [states[index] for index in order], states))
            for name, order in self.lexicon.named(polynomial, ranging(polynomial))
        )
        return min(found, key=length, default=None)

    def _opened(self, axes: Sequence[Index], states: States) -> dict[Index, t.Index]:
        states = dict(states)
        for index in axes:
            states[index] = self.new_state(index.size, states.values(), bound=True)
        return states

    def relettered(self, term: t.Term, outer: Iterable[t.Index]) -> t.Term:
        """No index that a sum or the like binds has the letter of one round it, or a letter for another set."""
        outer = [*outer, *t.free_indices(term)]
        if isinstance(term, t.Defined | t.Apply | t.Call) or not self.lexicon.is_entrywise:
            return term
        new: dict[t.Index, t.Index | int] = {}
        for index in t.bound_by(term):
            outer.append(self.new_state(str(index.size), outer, bound=True))
            new[index] = outer[-1]
        if new:
            term = t.map_children(term, lambda child: t.substitute(child, {}, new))
        indices = tuple(outer[len(outer) - len(new) :])
        match t.map_children(term, lambda child: self.relettered(child, outer)):
            case t.Reduce(operation, _, body):
                return t.Reduce(operation, indices[0], body)
            case t.Tabulate(_, body, count):
                return t.Tabulate(indices, body, count)
            case t.Expectation(_, weight, body):
                return t.Expectation(indices[0], weight, body, indices[1:])
            case other:
                return other

    def summands(
        self, polynomial: Polynomial, axes: Sequence[Index], states: States, spelled: bool = False, rows: int = 1
    ) -> list[t.Term]:
        """Terms that differ only in their scalar factors are taken together."""
        groups: dict[Monomial, list[tuple[Monomial, Fraction | int]]] = {}
        for term, number in folded(polynomial, self.lexicon.folds).terms.items():
            scalars = tuple(part for part in term if not part[0][1] and self.is_coefficient(part[0][0]))
            groups.setdefault(tuple(part for part in term if part not in scalars), []).append((scalars, number))
        found = []
        for structure, coefficients in sorted(groups.items(), key=lambda group: sum(map(len, group[0]))):
            sign, scalars_and_arrays = self._monomial(structure, axes, states, rows)
            found.append(
                times(self.coefficient(Polynomial(coefficients) * constant(sign), spelled), *scalars_and_arrays)
            )
        return found

    def is_coefficient(self, atom: Atom) -> bool:
        """A scalar symbol, a scalar that the author has named, or a root or the like of those. Not a norm."""
        if atom in (DELTA, UNIT) or visible_slots(atom) or atom.label.startswith("gap") or is_a_fold(atom):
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

    def _monomial(
        self, term: Monomial, axes: Sequence[Index], states: States, rows: int = 1
    ) -> tuple[int, list[t.Term]]:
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
        is_a_matrix = rows == 1 and len(axes) <= 2
        contracted = self._contracted(rest, axes, states) if is_a_matrix else None
        own, array = contracted or self._tabulated(rest, axes, states, rows)
        return sign * own, [*scalars, array]

    def _closed(self, part: Component, states: States) -> tuple[int, t.Term]:
        if part in self.lexicon.sums:
            return 1, self.lexicon.sums[part]
        is_sum = any(index.bound for _, indices in part for index in indices)
        is_plain = all(len(indices) <= 2 and not atom.label.startswith("gap") for atom, indices in part)
        return (self._contracted((part,), (), states) if is_sum and is_plain else None) or self._summed((part,), states)

    def _summed(self, term: Monomial, states: States) -> tuple[int, t.Term]:
        factors, states, bound = network(term), dict(states), []
        is_entrywise = self.lexicon.is_entrywise
        in_order = self._as_drawn(factors) if is_entrywise else sorted(factors, key=_place_in_a_product)
        by_use = in_order if is_entrywise else sorted(factors, key=lambda factor: len(factor[1]))
        for index in dict.fromkeys(index for _, own in by_use for index in own):
            if index.bound:
                states[index] = self.new_state(index.size, states.values(), bound=True)
                bound.append(states[index])
        if [atom for atom, _ in factors] == [UNIT]:
            return 1, t.SizeOf(bound[0].size)
        sign, entries = 1, []
        for (atom, indices), power in Counter(in_order).items():
            if atom != UNIT:
                own, entry = self._entry(atom, [states[index] for index in indices], states)
                sign *= own**power
                entries.append(entry if power == 1 else t.Power(entry, power))
        bound = [index for index in bound if not _is_chosen_in(entries, index)]
        outside = []
        if is_entrywise and bound:
            entries = [part for each in entries for part in _chain(each)]
            outside = [each for each in entries if not t.free_indices(each)]
        body = times(*(each for each in entries if each not in outside))
        whole = reduce(lambda inner, index: t.Reduce("sum", index, inner), reversed(bound), body)
        return sign, times(*outside, whole) if outside else whole

    def _as_drawn(self, factors: Sequence[Factor]) -> list[Factor]:
        """Weights first, each as soon as its conditions are known: d(s) pi(a | s) P(s' | s, a) v(s')."""

        def place(factor: Factor) -> tuple[int, ...]:
            atom, indices = factor
            name = self.lexicon.atoms.get(atom)
            is_gap, has_sums = atom.label.startswith("gap"), bool(name and kind_of(name.term).sums)
            is_a_matrix = [index.size for index in indices] == [t.STATES] * 2 and operation_of(atom) != "abs"
            unknown = [index.bound and index not in drawn for index in indices]
            return is_gap, sum(unknown) > 1, not (has_sums or is_a_matrix), sum(unknown[:-1]), -sum(unknown)

        waiting, found, drawn = list(factors), [], set[Index]()
        while waiting:
            found.append(min(waiting, key=place))
            waiting.remove(found[-1])
            drawn.update(found[-1][1])
        return found

    def _as_written(self, under_bars: Polynomial) -> Polynomial:
        """With the sign that the author gave it."""
        signs = [name.sign for name, _ in self.lexicon.named(under_bars, ranging(under_bars))]
        return -under_bars if signs and 1 not in signs else under_bars

    def _tabulated(self, term: Monomial, axes: Sequence[Index], states: States, rows: int) -> tuple[int, t.Term]:
        states = self._opened(axes, states)
        sign, body = self._summed(term, states)
        return sign, t.Tabulate(tuple(states[index] for index in axes), body, rows)

    def _contracted(self, term: Monomial, axes: Sequence[Index], states: States) -> tuple[int, t.Term] | None:
        arrays, sign = [], 1
        for atom, indices in network(term):
            whole = self._whole(atom, indices)
            if (
                whole is None
                or _goes_by_its_entries(whole[1])
                or len(set(indices)) < len(indices)
                or any(index in states for index in indices)
            ):
                return None
            arrays.append((whole[1], indices))
            sign *= whole[0]
        while bound := [index for _, indices in arrays for index in indices if index.bound]:
            # An index at the end of a chain is summed first, and the last one of all stays a plain sum of products.
            if not any(_sum_over(arrays, index) for index in sorted(set(bound), key=lambda i: _degree(arrays, i))):
                return None
        if self.lexicon.is_entrywise:
            turned = ((transposed(a), own[::-1]) if own[::-1] == (*axes,) != own else (a, own) for a, own in arrays)
            arrays = [(_upright(array), own) for array, own in turned]
        return (sign, array) if (array := _assembled(arrays, axes)) else None

    def _whole(self, atom: Atom, indices: Sequence[Index]) -> tuple[int, t.Term] | None:
        if atom == DELTA:
            return 1, t.Identity(_size(indices[0].size))
        if (name := self.lexicon.atoms.get(atom)) and all(isinstance(each, int) for each in name.order):
            is_turned = name.order == (1, 0) or name.term.shape.rows == 1 != name.term.shape.columns
            return name.sign, transposed(name.term) if is_turned else name.term
        if operation_of(atom) == "call" and len(indices) == sum(keeps(atom.operation)):
            return 1, transposed(call) if (call := self._call(atom, {})).shape.rows == 1 else call
        if len(atom.slots) != len(indices) or not 0 < len(indices) <= 2:
            return None
        if atom.operation == "name":
            return 1, self.write(atom.argument, atom.slots)
        if atom.operation == "abs":
            return 1, t.call("abs", _unsigned(self.write(atom.argument, atom.slots)))
        if atom.operation == "root":
            return 1, t.Spectral("root", self.write(atom.argument, atom.slots))
        return (1, t.Power(self.write(atom.argument, atom.slots), -1)) if atom.operation == "inverse" else None

    def is_negative(self, polynomial: Polynomial) -> bool:
        """Whether it would be written with a minus in front of every term."""
        return all(number < 0 for number in polynomial.terms.values())

    def _least(self, atom: Atom, states: States) -> tuple[int, t.Term]:
        """The least value of a form is an eigenvalue of its matrix's symmetric part."""
        own, matrix = along(atom), atom.argument
        is_largest = self.is_negative(matrix)
        square = self.write(-matrix if is_largest else matrix, own, states, len(own) // 2)
        if not self.lexicon.are_equal(square, transposed(square)):
            square = t.Divide(t.Add(square, transposed(square)), t.Number(Fraction(2)))
        return (-1, largest_eigenvalue(square)) if is_largest else (1, least_eigenvalue(square))

    def _entry(self, atom: Atom, at: Sequence[t.Index], states: States) -> tuple[int, t.Term]:
        if atom == DELTA:
            return 1, equality(*at) if self.lexicon.is_entrywise else t.Entry(t.Identity(at[0].size), tuple(at))
        if name := self.lexicon.atoms.get(atom):
            return name.sign, self._named_entry(name, at, states)
        # The states round it stay taken, so that a sum inside gets another letter.
        inner = {Index(False, f"outer {n}", str(each.size)): each for n, each in enumerate(states.values())}
        inner |= dict(zip(visible_slots(atom), at, strict=True))
        match operation_of(atom):
            case "call":
                call = self._call(atom, inner)
                return 1, entry_of(call, tuple(at[len(at) - len(call.shape.sets) :]))
            case "step":
                return 1, t.call("step", self.write(atom.argument, (), inner))
            case "name" if not self.lexicon.is_entrywise and (whole := self._whole(atom, atom.slots)):
                return 1, entry_of(whole[1], tuple(at))
            case "name":
                return 1, self.write(atom.argument, (), inner)
            case "reciprocal":
                return 1, t.Divide(_ONE, self.write(atom.argument, (), inner))
            case "sqrt":
                return 1, t.call("sqrt", self.write(atom.argument, (), inner))
            case "abs":
                return 1, t.call("abs", _unsigned(self.write(self._as_written(atom.argument), (), inner)))
            case "min":
                (slot,) = along(atom)
                inner[slot] = self.new_state(slot.size, inner.values(), bound=True)
                body = self.write(atom.argument, (), inner)
                if all(isinstance(each, t.Negate) for each in summands(body)):
                    return -1, t.Reduce("max", inner[slot], summed([negated(each) for each in summands(body)]))
                return 1, t.Reduce("min", inner[slot], body)
            case "least":
                return self._least(atom, inner)
            case "radius":
                return 1, t.Spectral("radius", self.write(atom.argument, along(atom), inner, len(along(atom)) // 2))
            case "root" if len(at) == len(along(atom)):
                square = self.write(atom.argument, atom.slots, rows=len(at) // 2)
                return 1, t.Entry(t.Spectral("root", square), tuple(at))
            case "inverse" if len(at) == len(along(atom)):
                square = self.write(atom.argument, atom.slots, rows=len(at) // 2)
                return 1, t.Entry(t.Power(square, -1), tuple(at))
        raise Unwritable

    def _named_entry(self, name: Name, at: Sequence[t.Index], states: States) -> t.Term:
        places = dict(zip(name.order, at, strict=True))
        term = t.substitute(name.term, {}, {old: new for old, new in places.items() if isinstance(old, t.Index)})
        on_axes = tuple(places[axis] for axis in range(len(term.shape.sets)))
        entry = entry_of(term, on_axes, self.lexicon.is_entrywise)
        return self.relettered(entry, states.values())

    def _call(self, atom: Atom, states: States) -> t.Term:
        """Unpacks the one array that the kernel makes of the arguments."""
        translator = self.lexicon.translator
        function = next(f for f in self._context.functions if atoms_in(translator(f))[0].operation == atom.operation)
        inputs, values = list(along(atom)), {}
        which = inputs.pop(0) if function.arguments[1:] else None
        for position, parameter in enumerate(function.arguments):
            own, inputs = inputs[: len(parameter.shape.sets)], inputs[len(parameter.shape.sets) :]
            marker = [(symbol(f"argument {position}", [which.size]), (which,))] if which else []
            assert isinstance(parameter, t.Symbol)
            values[parameter] = self.shaped(quotient(atom.argument, *marker), own, states, parameter.shape)
        return t.substitute(function, values)

    def shaped(self, polynomial: Polynomial, axes: Sequence[Index], states: States, shape: t.Shape) -> t.Term:
        is_row = shape.rows == 1 != shape.columns
        term = self.write(polynomial, axes, states, len(axes) if is_row else len(t.sets_of(shape.rows)) or 1)
        return t.Transpose(term) if is_row else term


def _upright(product: t.Term) -> t.Term:
    """With no transposed product in it. A scalar is turned for fewer transposes, or for a distribution in front."""

    def flat(term: t.Term) -> list[t.Term]:
        if isinstance(term, t.Transpose) and isinstance(term.operand, t.Multiply):
            return [transposed(each) for each in reversed(flat(term.operand))]
        return [*flat(term.left), *flat(term.right)] if isinstance(term, t.Multiply) else [term]

    def cost(chain: list[t.Term]) -> tuple[int, bool]:
        return sum(isinstance(each, t.Transpose) for each in chain), not kind_of(transposed(chain[0])).sums

    if any(each.shape == t.SCALAR for each in flat(product)):
        return product
    ways = [product, t.Transpose(product)] if product.shape == t.SCALAR else [product]
    return reduce(t.Multiply, sorted(map(flat, ways), key=cost)[0])


def _goes_by_its_entries(term: t.Term) -> bool:
    """No author multiplies by a policy, by a table over tuples, or by one with no name."""
    is_over_tuples = len(term.shape.sets) > len(term.shape.axes)
    return is_over_tuples or shows_a_table(term) or (len(term.shape.axes) == 2 and t.ACTIONS in term.shape)


def _is_chosen_in(entries: list[t.Term], index: t.Index) -> bool:
    """Where a deterministic policy weighs just one other factor, that is taken at the policy's action instead."""
    match [each for each in entries if index in t.free_indices(each)]:
        case [first, second]:
            for weight, other in ((first, second), (second, first)):
                if (action := action_in(weight, index)) and (taken := at_action(other, index, action)):
                    entries[entries.index(other)] = taken
                    entries.remove(weight)
                    return True
    return False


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
        if isinstance(factor, t.Divide) and factor.left == _ONE and isinstance(before, t.Entry | t.Symbol | t.Function):
            kept[position - 1 : position + 1] = [t.Divide(before, factor.right)]
        elif before == factor and isinstance(factor, t.Symbol | t.Defined) and factor.shape == t.SCALAR:
            kept[position - 1 : position + 1] = [t.Power(factor, 2)]
    whole = reduce(t.Multiply, kept) if kept else _ONE
    return t.Negate(whole) if negative else whole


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


def _diagonal_behind(column: t.Term) -> t.Term | None:
    """The D of D 1, if it is declared as diagonal."""
    match column:
        case t.Multiply(t.Symbol() as matrix, t.Ones()) if matrix.kind.form == "diagonal":
            return matrix
    return None


def _on_the_diagonal(column: t.Term) -> t.Term:
    return _diagonal_behind(column) or t.Diag(column)


def _entrywise(columns: Sequence[t.Term]) -> t.Term:
    """Their product, where a diagonal matrix multiplies as a matrix."""
    diagonals = list(filter(None, map(_diagonal_behind, columns)))
    others = [each for each in columns if not _diagonal_behind(each)]
    return times(*diagonals, reduce(t.Hadamard, others) if others else t.Ones(columns[0].shape.rows))


def _sum_over(arrays: list[_Array], index: Index) -> bool:
    """Replaces the arrays that have the index by their sum over it, if that is a product of matrices."""
    vectors = [term for term, indices in arrays if indices == (index,)]
    two = [(term, own) for term, own in arrays if len(own) == 2 and index in own]
    matrices = [(term, own[0]) if own[1] == index else (transposed(term), own[1]) for term, own in two]
    ones = t.Ones(_size(index.size))
    result: _Array
    match matrices:
        case [] if len(vectors) > 1 and (weight := next(filter(_diagonal_behind, vectors), None)) and len(vectors) < 4:
            vectors.remove(weight)
            first, second = (ones, *vectors)[-2:]
            result = times(transposed(first), _on_the_diagonal(weight), second), ()
        case [] if len(vectors) <= 2:
            first, second = (ones, *vectors)[-2:]
            result = times(transposed(first), second), ()
        case [(matrix, other)]:
            result = times(matrix, _entrywise(vectors) if vectors else ones), (other,)
        case [(left, row), (right, column)] if row != column:
            result = times(left, *map(_on_the_diagonal, vectors), transposed(right)), (row, column)
        case _:
            return False
    arrays[:] = [*(array for array in arrays if index not in array[1]), result]
    return True


def _assembled(arrays: Sequence[_Array], axes: Sequence[Index]) -> t.Term | None:
    scalars = [term for term, indices in arrays if not indices]
    lines = [[term for term, indices in arrays if indices == (index,)] for index in axes]
    vectors = [_entrywise(own) if own else None for own in lines]
    ones = [t.Ones(_size(index.size)) for index in axes]
    if len(axes) < 2:
        return times(*scalars, *(vector or one for vector, one in zip(vectors, ones, strict=True)))
    matrices = [term if indices[0] == axes[0] else transposed(term) for term, indices in arrays if len(indices) == 2]
    if not matrices:
        return times(*scalars, vectors[0] or ones[0], transposed(vectors[1] or ones[1]))
    left, right = ([_on_the_diagonal(vector)] if vector else [] for vector in vectors)
    middle = reduce(t.Hadamard, matrices)
    return times(*scalars, *left, *([] if isinstance(middle, t.Identity) and left + right else [middle]), *right)
