"""Working out the sizes that a formula leaves to its context: those of I, 1, 0, bound indices and parameters."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from etd_sym.terms import SCALAR, STATES, Shape, Size, Term, substitute, sum_of
from etd_sym.terms.sizes import blocks_of, names_of
from etd_sym.tex.parser.items import Item, Items, split, texts, whole_number
from etd_sym.tex.parser.limits import MAX_FIXED_SIZE, MAX_SIZE_SUMMANDS
from etd_sym.tex.tokens import ReadFailure


class Stack(NamedTuple):
    """The heights of the rows of a block matrix, or the widths of its columns."""

    owner: Item
    axis: int
    extents: tuple[Size, ...]
    only_zeros: bool  # are in the lines whose extent is open


class Sizes:
    """Unifies sizes. An open size is named "?1", "?2" and so on, after the place in the formula that it belongs to."""

    def __init__(self, fixed: Mapping[str, int], solution: Mapping[Hashable, Size | ReadFailure] | None = None):
        # A size fixed at 1 is kept apart from 1, or a vector would pass for a scalar.
        self._fixed = {name: number for name, number in fixed.items() if number != 1}
        self._solution = solution
        self._open: dict[Hashable, str] = {}
        self._defaults: dict[Size, Size] = {}
        self._links: dict[Size, Size] = {}
        self._stacks: dict[Stack, Size] = {}  # those with an open extent, and their totals
        self._partitions: set[tuple[Size, ...]] = set()  # the extents of the others
        self._unknown: dict[Size, ReadFailure] = {}
        self.seen: set[Size] = set()  # the sizes of the parts that were read

    def at(self, place: Hashable, default: Size = STATES) -> Size:
        if self._solution is not None:
            if isinstance(size := self._solution.get(place, default), ReadFailure):
                raise size
            return size
        size = self._open.setdefault(place, f"?{len(self._open)}")
        self._defaults[size] = default
        return size

    @property
    def is_first_reading(self) -> bool:
        """Whether a second one follows, with every size known."""
        return bool(self._open)

    def solution(self) -> dict[Hashable, Size | ReadFailure]:
        return {place: self._unknown.get(self.resolve(size)) or self.likely(size) for place, size in self._open.items()}

    def stacked(self, stack: Stack) -> Size:
        """The sum of the extents, which is open while one of them is."""
        if not any(map(self.is_open, stack.extents)):
            self._partitions.add(stack.extents)
            return sum_of(stack.extents)
        if len(stack.extents) == 1:
            return stack.extents[0]
        return self._stacks.setdefault(stack, self.at((stack.owner, stack.axis, "total"), default=len(stack.extents)))

    @property
    def has_open_blocks(self) -> bool:
        return any(self.is_open(extent) for stack in self._stacks for extent in stack.extents)

    def close_blocks(self, declared: Collection[Size], partitions: Iterable[tuple[Size, ...]]) -> None:
        """Sizes the blocks that their context leaves open, where the file leaves them one choice."""
        partitions, stacked = {*partitions, *self._partitions}, [size for size in declared if blocks_of(size)[1:]]
        for stack, total in self._stacks.items():
            if stack.only_zeros and len(sums := [each for each in stacked if self._share(stack, each)]) == 1:
                self.fit((total,), (*sums,))
            alike = [each for each in partitions if sum_of(each) == self.resolve(total) and self._allows(stack, each)]
            if len(alike) == 1:  # blocks of one whole are cut in one way
                self.fit(stack.extents, alike[0])
            sizes = self._sizes_about(stack, declared) if self.is_open(total) else set()
            wanted = "" if self.is_open(total) else f", where they have to add up to {self.resolve(total)}"
            for extent in filter(self.is_open, stack.extents):
                if len(sizes) != 1 or not self.fit((extent,), (*sizes,)):
                    self._unknown[self.resolve(extent)] = stack.owner.failure(
                        f"nothing gives one of these blocks its size{wanted}; write I_k or 0_{{k \\times m}}"
                    )

    def _allows(self, stack: Stack, extents: tuple[Size, ...]) -> bool:
        before = dict(self._links)
        fits = len(extents) == len(stack.extents) and all(map(self._unify, stack.extents, extents))
        self._links = before
        return fits

    def _sizes_about(self, stack: Stack, declared: Collection[Size]) -> set[Size]:
        """Those of the other blocks, unless the formula has several; with none, those of the formula or the file."""
        own = {size for size in map(self.resolve, stack.extents) if not self.is_open(size)} - {1}
        known = [self.resolve(size) for size in (*own, *self.seen) if not self.is_open(size)]
        names: set[Size] = {name for size in known for name in names_of(size)}
        return own if own and len(names) <= 1 else names or {name for size in declared for name in names_of(size)}

    def _share(self, stack: Stack, total: Size) -> Size | None:
        """The size that each open extent must have, if they all must have the same."""
        extents = [*map(self.resolve, stack.extents)]
        unknown = [each for each in extents if self.is_open(each)]
        left = _counted([total])
        left.subtract(_counted(each for each in extents if each not in unknown))
        if not unknown or min(left.values()) < 0 or not +left or any(n % len(unknown) for n in left.values()):
            return None
        if len({*unknown}) > 1 and left.total() != len(unknown):
            return None
        return sum_of(size for size, count in left.items() for _ in range(count // len(unknown)))

    def _balance(self) -> None:
        """Each total is the sum of its extents. Where that fails, the second reading says so."""
        before = None
        while self._stacks and before != len(self._links):
            before = len(self._links)
            for stack, total in self._stacks.items():
                if not any(map(self.is_open, stack.extents)):
                    self._unify(total, sum_of(map(self.resolve, stack.extents)))
                elif not self.is_open(total) and (share := self._share(stack, self.resolve(total))):
                    for extent in filter(self.is_open, stack.extents):
                        self._unify(extent, share)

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
            self._balance()
            return True
        self._links = before
        return False

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If it fails, what it has found is forgotten."""
        before = dict(self._open), dict(self._defaults), dict(self._links), set(self.seen), dict(self._stacks)
        try:
            yield
        except Exception:
            self._open, self._defaults, self._links, self.seen, self._stacks = before
            raise

    def _unify(self, first: Size, second: Size) -> bool:
        first, second = self.resolve(first), self.resolve(second)
        if first == second:
            return True
        if first not in self._defaults or self._firmness(second) < max(self._firmness(first), 1):
            first, second = second, first
        if first in self._defaults:
            self._links[first] = second
            return True
        return self.number(first) is not None and self.number(first) == self.number(second)

    def _firmness(self, size: Size) -> int:
        """Of two open sizes, one keeps its default. A count of entries as written outweighs the number of states."""
        default = self._defaults.get(size)
        return 3 if default is None else 0 if default == 1 else 1 if default == STATES else 2

    def describe(self, shape: Shape) -> str:
        rows, columns = ("?" if size in self._defaults else size for size in map(self.resolve, shape))
        if (rows, columns) == SCALAR:
            return "a scalar"
        noun = "column" if columns == 1 else "row" if rows == 1 else "matrix"
        return f"a {noun} ({rows} by {columns})"


def sum_written(items: Items, size_named: Callable[[Items], Size | None]) -> Size | None:
    """The size that `2d`, `k + m` or `(d + 1)` stands for, if it is within the limits."""
    summands: list[Size] = []
    for part in split(items[0].inside if texts(items) == ["("] else items, "+"):
        count = whole_number(part[:1])
        rest = part if count is None else part[1:]
        size = size_named(rest) if rest else count
        if not size or count == 0 or (count or 1) > (MAX_SIZE_SUMMANDS if rest else MAX_FIXED_SIZE):
            return None
        summands += [size] * ((count or 1) if rest else 1)
    return total if is_within_limits(total := sum_of(summands)) else None


def is_within_limits(size: Size) -> bool:
    summands = blocks_of(size)
    return len(summands) <= MAX_SIZE_SUMMANDS and all(isinstance(n, str) or n <= MAX_FIXED_SIZE for n in summands)


def _counted(sizes: Iterable[Size]) -> Counter[Size]:
    """How often each name is a summand. A number counts as so many ones."""
    summands = (each for size in sizes for each in blocks_of(size))
    return Counter(each for size in summands for each in ([1] * size if isinstance(size, int) else [size]))
