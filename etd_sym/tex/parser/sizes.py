"""Working out the sizes that a formula leaves to its context: those of I, 1, 0, bound indices and parameters."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager

from etd_sym.terms import SCALAR, STATES, Shape, Size, Term, substitute
from etd_sym.tex.tokens import ReadFailure


class Sizes:
    """Unifies sizes. An open size is named "?1", "?2" and so on, after the place in the formula that it belongs to."""

    def __init__(self, fixed: Mapping[str, int], solution: Mapping[Hashable, Size | ReadFailure] | None = None):
        # A size fixed at 1 is kept apart from 1, or a vector would pass for a scalar.
        self._fixed = {name: number for name, number in fixed.items() if number != 1}
        self._solution = solution
        self._open: dict[Hashable, str] = {}
        self._defaults: dict[Size, Size] = {}
        self._links: dict[Size, Size] = {}
        self.seen: set[Size] = set()  # the sizes of the parts that were read

    def at(self, place: Hashable, default: Size = STATES) -> Size:
        if self._solution is not None:
            if isinstance(size := self._solution.get(place, default), ReadFailure):
                raise size
            return size
        size = self._open.setdefault(place, f"?{len(self._open)}")
        self._defaults[size] = default
        return size

    def solution(self) -> dict[Hashable, Size | ReadFailure]:
        return {place: self.likely(size) for place, size in self._open.items()}

    def is_open(self, size: Size) -> bool:
        return self.resolve(size) in self._defaults

    def unsettled(self) -> list[Hashable]:
        """The places that nothing in the formula gives a size."""
        return [place for place, size in self._open.items() if self.is_open(size) and self.likely(size) == STATES]

    def resolve(self, size: Size) -> Size:
        while size in self._links:
            size = self._links[size]
        return size

    def likely(self, size: Size) -> Size:
        """The size, or its default if nothing has settled it yet."""
        size = self.resolve(size)
        return self._defaults.get(size, size)

    def number(self, size: Size) -> int | None:
        size = self.resolve(size)
        return size if isinstance(size, int) else self._fixed.get(size)

    def shape(self, term: Term) -> Shape:
        return Shape(*map(self.resolve, term.shape))

    def is_scalar(self, term: Term) -> bool:
        return self.shape(term) == SCALAR

    def settle(self, term: Term) -> Term:
        """The term, with its open sizes filled in if one of them turned out to be 1."""
        if term.shape == SCALAR or len(self.shape(term).axes) == len(term.shape.axes):
            return term
        return substitute(term, {}, sizes={size: self.resolve(size) for size in self._links})

    def fit(self, first: tuple[Size, ...], second: tuple[Size, ...]) -> bool:
        """Make the sizes equal in pairs, or change nothing."""
        before = dict(self._links)
        if all(self._unify(*pair) for pair in zip(first, second, strict=True)):
            return True
        self._links = before
        return False

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If it fails, what it has found is forgotten."""
        before = dict(self._open), dict(self._defaults), dict(self._links), set(self.seen)
        try:
            yield
        except Exception:
            self._open, self._defaults, self._links, self.seen = before
            raise

    def _unify(self, first: Size, second: Size) -> bool:
        first, second = self.resolve(first), self.resolve(second)
        if first == second:
            return True
        if first not in self._defaults or self._defaults.get(second) == 1:
            first, second = second, first
        if first in self._defaults:
            self._links[first] = second
            return True
        return self.number(first) is not None and self.number(first) == self.number(second)

    def describe(self, shape: Shape) -> str:
        rows, columns = ("?" if size in self._defaults else size for size in map(self.resolve, shape))
        if (rows, columns) == SCALAR:
            return "a scalar"
        noun = "column" if columns == 1 else "row" if rows == 1 else "matrix"
        return f"a {noun} ({rows} by {columns})"
