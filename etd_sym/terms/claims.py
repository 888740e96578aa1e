"""What a proof file says: relations, the declarations in force, and claims."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from typing import Any, Literal, NamedTuple, Self

from etd_sym.terms.kinds import Kind, Lines
from etd_sym.terms.sizes import Size
from etd_sym.terms.tree import (
    SCALAR,
    At,
    Call,
    Hadamard,
    Identity,
    Index,
    Multiply,
    Number,
    Ones,
    Power,
    Shape,
    SizeOf,
    Spectral,
    Symbol,
    Term,
    Transpose,
    Zero,
)

Sign = Literal["=", "<=", "<", ">=", ">", "!="]


class Verdict(StrEnum):
    """From best to worst."""

    PROVED = "proved"
    PROVED_FOR_SIZES = "proved-for-sizes"
    TESTED = "tested"
    UNKNOWN = "unknown"
    UNDEFINED = "undefined"
    REFUTED = "refuted"

    @property
    def rank(self) -> int:
        """0 for the best."""
        return list(Verdict).index(self)


@dataclass(frozen=True)
class Relation:
    """Two terms of one shape, compared in every entry; "!=" asks for a difference in some entry."""

    left: Term
    sign: Sign
    right: Term

    @property
    def sides(self) -> tuple[Term, Term]:
        return self.left, self.right

    def map(self, change: Callable[[Term], Term]) -> Self:
        return replace(self, left=change(self.left), right=change(self.right))


class HasValue(Relation):
    """`x < \\infty`, as x = x: like any relation, that holds only where its sides have a value."""


@dataclass(frozen=True)
class Attains(Relation):
    """`\\pi(s) \\in \\arg\\max_a Q(s, a)`, as the equation: the mean of Q under the `chooser` is the maximum of Q.

    The chooser is a distribution over the maximum's set, as a column. The right side is a `Reduce`.
    """

    chooser: Term

    def map(self, change: Callable[[Term], Term]) -> Self:
        return replace(super().map(change), chooser=change(self.chooser))


@dataclass(frozen=True)
class Law:
    """An assumption with `for all` or a time, or an implication: at all values of the variables' kinds, the premises
    give the conclusion. The variables are its own, and no symbols of the context. Its times are among them, and what
    restricts those is among the premises.

    An index in a premise may be meant as one member or as all. Each use takes the reading that is safe for it: a proof
    shows the premises at every member, and a counterexample gives the conclusion at each member where they hold.
    """

    variables: tuple[Symbol, ...]
    premises: tuple[Relation, ...]
    conclusion: Relation

    @property
    def sides(self) -> tuple[Term, ...]:
        return tuple(side for relation in (*self.premises, self.conclusion) for side in relation.sides)

    def map(self, change: Callable[[Term], Term]) -> Law:
        return Law(self.variables, tuple(each.map(change) for each in self.premises), self.conclusion.map(change))


@dataclass(frozen=True)
class Context:
    """The declarations in force, in their order. Of two namesakes, the later one is in scope.

    `states` are the declared indices, of any set. An assumption holds, and has a value, for every value of those that
    are free in it, but for the chosen ones. The unknown `functions` stand at their parameters, and their coefficients
    are among the symbols. A proof may leave the `laws` out, and a counterexample may not.

    The `times` are among the symbols too. To a step each is one natural, of which only its own premises speak, since an
    assumption with a time is a law. The `sequences` stand at positions that are symbols of their own.
    """

    symbols: tuple[Symbol, ...] = ()
    states: tuple[Index, ...] = ()
    assumptions: tuple[Relation, ...] = ()
    laws: tuple[Law, ...] = ()
    functions: tuple[Call, ...] = ()
    times: tuple[Symbol, ...] = ()
    sequences: tuple[At, ...] = ()

    @property
    def laws_of_kinds(self) -> tuple[Law, ...]:
        """That every term of a sequence is of its kind."""
        return tuple(
            Law(tuple(each for each in term.positions if isinstance(each, Symbol)), (), condition)
            for term in self.sequences
            for condition in conditions_of_kind(term, term.sequence.kind)
        )

    @property
    def fixed_sizes(self) -> dict[str, int]:
        """The sizes that an assumption such as S = 2 fixes."""
        fixed = {}
        for assumption in self.assumptions:
            for sides in (assumption.sides, assumption.sides[::-1]):
                match assumption.sign, *sides:
                    case "=", SizeOf(str() as size), Number(value) if value.denominator == 1 and value >= 1:
                        fixed[size] = int(value)
        return fixed


@dataclass(frozen=True, init=False)
class Location:
    """Lines and columns count from 1. So do the cells of a notebook, in each of which the lines start anew."""

    file: str
    line: int
    column: int
    cell: int | None = None

    def __init__(self, file: str, line: int, column: int, cell: int | None = None):
        # There is one for each character, and the generated method takes twice as long.
        own = self.__dict__
        own["file"], own["line"], own["column"], own["cell"] = file, line, column, cell

    def __str__(self) -> str:
        cell = f"cell {self.cell}:" if self.cell else ""
        return f"{self.file}:{cell}{self.line}:{self.column}"

    def to_json(self) -> dict[str, str | int]:
        return {key: value for key, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class ReadError:
    """Something that cannot be read as written. `expected` says that its claim has `expect error`."""

    location: Location
    message: str
    source_line: str = ""
    claim: str | None = None
    expected: bool = False
    _points_to: tuple[Location, ...] = field(default=(), repr=False)  # the statements whose errors offer what mends it

    def __str__(self) -> str:
        return f"{self.location}: {self.message}"


@dataclass(frozen=True)
class ReadWarning:
    """Something that is read as the manual says, which the author may well not mean."""

    location: Location
    message: str
    source_line: str = ""
    claim: str | None = None

    def __str__(self) -> str:
        return f"{self.location}: {self.message}"


class Stated(NamedTuple):
    """A directive on one line, with its macros replaced, and what it declares, defines or assumes."""

    text: str
    gives: tuple[Term | Index | Relation | Law, ...] = ()


@dataclass(frozen=True)
class Step:
    """One relation sign, located at the sign."""

    id: str
    relation: Relation
    context: Context
    location: Location
    continues: bool = False  # its left side ended the step before it
    premises: tuple[Relation, ...] = ()  # the formula's own hypotheses, which are the last of the context's
    dropped: tuple[str, ...] = ()  # the reasons, labels and quantifiers beside it, in LaTeX, that played no part
    directives: tuple[Stated, ...] = field(default=(), compare=False, repr=False)  # those in force, in their order
    source: Any = field(default=None, compare=False, repr=False)  # a `tex.rereading.Source`, if it was read from text


class Purpose(StrEnum):
    """What a lemma is for, which says when the prover tries it."""

    BOUND = "bound"  # either side stands in the goal or in an assumption
    MONOTONICITY = "monotonicity"  # both sides do
    REWRITE = "rewrite"  # the left side does
    SIGN = "sign"  # the side that is not 0 does; the sign is then known to the whole search
    PARTS = "parts"  # for the parts that a vector under a norm is taken apart into


class Binding(NamedTuple):
    """From `by lemma with symbol = value`. Those of one `instance` were written on one line."""

    lemma: str
    instance: int
    symbol: Symbol
    value: Term


@dataclass(frozen=True)
class Claim:
    """A checked formula. A sign beside something that cannot be read has no step, and an error names the claim."""

    id: str
    steps: tuple[Step, ...]
    location: Location
    source: str = ""
    tag: str = ""  # the formula's own number, as in "4"
    section: str = ""
    note: str = ""
    expected: tuple[Verdict, ...] = ()
    expects_error: bool = False
    hints: tuple[str, ...] = ()
    repairs: tuple[str, ...] = ()
    bindings: tuple[Binding, ...] = ()
    purposes: tuple[Purpose, ...] = ()

    @property
    def expects_counterexample(self) -> bool:
        return Verdict.REFUTED in self.expected or Verdict.UNDEFINED in self.expected


@dataclass(frozen=True)
class Definition:
    """`name` is a `Defined`, or an `Apply` whose arguments are the operator's parameters."""

    name: Term
    location: Location
    tag: str = ""
    section: str = ""
    transposed: bool = False  # written as f^T = ..., so the body is the transpose of what was written


@dataclass(frozen=True)
class Document:
    """One proof file with its inputs. `used_claims` come from the files that it names in `use`."""

    file: str
    claims: tuple[Claim, ...] = ()
    definitions: tuple[Definition, ...] = ()
    used_claims: tuple[Claim, ...] = ()
    errors: tuple[ReadError, ...] = ()
    unchecked_displays: int = 0
    warnings: tuple[ReadWarning, ...] = ()
    files: tuple[str, ...] = ()  # every file that was read for it


def zero(shape: Shape) -> Term:
    return Number(Fraction(0)) if shape == SCALAR else Zero(*shape)


def ones(size: Size) -> Term:
    return Number(Fraction(1)) if size == 1 else Ones(size)


def conditions_of_kind(term: Term, kind: Kind) -> list[Relation]:
    """What it takes for a term to be of a kind. The kernel assumes these, and a counterexample must meet them."""
    rows, columns = term.shape
    conditions = []
    if kind.sign:
        conditions.append(Relation(term, kind.sign, zero(term.shape)))
    if kind.sums and kind.sums.lines is Lines.ROWS:
        conditions.append(Relation(Multiply(term, ones(columns)), kind.sums.sign, ones(rows)))
    elif kind.sums:
        totals = ones(1) if columns == 1 else Transpose(ones(columns))
        conditions.append(Relation(Multiply(Transpose(ones(rows)), term), kind.sums.sign, totals))
    if kind.zero_or_one:
        conditions.append(Relation(Hadamard(term, term), "=", term))
    if kind.independent:
        # Full rank is that the Gram matrix has an inverse, and so that this relation has a value.
        tall = term if kind.independent is Lines.COLUMNS else Transpose(term)
        inverse = Power(Multiply(Transpose(tall), tall), -1)
        conditions.append(Relation(inverse, "=", inverse))
    if kind.form == "invertible":
        conditions.append(Relation(Power(term, -1), "=", Power(term, -1)))
    elif kind.form:
        same = Transpose(term) if kind.form == "symmetric" else Hadamard(term, Identity(rows))
        conditions.append(Relation(term, "=", same))
    if kind.definite:
        least = Multiply(term, ones(columns)) if kind.form == "diagonal" or rows == 1 else Spectral("form", term)
        conditions.append(Relation(least, kind.definite, zero(least.shape)))
    return conditions
