"""Which values a symbol takes. A kind is a line of data: all other code reads its fields, and none its name.

`conditions_of_kind` says what the fields mean, for the kernel and every evaluator alike.
"""

from enum import Enum, auto
from typing import Literal, NamedTuple

NOUNS = ("real", "vector", "matrix")
"""By the number of axes."""


class Lines(Enum):
    ROWS = auto()
    COLUMNS = auto()


class Sums(NamedTuple):
    """Each of the lines sums to 1, or to at most 1."""

    lines: Lines
    sign: Literal["=", "<="]


class Traits(NamedTuple):
    words: str
    axes: tuple[int, ...]  # how many it may be declared with: 0 for a real, 1 for a vector, 2 for a matrix
    is_noun: bool = False  # "distribution" stands alone, while "stochastic" needs "matrix"
    sign: Literal[">", ">="] | None = None  # of each entry against 0
    sums: Sums | None = None
    independent: Lines | None = None  # linearly, which is full rank
    zero_or_one: bool = False  # each entry is
    whole: bool = False  # no relation says that, so the kernel's atom for the symbol does
    form: Literal["symmetric", "diagonal", "invertible"] | None = None  # of a square matrix
    definite: Literal[">", ">="] | None = None  # its quadratic form against 0


class Kind(Enum):
    ANY = Traits("", (0, 1, 2))
    POSITIVE = Traits("positive", (0, 1, 2), sign=">")
    NONNEGATIVE = Traits("nonnegative", (0, 1, 2), sign=">=")
    DISTRIBUTION = Traits("distribution", (1,), is_noun=True, sign=">=", sums=Sums(Lines.COLUMNS, "="))
    POSITIVE_DISTRIBUTION = Traits("positive distribution", (1,), is_noun=True, sign=">", sums=Sums(Lines.COLUMNS, "="))
    STOCHASTIC = Traits("stochastic", (2,), sign=">=", sums=Sums(Lines.ROWS, "="))
    POSITIVE_STOCHASTIC = Traits("positive stochastic", (2,), sign=">", sums=Sums(Lines.ROWS, "="))
    DETERMINISTIC = Traits("deterministic", (2,), sign=">=", sums=Sums(Lines.ROWS, "="), zero_or_one=True)
    SUBSTOCHASTIC = Traits("substochastic", (2,), sign=">=", sums=Sums(Lines.ROWS, "<="))
    FULL_ROW_RANK = Traits("full row rank", (2,), independent=Lines.ROWS)
    FULL_COLUMN_RANK = Traits("full column rank", (2,), independent=Lines.COLUMNS)
    SYMMETRIC = Traits("symmetric", (2,), form="symmetric")
    POSITIVE_DEFINITE = Traits("positive definite", (2,), form="symmetric", definite=">")
    POSITIVE_SEMIDEFINITE = Traits("positive semidefinite", (2,), form="symmetric", definite=">=")
    DIAGONAL = Traits("diagonal", (2,), form="diagonal")
    POSITIVE_DIAGONAL = Traits("positive diagonal", (2,), form="diagonal", definite=">")
    INVERTIBLE = Traits("invertible", (2,), form="invertible")
    NATURAL = Traits("natural", (0,), is_noun=True, sign=">=", whole=True)
    # The coefficients of an unknown function's trial formula. No author declares them, and they are drawn otherwise.
    SLOPE = Traits("slope", ())
    BEND = Traits("bend", ())

    def __init__(self, *_: object):
        traits = Traits(*self.value)
        self.words, self.axes, self.is_noun = traits.words, traits.axes, traits.is_noun
        self.sign, self.sums, self.zero_or_one, self.whole = traits.sign, traits.sums, traits.zero_or_one, traits.whole
        self.independent, self.form, self.definite = traits.independent, traits.form, traits.definite

    @property
    def is_free(self) -> bool:
        """Whether it asks nothing of a value."""
        return self.value == Traits(self.words, self.axes, self.is_noun)

    def phrase(self, axes: int) -> str:
        """What declares it, as in "positive vector"."""
        return self.words if self.is_noun else f"{self.words} {NOUNS[axes]}".lstrip()
