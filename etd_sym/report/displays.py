"""Equations that fit the page of a plain article, with amsmath alone.

One that is too wide for a display is set as a paragraph, which TeX breaks across lines and pages. Only the parts that
are narrow enough stay in two dimensions, since TeX breaks nothing within a fraction, a root or growing brackets.
"""

import re
from collections.abc import Callable, Mapping
from itertools import islice

import sympy

from etd_sym.emphatic.printing import to_latex

# In points, at 10 pt. The text of an article is 345 wide.
MAX_DISPLAY_WIDTH = 320
MAX_UNBROKEN_WIDTH = 180
MAX_ROWS = 16
DIGITS_IN_A_GROUP = 10
# A form with more nodes is sure to be too wide, and is not printed just to be measured.
MAX_NODES_ON_A_LINE = 400

_TOKEN = re.compile(r"\\\\(?:\[\w+\])?|\\(?:begin|end)\{\w+\}|\\[a-zA-Z]+|\S")
_WIDTHS = {"+": 13, "-": 13, "=": 14, r"\approx": 14, r"\cdot": 8, r"\min": 19, r"\sqrt": 11, "^": 0, "_": 0}
_WIDTHS |= {r"\left": 3, r"\right": 3, r"\text": 0, r"\begin{pmatrix}": 10, r"\end{pmatrix}": 10, "m": 9}
_BREAK = "\\allowbreak\n"


def exact(name: str, value: sympy.Expr) -> str:
    whole = _within(value, MAX_DISPLAY_WIDTH - _width(f"{name} ="))
    return _display(f"{name} = {whole}") if whole else _paragraph(f"{name} = {_broken(value)}")


def rounded(name: str, decimal: str) -> str:
    line = rf"{name} \approx {decimal}"
    return _display(line) if _width(line) <= MAX_DISPLAY_WIDTH else _paragraph(_with_breaks_in_digits(line))


def exact_column(name: str, column: sympy.MatrixBase) -> list[str]:
    room = MAX_DISPLAY_WIDTH - _width(rf"{name} = \begin{{pmatrix}}\end{{pmatrix}}")
    if len(column) <= MAX_ROWS and all(_within(entry, room) for entry in column):
        return [_display(f"{name} = {_as_written(column)}")]
    return _entry_by_entry(name, dict(enumerate(column)), exact)


def rounded_column(name: str, decimals: Mapping[int, str]) -> list[str]:
    """`decimals` is by position, and dots stand for those left out."""
    rows = [text if not index or index - 1 in decimals else rf"\vdots \\ {text}" for index, text in decimals.items()]
    opening, closing = rf"{name} \approx \begin{{pmatrix}}", r"\end{pmatrix}"
    if _width(opening + closing) + max(map(_width, decimals.values())) <= MAX_DISPLAY_WIDTH:
        return [_display(opening + r" \\ ".join(rows) + closing)]
    return _entry_by_entry(name, decimals, rounded)


def _entry_by_entry(name: str, entries: Mapping[int, object], equation: Callable[..., str]) -> list[str]:
    return [equation(f"[{name}]_{{{index + 1}}}", entry) for index, entry in entries.items()]


def _display(formula: str) -> str:
    return rf"\[ {formula} \]"


def _paragraph(formula: str) -> str:
    opening = r"\begin{flushleft}\hangindent=2em \lineskiplimit=3pt \lineskip=3pt"
    return "\n".join([opening, rf"$\displaystyle {formula}$", r"\end{flushleft}"])


def _as_written(value: sympy.Basic) -> str:
    with sympy.evaluate(False):
        return to_latex(value)


def _within(value: sympy.Expr, room: float) -> str | None:
    """Its LaTeX, if that is no wider."""
    if next(islice(sympy.preorder_traversal(value), MAX_NODES_ON_A_LINE, None), None) is not None:
        return None
    text = _as_written(value)
    return text if _width(text) <= room else None


def _width(latex: str) -> float:
    """An estimate on the generous side, since scripts count at full size."""
    tokens = iter(_TOKEN.findall(latex))

    def group() -> float:
        total = 0.0
        for token in tokens:
            if token == "}":
                break
            total += width_from(token)
        return total

    def width_from(token: str) -> float:
        if token == "{":
            return group()
        if token in (r"\frac", r"\dfrac"):
            return 3 + max(width_from(next(tokens)), width_from(next(tokens)))
        return _WIDTHS.get(token, 9 if token.isupper() else 6.5 if token[-1].isalpha() else 5)

    return group()


def _broken(value: sympy.Expr) -> str:
    """With places to break a line. Each is also a new line of the source, whose length TeX limits too."""
    if text := _within(value, MAX_UNBROKEN_WIDTH):
        return text
    if value.is_Add:
        ascending = value.as_ordered_terms()[::-1]
        terms = map(_broken, sorted(ascending, key=lambda term: not term.is_number))
        return "\n".join(term if term.startswith("-") else f"+ {term}" for term in terms).removeprefix("+ ")
    if isinstance(value, sympy.Min):
        return r"\min\bigl(" + f",{_BREAK}".join(map(_broken, value.args)) + r"\bigr)"
    if value.is_Pow and not value.exp.is_negative:
        return rf"\bigl({_broken(value.base)}\bigr)^{{{value.exp}}}"
    if value.is_Mul or value.is_Pow or (value.is_Rational and not value.is_Integer):
        return _broken_quotient(value)
    return _with_breaks_in_digits(_as_written(value))


def _broken_quotient(value: sympy.Expr) -> str:
    sign, above, below = 1, [], []
    for factor in sympy.Mul.make_args(value):
        if factor.is_Rational:
            sign *= -1 if factor.p < 0 else 1
            above.append(sympy.Integer(abs(factor.p)))
            below.append(sympy.Integer(factor.q))
        elif factor.is_Pow and factor.exp.is_negative:
            below.append(factor.base if factor.exp == -1 else sympy.Pow(factor.base, -factor.exp, evaluate=False))
        else:
            above.append(factor)
    above, below = ([factor for factor in part if factor != 1] for part in (above, below))
    numerator = ("-" if sign < 0 else "") + (_product(above) or "1")
    if not below:
        return numerator
    return (
        rf"{numerator} \mathbin{{\big/}}" + "\n" + (_product(below) if len(below) == 1 else _bracketed(_product(below)))
    )


def _product(factors: list[sympy.Expr]) -> str:
    texts = (_bracketed(_broken(factor)) if factor.is_Add or factor.is_Mul else _broken(factor) for factor in factors)
    return " \\cdot\n".join(texts)


def _bracketed(latex: str) -> str:
    return rf"\bigl({latex}\bigr)"


def _with_breaks_in_digits(latex: str) -> str:
    return re.sub(rf"\d{{{DIGITS_IN_A_GROUP}}}(?=\d)", lambda digits: digits[0] + _BREAK, latex)
