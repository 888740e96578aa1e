"""Exact values as text and as LaTeX. Not by sympy, which takes longer to load than most refutations take in all."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from math import prod

from flint import arb, fmpq

from etd_sym.evaluate.entrywise import map_entries
from etd_sym.evaluate.exact import ExactValue
from etd_sym.numbers.algebraic import Algebraic
from etd_sym.numbers.budget import Undecided
from etd_sym.numbers.surds import Real, Surd, Tower
from etd_sym.terms import SCALAR, Shape

ABOUT = "about "
"""Before the decimals of a number that has no exact form here, such as an eigenvalue of degree 3."""

_DIGITS = 12
_PRECISIONS = (128, 1024)
_LARGEST_DENOMINATOR = 10**6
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
    if isinstance(number := _plain(number), Algebraic):
        return ABOUT + enclosure(number).str(_DIGITS, radius=False)
    return _written(number, lambda inner: f"sqrt({number_text(inner)})", "*", "{}/{}")


def latex_number(number: Real) -> str:
    if isinstance(number := _plain(number), Algebraic):
        return rf"\text{{{ABOUT.strip()}}}\, {latex_decimals(enclosure(number), _DIGITS)}"
    return _written(number, lambda inner: rf"\sqrt{{{latex_number(inner)}}}", " ", r"\frac{{{}}}{{{}}}")


def latex_decimals(ball: arb, digits: int) -> str:
    leading, _, exponent = ball.str(digits, radius=False).partition("e")
    return leading + (exponent and rf" \times 10^{{{int(exponent)}}}")


def enclosure(number: Real) -> arb:
    """A ball that is narrow beside the number, unless that is 0 or very nearly so."""
    algebraic = Tower().as_algebraic(number)
    for precision in _PRECISIONS:
        if (ball := algebraic.ball(precision)).rel_accuracy_bits() > 4 * _DIGITS:
            break
    return ball


def as_fraction(ball: arb) -> Fraction:
    """Its middle."""
    mantissa, exponent = map(int, ball.mid().man_exp())
    return mantissa * Fraction(2) ** exponent


def _plain(number: Real) -> Real:
    """The short fraction that an algebraic number is shown to equal, and else the number."""
    if not isinstance(number, Algebraic):
        return number
    near = fmpq(*as_fraction(enclosure(number)).limit_denominator(_LARGEST_DENOMINATOR).as_integer_ratio())
    with suppress(Undecided):
        if Tower().sign(number + -near) == 0:
            return near
    return number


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
            assert not isinstance(radicand, Algebraic)
            product = whole * radicand.p * radicand.q
            outside = prod(prime ** (power // 2) for prime, power in product.factor_smooth(_SMALL_PRIME_BITS))
            whole, coefficient = int(product // outside**2), coefficient * outside / radicand.q
        terms[whole, nested] = terms.get((whole, nested), 0) + coefficient
    return {roots: coefficient for roots, coefficient in terms.items() if coefficient}
