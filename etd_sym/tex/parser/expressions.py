"""The grammar of one side of a relation: sums, products, and factors with their scripts and entries."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

from etd_sym.terms import Add, Apply, Divide, Index, Negate, Sqrt, Subtract, Symbol, Term, Transpose
from etd_sym.tex.names import TRANSPOSES, Name, as_name, can_start_name
from etd_sym.tex.parser import binders, counting, expectations, primaries
from etd_sym.tex.parser.building import Builder, Part
from etd_sym.tex.parser.environment import Counter, Environment
from etd_sym.tex.parser.items import Cursor, Item, Items, holds, quote, show, split, texts, whole_number
from etd_sym.tex.parser.limits import MAX_EXPONENT, check_nesting
from etd_sym.tex.parser.sizes import Sizes
from etd_sym.tex.parser.vocabulary import BINDERS, PRODUCT_SIGNS

_ENDS_A_PRODUCT = ("", "+", "-")
_ENDS_A_RUN = (*_ENDS_A_PRODUCT, r"\odot")


class Parser:
    def __init__(self, environment: Environment, sizes: Sizes):
        self.environment = environment
        self.sizes = sizes
        self.build = Builder(sizes)
        self.summands = 0  # of the finite sums written out so far
        self._depth = 0

    @contextmanager
    def binding(self, name: Name, meaning: Symbol | Index) -> Iterator[None]:
        outer = self.environment
        self.environment = outer.binding(name, meaning)
        yield
        self.environment = outer

    def expression(self, items: Items, owner: Item) -> Part:
        """All of the items, as one term."""
        cursor = Cursor(items, owner)
        total = self.signed_product(cursor)
        while cursor.peek():
            sign = cursor.take()
            # Some typesetters repeat a sign after a line break, so `- -` is not taken for a plus.
            operand = self.signed_product(cursor) if sign.text == "+" else self.product(cursor)
            node = Add if sign.text == "+" else Subtract
            total = self.build.part(node(*self.build.alike(total, sign, operand)), cursor.since(0))
        return total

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
            factors.append(self._next_factor(factors[-1], cursor))
        return factors

    def _quotient(self, numerator: Part, cursor: Cursor) -> Term:
        slash = cursor.take()
        denominator = self.factor(cursor)
        if cursor.peek() not in _ENDS_A_PRODUCT:
            raise slash.failure(
                f"{quote(cursor.items)} has two readings: does the denominator end after "
                f"{quote(denominator.items)}? Write \\frac{{...}}{{...}}"
            )
        return Divide(numerator.term, self.build.scalar(denominator, "a denominator"))

    def _next_factor(self, previous: Part, cursor: Cursor) -> Part:
        if cursor.peek() == r"\cdot":
            cursor.take()
        else:
            self._check_juxtaposition(previous, cursor.current)
        return self.factor(cursor)

    def _check_juxtaposition(self, previous: Part, item: Item) -> None:
        last = previous.items[-1]
        pair = quote([last, item])
        if last.is_number and item.is_number:
            raise item.failure(f"`{last} {item}` has two readings; write one number, or {last} \\cdot {item}")
        if last.is_number and item.text == r"\frac" and all(whole_number(part) for part in item.arguments):
            raise last.failure(f"{pair} has two readings; write {last} + {item} or {last} \\cdot {item}")
        if item.text == "1" and not self.sizes.is_scalar(previous.term):
            raise item.failure(f"`1` after {quote(previous.items)} has two readings; the ones are \\mathbf{{1}}")

    def factor(self, cursor: Cursor) -> Part:
        if cursor.peek() in _ENDS_A_PRODUCT or cursor.peek() in PRODUCT_SIGNS:
            where = "before" if cursor.peek() else "after" if cursor.items else "at"
            raise cursor.current.failure(f"a term is missing {where} {quote([cursor.current])}")
        self._depth += 1
        check_nesting(self._depth, cursor.current.location)
        start = cursor.position
        term, scripts = self._primary(cursor)
        factor = self._postfixes(term, scripts, cursor, start)
        self._depth -= 1
        return factor

    def _primary(self, cursor: Cursor) -> tuple[Term, list[Item]]:
        """A factor without its postfixes, and those of its scripts that have been taken but not read."""
        item = cursor.take()
        if item.text in BINDERS:
            return binders.read(self, item, cursor), []
        if item.text == r"\diag":
            return self._diag(item, cursor), []
        if item.text == "{":
            return self._group(item, cursor), []
        scripts = cursor.take_scripts()
        if not can_start_name(item):
            return primaries.read(self, item, scripts)
        if expectations.starts(item, scripts):
            return expectations.read(self, item, scripts, cursor), []
        found = self.environment.look_up(item, scripts)
        if found is None:
            return primaries.built_in(self, item, scripts, cursor.current if cursor.peek() else None)
        meaning, scripts = found
        if isinstance(meaning, Counter):
            raise meaning.misplaced(item)
        if isinstance(meaning, Index):
            scope = "; \\sum, \\min and \\max run over states, not over actions or values" if meaning.bound else ""
            raise item.failure(
                f"`{meaning.name}` is a state, which can only index an entry, as in v({meaning.name}){scope}"
            )
        if not isinstance(meaning, Apply):
            return meaning, scripts
        if scripts:
            name = meaning.name
            raise scripts[0].failure(f"the operator `{name}` takes no {quote(scripts)}; repeat it as {name}({name}(v))")
        return self.build.apply(meaning, self._arguments(meaning, item, cursor)), []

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

    def _arguments(self, operator: Apply, head: Item, cursor: Cursor) -> list[Part]:
        count = len(operator.arguments)
        if cursor.peek() in ("(", "[", r"\{"):
            bracket = cursor.take()
            parts = split(bracket.inside, ",")
            if len(parts) == count:
                return [self.expression(part, bracket) for part in parts]
        elif count == 1:
            return [self._shortest_run(operator, head, cursor)]
        parameters = ", ".join(parameter.name for parameter in operator.arguments if isinstance(parameter, Symbol))
        raise head.failure(f"the arguments do not match the definition, which is of {operator.name}({parameters})")

    def _shortest_run(self, operator: Apply, head: Item, cursor: Cursor) -> Part:
        shape = operator.arguments[0].shape
        run: Part | None = None
        while cursor.peek() not in (*_ENDS_A_RUN, "/"):
            run = self.build.multiply(run, self._next_factor(run, cursor)) if run else self.factor(cursor)
            is_zero = texts(run.items) == ["0"] and cursor.peek() in _ENDS_A_PRODUCT
            if is_zero or self.sizes.fit(run.term.shape, shape):
                return run
        found = self.build.describe(run) if run else "nothing follows it"
        raise head.failure(
            f"the operator `{operator.name}` takes {self.sizes.describe(shape)}, but {found}; "
            f"write {operator.name}(v), or ({operator.name} v)(s) for an entry"
        )

    def _postfixes(self, term: Term, scripts: list[Item], cursor: Cursor, start: int) -> Part:
        while True:
            scripts += cursor.take_scripts()
            written = [item for item in cursor.since(start) if item not in scripts] or cursor.since(start)
            part = self.build.part(term, written)
            if scripts:
                term = self._script(part, scripts.pop(0), cursor, is_last=not scripts)
            elif (indices := self._indices_ahead(term, cursor)) is not None:
                term = self.build.entry(part, indices, cursor.take())
            else:
                return part

    def _script(self, base: Part, script: Item, cursor: Cursor, is_last: bool) -> Term:
        if script.text != "^":
            meant = "a transpose is ^\\top" if script.text == "'" else "an entry is written (...)(s)"
            raise script.failure(f"{quote([script])} has no meaning after {quote(base.items)}; {meant}")
        if self.environment.counter_in(script.inside):
            return counting.power(self, base, script)
        text = show(script.inside)
        if text.removeprefix("-") in TRANSPOSES:
            self._check_transpose(base, script)
            return Transpose(self.build.power(base, -1) if text.startswith("-") else base.term)
        if text in ("1/2", r"\frac{1}{2}", "0.5"):
            return Sqrt(self.build.scalar(base, "what is under a root"))
        exponent = _exponent(script)
        is_vector = len(self.sizes.shape(base.term).axes) == 1
        if is_vector and is_last and (indices := self._indices_ahead(base.term, cursor)) is not None:  # v^2(s)
            base = Part(self.build.entry(base, indices, cursor.take()), base.items)
        return self.build.power(base, exponent)

    def _check_transpose(self, base: Part, script: Item) -> None:
        if base.items[-1].is_number and Fraction(base.items[-1].text) != 0:
            raise base.failure(f"{quote(base.items)} is a number; the row of ones is \\mathbf{{1}}^\\top")
        if script.inside[-1].text == "T":
            meaning = self.environment.meanings.get(Name("T"))
            is_number = isinstance(meaning, Term) and not isinstance(meaning, Apply) and self.sizes.is_scalar(meaning)
            is_scalar_name = as_name(base.items) is not None and self.sizes.is_scalar(base.term)
            if is_number or is_scalar_name or self.environment.size_named(script.inside[-1:]):
                raise script.failure("`^T` has two readings here; write ^\\top, as an exponent must be a number")

    def _indices_ahead(self, term: Term, cursor: Cursor) -> list[Index | int] | None:
        """The row and column that the next bracket holds, if it selects an entry of the term."""
        if cursor.peek() not in ("(", "["):
            return None
        inside = cursor.current.inside
        parts = split(inside, ",", r"\mid")
        if holds(inside, [r"\mid"]):
            if len(parts) > 2:
                raise cursor.current.failure(f"{quote([cursor.current])}: actions are not supported; write P(s'|s)")
            parts.reverse()
        indices = [index for index in map(self.index, parts) if index is not None]
        if len(indices) < len(parts):
            return None
        if any(isinstance(index, Index) for index in indices):
            return indices
        is_column = len(parts) > 1 and cursor.peek(1) == "^" and show(cursor.items[cursor.position + 1].inside)
        fits = len(indices) == len(self.sizes.shape(term).axes)
        return indices if fits and is_column not in TRANSPOSES else None  # P (0, 1)^\top is a product

    def index(self, items: Items) -> Index | int | None:
        meaning = self.environment.meaning_of(items)
        if isinstance(meaning, Counter):
            raise meaning.misplaced(items[0])
        return meaning if isinstance(meaning, Index) else whole_number(items)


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
