"""The grammar of one side of a relation: sums, products, and factors."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile

from etd_sym.terms import (
    STATES,
    Add,
    Apply,
    Divide,
    Index,
    Kind,
    Negate,
    Shape,
    Subtract,
    Symbol,
    Term,
)
from etd_sym.tex.linear import Linear
from etd_sym.tex.names import Name, as_name, can_start_name
from etd_sym.tex.parser import (
    binders,
    blocks,
    dots,
    doubts,
    entries,
    expectations,
    indicators,
    operators,
    postfixes,
    primaries,
    returns,
    spectra,
    trajectories,
    uses,
    visits,
)
from etd_sym.tex.parser.building import Builder, Part
from etd_sym.tex.parser.environment import BOUND_SERIAL, Counter, Environment
from etd_sym.tex.parser.items import (
    Cursor,
    Item,
    Items,
    holds,
    quote,
    raise_faults,
    texts,
    whole_number,
)
from etd_sym.tex.parser.limits import MAX_PATTERN_TRIES, check_nesting
from etd_sym.tex.parser.sizes import Sizes
from etd_sym.tex.parser.vocabulary import BINDERS, CALLS, PRODUCT_SIGNS, SCRIPTS
from etd_sym.tex.tokens import ReadFailure

_ENDS_A_PRODUCT = ("", "+", "-")
_ENDS_A_RUN = (*_ENDS_A_PRODUCT, r"\odot")


class Parser:
    def __init__(self, environment: Environment, sizes: Sizes, given: Mapping[Item, Term] | None = None):
        self.environment = environment
        self.sizes = sizes
        self.build = Builder(sizes)
        self.summands = 0  # of the finite sums written out so far
        self.given = dict(given or {})  # items that stand for terms which were read elsewhere
        self._tries = 0  # the factors that were read within the outermost attempt
        self._attempts = 0
        self._depth = 0
        self.is_in_a_run = False  # under an expectation over one
        self.side: Items = ()  # the outermost expression that is being read

    @contextmanager
    def binding(self, name: Name, meaning: Symbol | Index) -> Iterator[None]:
        outer = self.environment
        self.environment = outer.binding(name, meaning)
        yield
        self.environment = outer

    @contextmanager
    def counting(self, name: Name, first: Linear, last: Linear | None, head: Item) -> Iterator[Symbol]:
        """Binds the time of a sum."""
        outer = self.environment
        outer.check_room_for_index(head)
        namesakes = [each for each in (outer.meanings.get(name), *outer.hidden) if isinstance(each, Symbol)]
        serial = max([BOUND_SERIAL, *(each.serial + 1 for each in namesakes if each.name == str(name))])
        variable = Symbol(str(name), kind=Kind.NATURAL, serial=serial)
        ranges = Linear.of(variable) - first, *([last - Linear.of(variable)] if last else [])
        self.environment = replace(outer.binding(name, variable), ranges=outer.ranges + ranges)
        yield variable
        self.environment = outer

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A reading that fails leaves no trace."""
        warnings = self.environment.scope.warnings
        before = self.environment, self._depth, self.side, dict(warnings)
        if not self._attempts and self._tries <= MAX_PATTERN_TRIES:
            self._tries = 0
        self._attempts += 1
        try:
            with self.sizes.attempt():
                yield
        except (ReadFailure, uses.NoFit):
            self.environment, self._depth, self.side, kept = before
            warnings.clear()
            warnings.update(kept)
            raise
        finally:
            self._attempts -= 1

    def _check_tries(self, item: Item) -> None:
        """Past the limit every factor fails, so that no other reading steps in."""
        self._tries += bool(self._attempts)
        if self._tries > MAX_PATTERN_TRIES:
            raise item.failure("the patterns in this formula can be tried in too many ways; name a part of it")

    def expression(self, items: Items, owner: Item) -> Part:
        """All of the items, as one term."""
        raise_faults(items)
        self.side = self.side if self._depth else items
        cursor = Cursor(items, owner)
        total = self.signed_product(cursor)
        doubts.check_term(total, self.environment)
        terms = [("+", total.term)]
        while cursor.peek():
            sign, unbound = cursor.take(), dict(cursor.unbound)
            if cursor.peek() == r"\dots" and not cursor.peek(1) and cursor.current not in self.given:
                series = returns.continued(terms, sign, self.sizes) or dots.continued(terms, sign, self.sizes)
                return self.build.part(series, items)
            # Some typesetters repeat a sign after a line break, so `- -` is not taken for a plus.
            operand = self.signed_product(cursor) if sign.text == "+" else self.product(cursor)
            doubts.check_term(operand, self.environment)
            doubts.check_later_term(unbound, operand, self.environment)
            node = Add if sign.text == "+" else Subtract
            left, right = self.build.alike(total, sign, operand)
            terms = [*(terms if terms[1:] else [("+", left)]), (sign.text, right)]
            total = self.build.part(node(left, right), cursor.since(0))
        return total

    def reach_of(self, head: Item, names: Iterable[Name], cursor: Cursor) -> Part:
        """What a sum or the like takes: the product after it."""
        body = self.signed_product(cursor)
        if texts(body.items) not in (["("], ["["], [r"\{"]):
            cursor.unbound |= dict.fromkeys(map(str, names), head)
        return body

    def signed_product(self, cursor: Cursor) -> Part:
        start = cursor.position
        sign = cursor.take().text if cursor.peek() in ("+", "-") else "+"
        product = self.product(cursor)
        return self.build.part(Negate(product.term), cursor.since(start)) if sign == "-" else product

    def product(self, cursor: Cursor) -> Part:
        run = self._run(cursor)
        while cursor.peek() == r"\odot":
            sign = cursor.take()
            following = self._run(cursor)
            if cursor.peek() == r"\odot" and sum(not self.sizes.is_scalar(part.term) for part in following) > 1:
                raise sign.failure(r"a matrix product between two `\odot` has two readings; add brackets")
            run = [self.build.hadamard(run, sign, following)]
        return self.build.product(run)

    def _run(self, cursor: Cursor) -> list[Part]:
        """The factors of a product that has no \\odot."""
        start = cursor.end_of_scalars = cursor.position
        factors = [self.factor(cursor)]
        while cursor.peek() not in _ENDS_A_RUN:
            if cursor.peek() == "/":
                quotient = self._quotient(self.build.product(factors), cursor)
                return [self.build.part(quotient, cursor.since(start))]
            arrays = [at for at, factor in enumerate(factors) if not self.sizes.is_scalar(factor.term)]
            shapes = [self.sizes.shape(factors[at].term) for at in arrays]
            cursor.end_of_scalars = start if arrays else cursor.position + (cursor.peek() == r"\cdot")
            if not _ends_in_a_matrix(shapes):
                factors.append(self.next_factor(factors[-1], cursor))
                continue
            factors.append(self.next_factor(factors[-1], cursor, takes_entry=False))
            if self.sizes.is_scalar(factors[-1].term):
                doubts.check_scaling(factors[arrays[-1]], factors[-1], self.environment)
            elif (indices := postfixes.indices_ahead(self, factors[-1].term, cursor)) is not None:
                matrices = len(list(takewhile(lambda shape: 1 not in shape, reversed(shapes))))
                if not matrices or any(shape.rows == 1 for shape in shapes[-matrices - 1 : -matrices]):
                    raise postfixes.entry_of_what(cursor)
                first = arrays[-matrices]
                factors[first:] = [self._entry_of(self.build.product(factors[first:]), indices, cursor)]
        return factors

    def _entry_of(self, product: Part, indices: list[entries.Place], cursor: Cursor) -> Part:
        """P v(s) is (P v)(s), and not a matrix times a number."""
        if cursor.peek(1) in SCRIPTS:
            raise postfixes.entry_of_what(cursor)
        bracket = cursor.take()
        return self.build.part(entries.entry(self, product, indices, bracket), [*product.items, bracket])

    def _quotient(self, numerator: Part, cursor: Cursor) -> Term:
        slash = cursor.take()
        denominator = self.factor(cursor)
        if cursor.peek() not in _ENDS_A_PRODUCT:
            raise slash.failure(
                f"{quote(cursor.items)} has two readings: does the denominator end after "
                f"{quote(denominator.items)}? Write \\frac{{...}}{{...}}"
            )
        doubts.check_denominator(denominator, self.environment)
        return Divide(numerator.term, self.build.scalar(denominator, "a denominator"))

    def next_factor(self, previous: Part, cursor: Cursor, takes_entry: bool = True) -> Part:
        if cursor.peek() == r"\cdot":
            cursor.take()
            return self.factor(cursor, takes_entry)
        doubts.check_neighbours(previous, cursor, self.environment)
        if cursor.peek() == "1" and not self.sizes.is_scalar(previous.term):
            raise cursor.current.failure(
                f"`1` after {quote(previous.items)} has two readings; the ones are \\mathbf{{1}}"
            )
        factor = self.factor(cursor, takes_entry)
        doubts.check_application(previous, factor, self.environment)
        return factor

    def factor(self, cursor: Cursor, takes_entry: bool = True) -> Part:
        """Without `takes_entry`, a bracket of indices is left to the product that this factor ends."""
        if cursor.peek() in _ENDS_A_PRODUCT or cursor.peek() in PRODUCT_SIGNS:
            where = "before" if cursor.peek() else "after" if cursor.items else "at"
            raise cursor.current.failure(f"a term is missing {where} {quote([cursor.current])}")
        self._depth += 1
        check_nesting(self._depth, cursor.current.location)
        start, first = cursor.position, cursor.current
        self._check_tries(first)
        try:
            reading, misfit = uses.read(self, cursor, takes_entry), None
        except uses.NoFit as no_fit:
            reading, misfit = None, no_fit.failure
        self._check_tries(first)
        try:
            factor = postfixes.read(self, *(reading or self._primary(cursor)), cursor, start, takes_entry)
        except ReadFailure as failure:
            raise misfit or failure from None
        if misfit and cursor.peek() == "(" and as_name(factor.items) in self.environment.scope.table_names():
            raise misfit  # a table before its bracket is no factor of it
        if first.text == r"\lVert" and not reading:
            uses.check_built_in_norm(self, factor)
        self._depth -= 1
        if (trace := self.environment.scope.trace) is not None:
            trace.add(first)
        return factor

    def one_factor(self, items: Items) -> Part:
        cursor = Cursor(items, items[0])
        factor = self.factor(cursor)
        if cursor.peek():
            raise items[0].failure(f"it is not clear how much of {quote(items)} is indexed; write (P Q)(\\cdot|s)")
        return factor

    def _primary(self, cursor: Cursor) -> tuple[Term, list[Item]]:
        """A factor without its postfixes, and those of its scripts that have been taken but not read."""
        if mean := trajectories.read(self, cursor):
            return mean, []
        if cursor.current not in self.given and (number := spectra.read(self, cursor)):
            return number
        doubts.check_spelling(cursor)
        item = cursor.take()
        if item in self.given:
            return self.given[item], []
        if composed := operators.in_bracket(self, item):
            return operators.applied(self, operators.repeated(self, composed, cursor.take_scripts()), item, cursor), []
        if item.text in CALLS and cursor.peek() in ("(", "[", r"\{"):
            return primaries.function(self, item, cursor.take()), []
        if item.text in BINDERS:
            return binders.read(self, item, cursor), []
        if item.text == r"\diag":
            return self._diag(item, cursor), []
        if item.text == "{":
            return self._group(item, cursor), []
        scripts = cursor.take_scripts()
        if not can_start_name(item):
            return primaries.read(self, item, scripts)
        if expectations.starts(self, item, scripts):
            return expectations.read(self, item, scripts, cursor), []
        found = self.environment.look_up(item, scripts) or postfixes.with_subscript_of_indices(self, item, scripts)
        if found is None and (indicator := indicators.read(self, item, scripts, cursor)):
            return indicator, scripts
        if found is None:
            visits.check_is_none(self, [item, *scripts])
            return primaries.built_in(self, item, scripts, cursor.current if cursor.peek() else None)
        meaning, scripts = found
        if isinstance(meaning, Counter):
            return Linear(meaning.value).term, scripts
        if isinstance(meaning, Index):
            scope = "; \\sum, \\min and \\max run over finite sets, not over values" if meaning.bound else ""
            noun = "a state" if self.sizes.likely(meaning.size) == STATES else "an index"
            raise item.failure(
                f"`{meaning.name}` is {noun}, which can only index an entry, as in v({meaning.name}){scope}"
            )
        if not isinstance(meaning, Apply):
            return meaning, scripts
        repeated = operators.repeated(self, operators.of_definition(self, meaning), scripts)
        return operators.applied(self, repeated, item, cursor), []

    def operator_at(self, cursor: Cursor) -> operators.Operator | None:
        """One that takes all the items that are left, and so has no operand."""
        return uses.operator_at(self, cursor) or operators.defined_at(self, cursor)

    def _group(self, group: Item, cursor: Cursor) -> Term:
        """Braces do not show in print, so they may only stand where it makes no difference."""
        if cursor.peek(-2) in ("", "+") and cursor.peek() in _ENDS_A_PRODUCT:
            return self.expression(group.inside, group).term
        if group.inside[0].text not in _ENDS_A_PRODUCT:
            inner = Cursor(group.inside, group)
            factor = self.factor(inner)
            is_open = holds(group.inside, BINDERS) and cursor.peek() not in _ENDS_A_PRODUCT
            if not inner.peek() and not is_open:
                return factor.term
        raise group.failure(f"{quote([group])} has two readings, as braces do not show in print; use ( )")

    def _diag(self, head: Item, cursor: Cursor) -> Term:
        if cursor.peek() in ("(", "[", r"\{"):
            return blocks.diagonal(self, cursor.take())
        operand = self.factor(cursor)
        if cursor.peek() not in _ENDS_A_PRODUCT:
            raise head.failure("it is not clear how far diag reaches; write \\operatorname{diag}(...)")
        return self.build.diag(operand)

    def index(self, items: Items) -> Index | int | None:
        meaning = self.environment.meaning_of(items)
        if isinstance(meaning, Counter):
            raise meaning.misplaced(items[0])
        return meaning if isinstance(meaning, Index) else whole_number(items)


def _ends_in_a_matrix(shapes: list[Shape]) -> bool:
    """Whether the last of these factors is a matrix, or the row of an outer product."""
    return (
        bool(shapes)
        and shapes[-1].columns != 1
        and (shapes[-1].rows != 1 or any(s.columns == 1 for s in shapes[-2:-1]))
    )
