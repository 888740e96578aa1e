"""How large a formula may be. Later stages recurse over terms and multiply them out."""

from functools import lru_cache

from etd_sym.terms import Location, Power, Term, children
from etd_sym.tex.tokens import ReadFailure

MAX_TOKENS = 20_000
MAX_LINES = 200
MAX_NESTING = 40
MAX_DIGITS = 300
MAX_EXPONENT = 1000
MAX_FIXED_SIZE = 64
MAX_LITERAL_SIDE = 32
MAX_BLOCKS = 6
MAX_SIZE_SUMMANDS = 8
MAX_BOUND_INDICES = 6
MAX_SUMMANDS = 64
MAX_SUMMANDS_IN_ALL = 500
MAX_PARAMETERS = 3
MAX_TABLE_INDICES = 4
MAX_ITERATIONS = 16
MAX_TABLE_ENTRIES = 65_536
MAX_PATTERN_TRIES = 3_000
MAX_PATTERNS = 200
MAX_TERM_DEPTH = 100
MAX_TERM_SIZE = 200_000


def check_nesting(depth: int, location: Location) -> None:
    if depth > MAX_NESTING:
        raise ReadFailure(location, f"the formula is nested more than {MAX_NESTING} deep; name a part with `define`")


def check_size(term: Term, location: Location) -> Term:
    depth, size = _measure(term)
    if depth > MAX_TERM_DEPTH:
        problem = f"more than {MAX_TERM_DEPTH} operations in a row"
    elif size > MAX_TERM_SIZE:
        problem = f"more than {MAX_TERM_SIZE:,} parts"
    else:
        return term
    raise ReadFailure(location, f"with its definitions and powers written out, the formula has {problem}")


@lru_cache(maxsize=1 << 16)
def _measure(term: Term) -> tuple[int, int]:
    """Its depth and size, with its definitions and powers written out."""
    depth = size = 0
    for own_depth, own_size in map(_measure, children(term)):
        depth, size = max(depth, own_depth), size + own_size
    return 1 + depth, 1 + size * (max(1, abs(term.exponent)) if isinstance(term, Power) else 1)
