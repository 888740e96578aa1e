"""The closed form of a formula in the paper's notation, for a general chain of a few states or for the example."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import sympy

from etd_sym.deriving.arithmetic import SimplifyingEvaluator
from etd_sym.deriving.simplifying import Simplifier
from etd_sym.emphatic import closed_forms
from etd_sym.errors import InputError
from etd_sym.evaluate.walk import NoValue, Undecided
from etd_sym.shipped import PROOFS
from etd_sym.terms import (
    SCALAR,
    STATES,
    Apply,
    Builtin,
    Context,
    Defined,
    Document,
    Location,
    Symbol,
    Term,
    length,
    sizes_in,
    subterms,
)
from etd_sym.tex.document import read_text
from etd_sym.tex.expansion import expand_formula
from etd_sym.tex.formula import read_term
from etd_sym.tex.macros import Macros
from etd_sym.tex.names import name_of
from etd_sym.tex.parser.advice import A_LET
from etd_sym.tex.parser.vocabulary import RELATIONS
from etd_sym.tex.printing import latex
from etd_sym.tex.scope import Broken, Scope
from etd_sym.tex.tokens import ReadFailure, Token, tokenize

DEFAULT_STATES = 2
FEATURES = 1  # with as many features as states, the projections would be I
MAX_CHARACTERS = 2_000

_ON_TIME = re.compile(r"let [^`]* : (?:time|natural|trajectory)|the exponent .* is not a whole number")
_NO_TIME = (
    "`derive` has no times, sequences or runs: give exponents and bounds as numbers, or check a claim in a proof file"
)


@dataclass(frozen=True)
class ClosedForm:
    """`value` is a sympy matrix unless the term is a scalar. `remarks` say what the author may not expect."""

    term: Term
    value: Any
    remarks: tuple[str, ...]

    @property
    def name(self) -> str:
        """The formula as it was read."""
        return latex(self.term)


def closed_form(formula: str, states: int | None, example: bool) -> ClosedForm:
    closed_forms.require_states(states)
    if example and states is not None:
        raise InputError("the example has two states: give a number of states or ask for the example, not both")
    sizes = {STATES: states or DEFAULT_STATES}
    notation = _notation(sizes[STATES], example)
    context = notation.claims[0].steps[0].context
    sizes = {size: FEATURES for symbol in context.symbols for size in symbol.shape if isinstance(size, str)} | sizes
    term, remarks = _read(formula, _scope(notation, context))
    if not sizes.keys() >= set(sizes_in(term)):
        raise InputError("the paper's notation has states and features, but no actions or other sets")
    unknowns = _Unknowns(context.symbols, sizes)
    values = unknowns.values | (_example_values(context.symbols) if example else {})
    simplifier = Simplifier(unknowns.simplices, unknowns.nonnegative)
    try:
        value = SimplifyingEvaluator(values, sizes, simplifier).value(term)
        value = sympy.ImmutableMatrix(value.rows, value.cols, [simplifier.simplified(entry) for entry in value])
    except NoValue as failure:
        around = (each for each in subterms(term) if isinstance(each, Builtin) and _hides(each, failure.term))
        part = latex(next(around, failure.term))
        raise InputError(f"the formula has no value, because of {failure.reason}: {part}") from None
    except Undecided as failure:
        raise InputError(f"the formula cannot be worked out at {sizes[STATES]} states: {failure}") from None
    if states is None and not example:
        remarks += (f"This is for {DEFAULT_STATES} states; --states gives another number.",)
    if set(sizes_in(term)) - {STATES}:
        remarks += (f"This is for {FEATURES} feature.",)
    return ClosedForm(term, value[0] if term.shape == SCALAR else value, remarks)


def _hides(notation: Builtin, part: Term) -> bool:
    """Whether the part is in what the notation means, and was not written."""
    return part in subterms(notation.body) and part not in subterms(*notation.arguments)


@cache
def _notation(states: int, example: bool) -> Document:
    """Its one claim is there for its context."""
    lines = ["use notation", f"assume S = {states}", *[r"let \epsilon : real"] * example, "claim notation : 0 = 0"]
    notation = read_text("\n".join(f"% etd: {line}" for line in lines), folder=PROOFS)
    if notation.errors:
        raise InputError(f"the paper's proof files cannot be read: {notation.errors[0]}")
    return notation


def _scope(notation: Document, context: Context) -> Scope:
    scope = Scope()
    for symbol in context.symbols:
        scope.declare(tokenize(symbol.name), symbol.shape, symbol.kind)
    for assumption in context.assumptions:
        scope.assume(assumption)
    for definition in notation.definitions:
        assert isinstance(definition.name, Defined | Apply)
        scope.bind(name_of(tokenize(definition.name.name)), definition.name, definition.location)
    return scope


def _read(formula: str, scope: Scope) -> tuple[Term, tuple[str, ...]]:
    if len(formula) > MAX_CHARACTERS:
        raise InputError(f"a formula may have {MAX_CHARACTERS:,} characters")
    written = [token for token in tokenize(formula, Location("<formula>", 1, 1)) if token.text != "$"]
    try:
        tokens = expand_formula(written, Macros())
        if not tokens:
            raise InputError("the formula is empty")
        term = read_term(tokens, scope)
    except ReadFailure as failure:
        raise InputError(f"{failure.location}: {_reworded(failure, written, scope)}") from None
    return term, tuple(f"{location}: warning: {message}" for location, message in scope.warnings)


def _reworded(failure: ReadFailure, written: list[Token], scope: Scope) -> str:
    """The reader's advice is for a proof file."""
    if any(token.location == failure.location and token.text in RELATIONS for token in written):
        return "give one expression; `etd-sym check --formula` takes a relation"
    if _ON_TIME.search(failure.message):
        return f"{re.split('[;:] ', failure.message)[0]}; {_NO_TIME}"
    cause, *advice = re.split(f"; (?:add `% etd:|{A_LET})", failure.message)
    names = ", ".join(meaning.name for meaning in scope.meanings().values() if not isinstance(meaning, Broken))
    return f"{cause}; the notation has {names}" if advice else cause


class _Unknowns:
    """A sympy symbol for each entry, but for one in each line that sums to 1."""

    def __init__(self, symbols: Sequence[Symbol], sizes: dict[str, int]):
        self.simplices: list[list[sympy.Expr]] = []
        self.nonnegative: list[sympy.Expr] = []
        self.values = {symbol: self._entries(symbol, sizes) for symbol in symbols}

    def _entries(self, symbol: Symbol, sizes: dict[str, int]) -> sympy.Matrix:
        # P_\pi gives p, and v_1 gives v1.
        stem = "".join(re.findall(r"^\\?([A-Za-z]+)(?:_(\d))?", symbol.name)[0]).lower().replace("lambda", "lam")
        if symbol.shape == SCALAR:
            self.simplices.append([sympy.Symbol(stem)])  # the notation's scalars all lie between 0 and 1
            return sympy.Matrix(self.simplices[-1])
        rows, columns = (length(size, sizes) for size in symbol.shape)
        is_column = symbol.shape.columns == 1
        entries = sympy.Matrix(
            rows, columns, lambda row, column: sympy.Symbol(f"{stem}_{row + 1}{'' if is_column else column + 1}")
        )
        if symbol.kind.sums and is_column:
            return sympy.Matrix(self._summing_to_one(list(entries), rows - 1))
        if symbol.kind.sums:
            # Without the diagonal, a chain is told by its chances to move, in which the forms are shortest.
            return sympy.Matrix([self._summing_to_one(line, row) for row, line in enumerate(entries.tolist())])
        self.nonnegative += list(entries) if symbol.kind.sign else []
        return entries

    def _summing_to_one(self, line: list[sympy.Expr], dependent: int) -> list[sympy.Expr]:
        others = line[:dependent] + line[dependent + 1 :]
        self.simplices.append(others)
        return [*others[:dependent], sympy.S.One - sum(others), *others[dependent:]]


def _example_values(symbols: Sequence[Symbol]) -> dict[Symbol, sympy.Matrix]:
    given = closed_forms.example_values()
    return {symbol: given[symbol.name] for symbol in symbols if symbol.name in given}
