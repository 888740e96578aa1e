"""The grammar of one side of a relation: sums, products, and factors with their scripts and entries."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import takewhile

from etd_sym.terms import (
    STATES,
    Add,
    Apply,
    Defined,
    Divide,
    Index,
    Negate,
    Shape,
    Subtract,
    Symbol,
    Term,
    Transpose,
    call,
    zero,
)
from etd_sym.tex.names import TRANSPOSES, Name, as_name, can_start_name, readings
from etd_sym.tex.parser import binders, counting, doubts, entries, expectations, indicators, operators, primaries, uses
from etd_sym.tex.parser.building import Builder, Part
from etd_sym.tex.parser.environment import Counter, Environment
from etd_sym.tex.parser.items import (
    Cursor,
    Item,
    Items,
    holds,
    mentions,
    quote,
    raise_faults,
    show,
    texts,
    whole_number,
)
from etd_sym.tex.parser.layout import MEDIUM
from etd_sym.tex.parser.limits import MAX_EXPONENT, check_nesting
from etd_sym.tex.parser.sizes import Sizes
from etd_sym.tex.parser.vocabulary import BINDERS, CALLS, INFIXES, PRODUCT_SIGNS, SCRIPTS
from etd_sym.tex.tokens import ReadFailure

_ENDS_A_PRODUCT = ("", "+", "-")
_ENDS_A_RUN = (*_ENDS_A_PRODUCT, r"\odot")


class Parser:
    def __init__(self, environment: Environment, sizes: Sizes):
        self.environment = environment
        self.sizes = sizes
        self.build = Builder(sizes)
        self.summands = 0  # of the finite sums written out so far
        self.tries = 0  # at the holes of patterns
        self._depth = 0
        self._side: Items = ()  # the outermost expression that is being read

    @contextmanager
    def binding(self, name: Name, meaning: Symbol | Index) -> Iterator[None]:
        outer = self.environment
        self.environment = outer.binding(name, meaning)
        yield
        self.environment = outer

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A reading that fails leaves no trace."""
        warnings = self.environment.scope.warnings
        before = self.environment, self._depth, self._side, dict(warnings)
        try:
            with self.sizes.attempt():
                yield
        except (ReadFailure, uses.NoFit):
            self.environment, self._depth, self._side, kept = before
            warnings.clear()
            warnings.update(kept)
            raise

    def expression(self, items: Items, owner: Item) -> Part:
        """All of the items, as one term."""
        raise_faults(items)
        self._side = self._side if self._depth else items
        cursor = Cursor(items, owner)
        total = self.signed_product(cursor)
        doubts.check_term(total, self.environment)
        while cursor.peek():
            sign, unbound = cursor.take(), dict(cursor.unbound)
            # Some typesetters repeat a sign after a line break, so `- -` is not taken for a plus.
            operand = self.signed_product(cursor) if sign.text == "+" else self.product(cursor)
            doubts.check_term(operand, self.environment)
            doubts.check_later_term(unbound, operand, self.environment)
            node = Add if sign.text == "+" else Subtract
            total = self.build.part(node(*self.build.alike(total, sign, operand)), cursor.since(0))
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
        start = cursor.position
        factors = [self.factor(cursor)]
        while cursor.peek() not in _ENDS_A_RUN:
            if cursor.peek() == "/":
                quotient = self._quotient(self.build.product(factors), cursor)
                return [self.build.part(quotient, cursor.since(start))]
            arrays = [at for at, factor in enumerate(factors) if not self.sizes.is_scalar(factor.term)]
            shapes = [self.sizes.shape(factors[at].term) for at in arrays]
            if not _ends_in_a_matrix(shapes):
                factors.append(self._next_factor(factors[-1], cursor))
                continue
            factors.append(self._next_factor(factors[-1], cursor, takes_entry=False))
            if self.sizes.is_scalar(factors[-1].term):
                doubts.check_scaling(factors[arrays[-1]], factors[-1], self.environment)
            elif (indices := self._indices_ahead(factors[-1].term, cursor)) is not None:
                matrices = len(list(takewhile(lambda shape: 1 not in shape, reversed(shapes))))
                if not matrices or any(shape.rows == 1 for shape in shapes[-matrices - 1 : -matrices]):
                    raise _entry_of_what(cursor)
                first = arrays[-matrices]
                factors[first:] = [self._entry_of(self.build.product(factors[first:]), indices, cursor)]
        return factors

    def _entry_of(self, product: Part, indices: list[entries.Place], cursor: Cursor) -> Part:
        """P v(s) is (P v)(s), and not a matrix times a number."""
        if cursor.peek(1) in SCRIPTS:
            raise _entry_of_what(cursor)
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

    def _next_factor(self, previous: Part, cursor: Cursor, takes_entry: bool = True) -> Part:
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
        start = cursor.position
        try:
            reading, misfit = uses.read(self, cursor, takes_entry), None
        except uses.NoFit as no_fit:
            reading, misfit = None, no_fit.failure
        try:
            factor = self._postfixes(*(reading or self._primary(cursor)), cursor, start, takes_entry)
        except ReadFailure as failure:
            raise misfit or failure from None
        if misfit and cursor.peek() == "(" and as_name(factor.items) in self.environment.scope.table_names():
            raise misfit  # a table before its bracket is no factor of it
        self._depth -= 1
        return factor

    def one_factor(self, items: Items) -> Part:
        cursor = Cursor(items, items[0])
        factor = self.factor(cursor)
        if cursor.peek():
            raise items[0].failure(f"it is not clear how much of {quote(items)} is indexed; write (P Q)(\\cdot|s)")
        return factor

    def _primary(self, cursor: Cursor) -> tuple[Term, list[Item]]:
        """A factor without its postfixes, and those of its scripts that have been taken but not read."""
        doubts.check_spelling(cursor)
        item = cursor.take()
        if composed := self._operators_in(item):
            powers = cursor.take_scripts()
            return operators.applied(self, composed * len(operators.repeated(composed[-1], powers)), item, cursor), []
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
        found = self.environment.look_up(item, scripts) or self._with_subscript_of_indices(item, scripts)
        if found is None and (indicator := indicators.read(self, item, scripts, cursor)):
            return indicator, scripts
        if found is None:
            return primaries.built_in(self, item, scripts, cursor.current if cursor.peek() else None)
        meaning, scripts = found
        if isinstance(meaning, Counter):
            raise meaning.misplaced(item)
        if isinstance(meaning, Index):
            scope = "; \\sum, \\min and \\max run over finite sets, not over values" if meaning.bound else ""
            noun = "a state" if self.sizes.likely(meaning.size) == STATES else "an index"
            raise item.failure(
                f"`{meaning.name}` is {noun}, which can only index an entry, as in v({meaning.name}){scope}"
            )
        if not isinstance(meaning, Apply):
            return meaning, scripts
        repeated = operators.repeated(operators.of_definition(self, meaning), scripts)
        return operators.applied(self, repeated, item, cursor), []

    def _with_subscript_of_indices(self, letter: Item, scripts: Items) -> tuple[Term, list[Item]] | None:
        """v_s, unless that is a name itself."""
        below = [script for script in scripts if script.text == "_"]
        if len(below) != 1 or self.environment.counter_in(below):
            return None
        others = [script for script in scripts if script not in below]
        if not any(as_name(items) in self.environment.meanings for items, _ in readings(letter, others)):
            return None
        places = entries.in_bracket(self, below[0])
        found = self.environment.look_up(letter, others) if places else None
        if not places or found is None or not isinstance(found[0], Symbol | Defined) or not found[0].shape.axes:
            return None
        if all(isinstance(each, int) for each in places):  # v_1 may as well be a vector that was not declared
            return None
        return found[0], [*below, *found[1]]

    def opens_operators(self, bracket: Item) -> bool:
        return bool(self._operators_in(bracket))

    def _operators_in(self, bracket: Item) -> list[operators.Operator]:
        """Those of a bracket that holds nothing else, as (T_\\pi) and (T^2 U) do."""
        if bracket.text not in ("(", "[") or bracket.fault or holds(bracket.inside, INFIXES):
            return []
        cursor, found = Cursor(bracket.inside, bracket), []
        while cursor.peek():
            if not (next_one := uses.operator_at(self, cursor) or self._defined_operator(cursor)):
                return []
            found += operators.repeated(*next_one)
        return found

    def _defined_operator(self, cursor: Cursor) -> tuple[operators.Operator, list[Item]] | None:
        letter, scripts = cursor.take(), cursor.take_scripts()
        meanings = (self.environment.meanings.get(as_name(items) or Name("")) for items, _ in readings(letter, scripts))
        meaning = next(filter(None, meanings), None)
        if not isinstance(meaning, Apply) or len(meaning.arguments) != 1:
            return None
        found = self.environment.look_up(letter, scripts)
        return found and (operators.of_definition(self, meaning), found[1])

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
            bracket = cursor.take()
            return self.build.diag(Part(primaries.row_or_term(self, bracket), [bracket]))
        operand = self.factor(cursor)
        if cursor.peek() not in _ENDS_A_PRODUCT:
            raise head.failure("it is not clear how far diag reaches; write \\operatorname{diag}(...)")
        return self.build.diag(operand)

    def shortest_run(self, operator: operators.Operator, head: Item, cursor: Cursor) -> Part:
        shape = operator.parameters[0].shape
        takes_entry = not shape.axes  # T v(s) is (T v)(s)
        run: Part | None = None
        while cursor.peek() not in (*_ENDS_A_RUN, "/"):
            factor = self._next_factor(run, cursor, takes_entry) if run else self.factor(cursor, takes_entry)
            run = self.build.multiply(run, factor) if run else factor
            is_zero = texts(run.items) == ["0"] and cursor.peek() in _ENDS_A_PRODUCT
            if is_zero or self.sizes.fit(run.term.shape, shape):
                if cursor.peek(1) == "^" and self._indices_ahead(run.term, cursor) is not None:
                    raise _entry_of_what(cursor)
                return run
        found = self.build.describe(run) if run else "nothing follows it"
        raise head.failure(
            f"the operator `{operator.name}` takes {self.sizes.describe(shape)}, but {found}; "
            f"write {operator.name}(v), or ({operator.name} v)(s) for an entry"
        )

    def _postfixes(self, term: Term, scripts: list[Item], cursor: Cursor, start: int, takes_entry: bool) -> Part:
        while True:
            scripts += cursor.take_scripts()
            written = [item for item in cursor.since(start) if item not in scripts] or cursor.since(start)
            part = self.build.part(term, written)
            if below := next((script for script in scripts if script.text == "_"), None):
                scripts.remove(below)
                term = self._subscript(part, below, scripts, takes_entry)
            elif scripts:
                term = self._script(part, scripts.pop(0), cursor, is_last=not scripts, takes_entry=takes_entry)
            elif (indices := self._indices_ahead(term, cursor)) is not None and (takes_entry or not term.shape.axes):
                term = entries.entry(self, part, indices, cursor.take())
            else:
                return part

    def _subscript(self, base: Part, script: Item, others: Items, takes_entry: bool) -> Term:
        if show(script.inside) in ("+", "-") and not others:
            return self._signed_part(base, script)
        places = None if self.environment.counter_in(script.inside) else entries.in_bracket(self, script)
        if not places or not self.sizes.shape(base.term).axes:
            raise script.failure(
                f"{quote([script])} has no meaning after {quote(base.items)}; an entry is written (...)(s)"
            )
        if not takes_entry or (others and len(self.sizes.shape(base.term).axes) == 2):
            raise script.failure(f"the entry {quote([script])} has two readings; add brackets, as in (P v){script}")
        return entries.entry(self, base, places, script)

    def _signed_part(self, base: Part, script: Item) -> Term:
        shape = self.sizes.shape(base.term)
        if len(shape.axes) == 2:
            raise script.failure(f"on a matrix, {quote([script])} may be a pseudo-inverse; write \\max(A, 0)")
        return call("max", base.term if show(script.inside) == "+" else Negate(base.term), zero(shape))

    def _script(self, base: Part, script: Item, cursor: Cursor, is_last: bool, takes_entry: bool) -> Term:
        if script.text != "^":
            raise script.failure(f"{quote([script])} has no meaning after {quote(base.items)}; a transpose is ^\\top")
        if self.environment.counter_in(script.inside):
            return counting.power(self, base, script)
        text = show(script.inside)
        if text.removeprefix("-") in TRANSPOSES:
            self._check_transpose(base, script)
            return Transpose(self.build.power(base, -1) if text.startswith("-") else base.term)
        if text in ("+", "-"):
            return self._signed_part(base, script)
        if text in ("1/2", r"\frac{1}{2}", "0.5"):
            return call("sqrt", self.build.scalar(base, "what is under a root"))
        exponent = _exponent(script)
        is_vector = len(self.sizes.shape(base.term).axes) == 1
        if is_vector and is_last and (indices := self._indices_ahead(base.term, cursor)) is not None:  # v^2(s)
            if not takes_entry:
                raise _entry_of_what(cursor)
            if exponent in (0, 1):
                self.environment.warn(
                    script, f"{quote([script])} is read as a power; if it is part of a name, declare it"
                )
            base = Part(entries.entry(self, base, indices, cursor.take()), base.items)
        return self.build.power(base, exponent)

    def _check_transpose(self, base: Part, script: Item) -> None:
        if base.items[-1].is_number and Fraction(base.items[-1].text) != 0:
            raise base.failure(f"{quote(base.items)} is a number; the row of ones is \\mathbf{{1}}^\\top")
        if self.sizes.is_scalar(base.term) and any(item.space >= MEDIUM for item in base.items[0].inside):
            raise base.failure(f"{quote(base.items)} has two readings; put commas between the entries of a row")
        if _is_a_t(script):
            meaning = self.environment.meanings.get(Name("T"))
            is_number = isinstance(meaning, Term) and not isinstance(meaning, Apply) and self.sizes.is_scalar(meaning)
            # In (x^T y)^T, the author has shown what the T is for.
            is_power = self.sizes.is_scalar(base.term) and show(base.items) != "0" and not _holds_a_raised_t(base.items)
            is_italic = script.inside[-1].text == "T"
            if is_power or (is_italic and (is_number or self.environment.size_named(script.inside[-1:]))):
                raise script.failure("`^T` has two readings here; write ^\\top, as an exponent must be a number")
            if is_italic and len({*self.sizes.shape(base.term)}) == 1 and mentions(self._side, r"\top"):
                self.environment.warn(script, "`^T` is read as a transpose, like ^\\top, and not as a power")

    def _indices_ahead(self, term: Term, cursor: Cursor) -> list[entries.Place] | None:
        """What picks the row and the column in the next bracket, if it selects an entry of the term."""
        if cursor.peek() not in ("(", "[") or (indices := entries.in_bracket(self, cursor.current)) is None:
            return None
        if not all(isinstance(index, int) for index in indices):
            return indices
        is_column = len(indices) > 1 and cursor.peek(1) == "^" and show(cursor.items[cursor.position + 1].inside)
        fits = len(indices) == len(self.sizes.shape(term).sets)
        return indices if fits and is_column not in TRANSPOSES else None  # P (0, 1)^\top is a product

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


def _entry_of_what(cursor: Cursor) -> ReadFailure:
    bracket = cursor.current
    return bracket.failure(f"the entry {quote([bracket])} has two readings; add brackets, as in (P v){bracket}")


def _is_a_t(script: Item) -> bool:
    """Whether it is a transpose that is written with the letter, in any font."""
    text = show(script.inside).removeprefix("-")
    return script.text == "^" and text in TRANSPOSES and r"\top" not in text


def _holds_a_raised_t(items: Items) -> bool:
    return any(_is_a_t(item) or any(map(_holds_a_raised_t, item.arguments)) for item in items)


def _exponent(script: Item) -> int:
    text = show(script.inside)
    if not re.fullmatch(r"-?[0-9]+", text) or len(script.inside) != 1 + text.startswith("-"):
        raise script.failure(
            f"the exponent {quote(script.inside)} is not a whole number, as in ^2 or ^{{-1}}; "
            "if it is part of a name, declare that name"
        )
    exponent = int(text)
    if abs(exponent) > MAX_EXPONENT:
        raise script.failure(f"the exponent {quote(script.inside)} is beyond the limit of {MAX_EXPONENT}")
    return exponent
