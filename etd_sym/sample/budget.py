"""What it costs to evaluate terms, in the units in which searches count their effort."""

from collections.abc import Mapping
from functools import lru_cache
from math import lcm, log2, prod

from etd_sym import terms as nodes
from etd_sym.numbers.budget import Budget as Budget
from etd_sym.terms import (
    Array,
    Assignment,
    Limit,
    Symbol,
    Term,
    children,
    free_indices,
    length,
    subterms,
    symbols_in,
)

SECOND = 100_000
"""About as many units of effort as one core gets through in a second."""

MAX_EXACT_COST = 2 * SECOND
"""Values that would take more than this to evaluate are passed over."""

_GROWTH = 1.5  # of the time for a product, with the length of the numbers
_LIMIT_COST = SECOND // 200

# For each row of a matrix whose eigenvalues are worked out: exactly, and in floats for one of a stack.
_EXACT_SPECTRUM_COST = 25
_FLOAT_SPECTRUM_COST = 0.05


def evaluation_cost(terms: tuple[Term, ...], sizes: Mapping[str, int]) -> float:
    return _evaluation_cost(terms, tuple(sizes.items()))


@lru_cache(maxsize=1024)
def _evaluation_cost(terms: tuple[Term, ...], size_items: tuple[tuple[str, int], ...]) -> float:
    sizes = dict(size_items)
    cost = 2.0
    for term in subterms(*terms):
        repeats = prod(length(index.size, sizes) for index in free_indices(term))
        entries = prod(length(size, sizes) for size in term.shape)
        cost += repeats * (_LIMIT_COST if isinstance(term, Limit) else 0.7 + entries / 30)
    return cost


def exact_cost(terms: tuple[Term, ...], assignment: Assignment) -> float:
    """As `evaluation_cost`, and what long numbers add to it, as in a high power of a large matrix."""
    values = assignment.values
    # Rounding to powers of two lets most calls share a result.
    bits = tuple((each, 2 ** round(log2(_bits(values[each])))) for each in _symbols(terms) if each in values)
    size_items = tuple(assignment.sizes.items())
    spectra = _EXACT_SPECTRUM_COST * _rows_of_spectra(terms, size_items, exactly=True)
    return _evaluation_cost(terms, size_items) + _long_number_cost(terms, size_items, bits) + spectra


def spectra_cost(terms: tuple[Term, ...], sizes: Mapping[str, int], count: int) -> float:
    """What eigenvalues add in floats for so many values at once, as LAPACK takes the matrices one by one."""
    return _FLOAT_SPECTRUM_COST * count * _rows_of_spectra(terms, tuple(sizes.items()), exactly=False)


@lru_cache(maxsize=1024)
def _rows_of_spectra(terms: tuple[Term, ...], size_items: tuple[tuple[str, int], ...], exactly: bool) -> int:
    """Each entry of a root is an irrational number of its own, so a root counts more."""
    sizes, count = dict(size_items), 0
    for term in subterms(*terms):
        if isinstance(term, nodes.Spectral) and (rows := length(term.operand.shape.rows, sizes)) > 1:
            repeats = prod(length(index.size, sizes) for index in free_indices(term))
            count += repeats * rows * (1 if term.operation != "root" else rows if exactly else 2)
    return count


@lru_cache(maxsize=1024)
def _symbols(terms: tuple[Term, ...]) -> list[Symbol]:
    return symbols_in(*terms)


def _bits(value: Array) -> int:
    """Of the longest numerator over a common denominator."""
    common = lcm(*{entry.denominator for entry in value.flat})
    return common.bit_length() + max(entry.numerator.bit_length() for entry in value.flat)


@lru_cache(maxsize=4096)
def _long_number_cost(
    terms: tuple[Term, ...], size_items: tuple[tuple[str, int], ...], bits: tuple[tuple[Symbol, int], ...]
) -> float:
    given = dict(bits)
    words: list[float] = []
    cost = 0.0
    for term, operations, places in _steps(terms, size_items):
        if isinstance(term, Symbol):
            words.append(given.get(term, 0) / 64)
        else:
            words.append(min(_words(term, [words[each] for each in places]), 1e12))
        cost += operations * words[-1] ** _GROWTH
    return cost / 100


@lru_cache(maxsize=1024)
def _steps(terms: tuple[Term, ...], size_items: tuple[tuple[str, int], ...]) -> list[tuple[Term, float, list[int]]]:
    """Each subterm, its operations, and where in the list its children are."""
    sizes, places = dict(size_items), {term: place for place, term in enumerate(subterms(*terms))}
    return [(term, _operations(term, sizes), [places[child] for child in children(term)]) for term in places]


def _operations(term: Term, sizes: Mapping[str, int]) -> float:
    rows, columns = (length(size, sizes) for size in term.shape)
    if isinstance(term, nodes.Power):
        return rows * columns * (1 + rows / 8) * (abs(term.exponent).bit_length() + 3 * (term.exponent < 0))
    return rows * columns


def _words(term: Term, of_children: list[float]) -> float:
    """About how many machine words its numbers take. Only the effort depends on it, so any other node adds none."""
    match term:
        case nodes.Multiply() | nodes.Divide() | nodes.Hadamard() | nodes.Inner():
            return sum(of_children)
        case nodes.Power(_, exponent):
            return abs(exponent) * of_children[0]
    return max(of_children, default=0)
