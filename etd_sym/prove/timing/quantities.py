"""Each term of a sequence, power, iterate and sum as a plain symbol, so that what is left of a formula has no time.

A term in such symbols is *frozen*. Its *actual* polynomial has the kernel's functions in their place.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, reduce

from etd_sym import terms as t
from etd_sym.kernel.atoms import Substitution, call, identity, slots_for
from etd_sym.kernel.polynomial import Atom, Polynomial
from etd_sym.kernel.recursions import COUNT, Run, power
from etd_sym.kernel.statements import Statement, Translator, atom_of, axes, state
from etd_sym.prove.core.algebra import atoms_in, symbols_of
from etd_sym.prove.timing.guards import is_linear, slope
from etd_sym.tex.printing import latex

Values = Mapping[t.Symbol, t.Term]

_FIRST_SERIAL = -1000  # no author's symbol has a negative one, and other parts of the search count down from -1


@dataclass(frozen=True)
class Quantity:
    """A function of time at some frozen arguments. The node only says which function, by an example.

    A sequence or an unknown function has its own arguments. A power has its count and its base, and is I up to the
    count 0. An iterate, a sum or a product has its count, its start, and the values of its body's `parameters`.
    """

    node: t.At | t.Call | t.Raised | t.Iterate | t.Accumulate
    arguments: tuple[t.Term, ...]
    parameters: tuple[t.Symbol, ...] = ()

    @property
    def is_recursive(self) -> bool:
        return not isinstance(self.node, t.At | t.Call)

    @property
    def count(self) -> t.Term:
        return self.arguments[0]

    @property
    def values(self) -> dict[t.Symbol, t.Term]:
        return dict(zip(self.parameters, self.arguments[2:], strict=True))

    @property
    def indices(self) -> tuple[t.Index, ...]:
        """Those that it depends on. Its symbol is a table over them."""
        body = [self.node.body] if isinstance(self.node, t.Iterate | t.Accumulate) else []
        found = t.ranging_indices(*body, *self.arguments)
        return tuple(sorted(found, key=lambda index: (t.place_in_a_tuple(index.size), index.name)))

    def with_count(self, count: t.Term) -> Quantity:
        return replace(self, arguments=(count, *self.arguments[1:]))


class Quantities:
    """Two quantities with one polynomial, such as v at k and at k + 1 - 1, get one symbol."""

    def __init__(self, translator: Translator):
        self.translator = translator
        self.of: dict[t.Symbol, Quantity] = {}
        self._symbols: dict[tuple[Polynomial, tuple[str, ...]], t.Symbol] = {}
        self._tables: dict[Atom, Polynomial] = {}
        self._wholes: dict[Atom, t.Symbol] = {}
        self._powers: set[t.Term] = set()  # each is the product of its two quantities
        self.term = cache(self._term)
        self.thawed = cache(self._thawed)
        self.run = cache(self._run)
        self.form = cache(self._form)
        self._frozen = cache(self._new_frozen)
        self._run_of = cache(translator.run)

    def frozen(self, term: t.Term, values: Values | None = None) -> t.Term:
        """A written or a frozen term, with frozen values for some of its symbols."""
        return self._frozen(term, tuple(values.items()) if values else ())

    def _new_frozen(self, term: t.Term, values: tuple[tuple[t.Symbol, t.Term], ...]) -> t.Term:
        given = dict(values)

        @cache
        def visit(part: t.Term) -> t.Term:
            if isinstance(part, t.Symbol):
                if part in self.of and given:
                    old = self.of[part]
                    new = self.term(replace(old, arguments=tuple(map(visit, old.arguments))))
                    return as_table(new, old.indices, part.shape)
                return given.get(part, part)
            if isinstance(part, t.Position):
                return visit(part.operand)
            quantities = [replace(each, arguments=tuple(map(visit, each.arguments))) for each in self._parts(part)]
            new = reduce(t.Multiply, map(self.term, quantities)) if quantities else t.map_children(part, visit)
            if isinstance(part, t.Raised) or part in self._powers:
                self._powers.add(new)
            return new

        return visit(term)

    def relation(self, relation: t.Relation, values: Values | None = None) -> t.Relation:
        return relation.map(lambda side: self.frozen(side, values))

    def written(self, term: t.Term) -> t.Term:
        """The frozen term as an author would write it, if no exponent in it is negative."""
        if isinstance(term, t.Multiply) and term in self._powers:
            return self.written(term.left)
        if isinstance(term, t.Symbol) and term in self.of:
            return as_table(self._written(self.of[term]), self.of[term].indices, term.shape)
        return t.map_children(term, self.written) if self.within(term) else term

    def within(self, *terms: t.Term) -> list[t.Symbol]:
        return [symbol for symbol in t.symbols_in(*terms) if symbol in self.of]

    def symbols_under(self, *terms: t.Term) -> list[t.Symbol]:
        """Those of frozen terms, and of the arguments of their quantities."""
        found = t.symbols_in(*terms)
        for symbol in found:
            inner = t.symbols_in(*self.of[symbol].arguments) if symbol in self.of else []
            found += [each for each in inner if each not in found]
        return found

    def head(self, quantity: Quantity) -> Hashable:
        """The same for all values of one function."""
        node = quantity.node
        if isinstance(node, t.At | t.Call):
            return node.sequence if isinstance(node, t.At) else (node.name, node.serial)
        return self.run(quantity).recursion

    def actual(self, term: t.Term) -> Polynomial:
        return self.thawed(self.translator(term))

    def statement(self, relation: t.Relation) -> Statement:
        goal = self.translator.goals(relation)[-1]
        return Statement(goal.sign, self.thawed(goal.polynomial))

    def tables_in(self, *polynomials: Polynomial) -> dict[Atom, Polynomial]:
        """The actual value of each symbol that stands for a quantity."""
        return {atom: self._tables[atom] for each in polynomials for atom in symbols_of(each) if atom in self._tables}

    def _form(self, term: t.Term) -> Polynomial:
        """Of a position or a count."""
        self._wholes.update((atom_of(each), each) for each in t.symbols_in(term) if each.kind.whole)
        return self.translator(term)

    def linear(self, form: Polynomial) -> t.Term:
        """The other way: what is added comes first, and the number last."""
        symbols = sorted((self._wholes[atom] for atom in atoms_in(form)), key=lambda each: (each.name, each.serial))
        parts: list[tuple[Fraction, t.Term | None]] = [(slope(form, atom_of(each)), each) for each in symbols]
        parts = sorted([*parts, (Fraction(form.terms.get((), 0)), None)], key=lambda part: part[0] < 0)
        total: t.Term | None = None
        for number, symbol in (part for part in parts if part[0]):
            size = t.Number(abs(number))
            summand = size if symbol is None else symbol if abs(number) == 1 else t.Multiply(size, symbol)
            if total is None:
                total = summand if number > 0 else t.Negate(summand)
            else:
                total = t.Add(total, summand) if number > 0 else t.Subtract(total, summand)
        return total or t.zero(t.SCALAR)

    def shifted(self, term: t.Term, amount: int) -> t.Term:
        return self._tidy(t.Add(term, t.Number(Fraction(amount))))

    def _tidy(self, term: t.Term) -> t.Term:
        is_a_time = term.shape == t.SCALAR and all(each.kind.whole for each in t.symbols_in(term))
        return self.linear(self.form(term)) if is_a_time and is_linear(self.form(term)) else term

    def _thawed(self, polynomial: Polynomial) -> Polynomial:
        tables = self.tables_in(polynomial)
        return Substitution(tables, {})(polynomial) if tables else polynomial

    def _parts(self, node: t.Term) -> list[Quantity]:
        """Those whose product the node is, as the kernel reads it."""
        match node:
            case t.At(_, positions):
                return [Quantity(node, positions)]
            case t.Call(arguments=arguments) if any(isinstance(each, t.Position) for each in arguments):
                return [Quantity(node, arguments)]
            case t.Raised(base, exponent):
                return [Quantity(node, (exponent, base)), Quantity(node, (t.Negate(exponent), t.Power(base, -1)))]
            case t.Iterate() | t.Accumulate():
                run = self._run_of(node)
                self.form(node.count if isinstance(node, t.Iterate) else t.Add(node.lower, node.upper))
                wholes = {atom_of(each): each for each in t.free_symbols(node)}
                parameters = tuple(wholes[atoms_in(run.values[each])[0]] for each in run.recursion.parameters)
                start = node.start if isinstance(node, t.Iterate) else neutral(node)
                return [Quantity(node, (self.linear(run.values[COUNT]), start, *parameters), parameters)]
        return []

    def _term(self, quantity: Quantity) -> t.Term:
        quantity = replace(quantity, arguments=tuple(map(self._tidy, quantity.arguments)))
        node, indices, shape = quantity.node, quantity.indices, quantity.node.shape
        own = [*map(state, indices), *axes(shape)]
        sizes = [index.size for index in own]
        table = self._polynomial(quantity).rename(dict(zip(own, slots_for(sizes), strict=True)))
        if (key := (table, tuple(sizes))) not in self._symbols:
            whole = t.Shape(t.product_of([*(index.size for index in indices), shape.rows]), shape.columns)
            kind = node.sequence.kind if isinstance(node, t.At) and not node.sequence.kind.whole else t.Kind.ANY
            symbol = t.Symbol(latex(self._written(quantity)), whole, kind, _FIRST_SERIAL - len(self.of))
            self._symbols[key], self.of[symbol], self._tables[atom_of(symbol)] = symbol, quantity, table
        return _placed(self._symbols[key], indices, shape)

    def _polynomial(self, quantity: Quantity) -> Polynomial:
        node = quantity.node
        if quantity.is_recursive:
            return self.run(quantity).polynomial
        # The example's own atom has the function's name.
        name = atoms_in(self.translator(node))[0].operation.split(" ", 3)[3]
        return call(name, [(self.actual(each), axes(each.shape)) for each in quantity.arguments], axes(node.shape))

    def _run(self, quantity: Quantity) -> Run:
        node, (count, first, *others) = quantity.node, map(self.actual, quantity.arguments)
        if isinstance(node, t.Raised):
            return power(first, count, identity(*axes(node.shape)), axes(node.shape))
        recursion, _, indices = self._run_of(node)
        start = first.rename(dict(zip(indices, recursion.slots, strict=True)))
        return Run(recursion, dict(zip(recursion.variables, (count, start, *others), strict=True)), indices)

    def _written(self, quantity: Quantity) -> t.Term:
        node, arguments = quantity.node, tuple(map(self.written, quantity.arguments))
        if isinstance(node, t.At):
            return replace(node, positions=arguments)
        if isinstance(node, t.Call):
            pairs = zip(node.arguments, arguments, strict=True)
            return replace(
                node, arguments=tuple(t.Position(new) if isinstance(old, t.Position) else new for old, new in pairs)
            )
        if isinstance(node, t.Raised):
            return t.Raised(arguments[1], arguments[0])
        placed = t.substitute(node, quantity.values)
        if isinstance(placed, t.Iterate):
            return replace(placed, count=arguments[0], start=arguments[1])
        assert isinstance(placed, t.Accumulate)
        upper = self.shifted(t.Add(placed.lower, quantity.count), -1)
        return replace(placed, lower=self._tidy(placed.lower), upper=upper)


def neutral(node: t.Accumulate) -> t.Term:
    return t.zero(node.shape) if node.operation == "sum" else t.ones(1)


def _own_indices(sets: Sequence[t.Size], serial: int) -> tuple[t.Index, ...]:
    letters = {t.STATES: "s", t.ACTIONS: "a"}
    names = (letters.get(str(size), "i") + "'" * sets[:place].count(size) for place, size in enumerate(sets))
    return tuple(t.Index(name, size, bound=True, serial=serial) for name, size in zip(names, sets, strict=True))


def _placed(table: t.Symbol, indices: tuple[t.Index, ...], shape: t.Shape) -> t.Term:
    """The array of this shape that the table holds at these indices."""
    if not indices and table.shape == shape:
        return table
    own = _own_indices(shape.sets, serial=-1)
    value = t.Entry(table, (*indices, *own))
    return t.Tabulate(own, value, len(t.sets_of(shape.rows))) if own else value


def as_table(term: t.Term, indices: Sequence[t.Index], shape: t.Shape) -> t.Term:
    """The other way: the table of this shape, whose first few indices are these, that holds the term."""
    if not indices and term.shape == shape:
        return term
    for symbol in t.symbols_in(term)[:1]:
        if symbol.shape == shape and term == _placed(symbol, tuple(indices), term.shape):
            return symbol
    every = _own_indices(shape.sets, serial=-2)
    value = t.substitute(term, {}, dict(zip(indices, every, strict=False)))
    own = every[len(indices) :]
    return t.Tabulate(every, t.Entry(value, own) if own else value, len(t.sets_of(shape.rows)))
