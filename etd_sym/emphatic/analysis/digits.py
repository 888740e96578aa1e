"""mpmath numbers that keep their own precision when they are printed, computed with or pickled."""

from functools import cache
from typing import Any

import mpmath


@cache
def context_with(digits: int) -> Any:
    """Each context of mpmath makes a class for its numbers, which is no `mpmath.mpf` and which pickle cannot find."""
    context = mpmath.MPContext()
    context.dps = digits
    number: Any = type("mpf", (mpmath.mpf,), {"context": context})
    number.__reduce__ = lambda value: (_restored, (digits, value._mpf_))
    number._ctxdata = [number, *context.mpf._ctxdata[1:]]  # the class and the precision of the results of arithmetic
    context.mpf = number
    return context


def _restored(digits: int, parts: tuple[int, ...]) -> Any:
    return context_with(digits).make_mpf(parts)
