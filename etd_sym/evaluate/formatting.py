"""Exact values as text and as LaTeX. Not by sympy, which takes longer to load than most refutations take in all."""

from collections.abc import Callable
from math import prod

from flint import fmpq

from etd_sym.evaluate.entrywise import map_entries
from etd_sym.evaluate.exact import ExactValue
from etd_sym.numbers.surds import Real, Surd
from etd_sym.terms import SCALAR, Shape

_SMALL_PRIME_BITS = 16

Roots = tuple[int, tuple[Surd, ...]]
"""The root of a whole number, times the roots of numbers that hold roots themselves."""


def format_value(value: ExactValue, shape: Shape) -> str | list[str] | list[list[str]]:
    """As in JSON output: a string, a list for a row or a column, or a list of rows."""
    rows = map_entries(number_text, value)
    if shape == SCALAR:
        return rows[0][0]
    return [entry for row in rows for entry in row] if len(shape.axes) == 1 else rows


def latex_value(value: ExactValue, shape: Shape) -> str:
    rows = map_entries(latex_number, value)
    if shape == SCALAR:
        return rows[0][0]
    return r"\begin{pmatrix} " + r" \\ ".join(" & ".join(row) for row in rows) + r" \end{pmatrix}"


def number_text(number: Real) -> str:
    return _written(number, lambda inner: f"sqrt({number_text(inner)})", "*", "{}/{}")


def latex_number(number: Real) -> str:
    return _written(number, lambda inner: rf"\sqrt{{{latex_number(inner)}}}", " ", r"\frac{{{}}}{{{}}}")


def _written(number: Real, root: Callable[[Real], str], times: str, fraction: str) -> str:
    text = ""
    for (whole, nested), coefficient in _multiplied_out(number).items():
        roots = [root(inner) for inner in (fmpq(whole), *nested) if inner != 1]
        top = times.join(roots if roots and abs(coefficient.p) == 1 else [str(abs(coefficient.p)), *roots])
        sign = (" - " if text else "-") if coefficient < 0 else (" + " if text else "")
        text += sign + (top if coefficient.q == 1 else fraction.format(top, coefficient.q))
    return text or "0"


def _multiplied_out(number: Real) -> dict[Roots, fmpq]:
    if not isinstance(number, Surd):
        return {(1, ()): number} if number else {}
    terms, radicand = _multiplied_out(number.rest), number.root.radicand
    for (whole, nested), coefficient in _multiplied_out(number.coefficient).items():
        if isinstance(radicand, Surd):
            nested += (radicand,)
        else:
            # sqrt(p/q) is sqrt(p q)/q. Only small squares are looked for under the root.
            product = whole * radicand.p * radicand.q
            outside = prod(prime ** (power // 2) for prime, power in product.factor_smooth(_SMALL_PRIME_BITS))
            whole, coefficient = int(product // outside**2), coefficient * outside / radicand.q
        terms[whole, nested] = terms.get((whole, nested), 0) + coefficient
    return {roots: coefficient for roots, coefficient in terms.items() if coefficient}
