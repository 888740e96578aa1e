"""Tables, policies and unknown functions of a counterexample, written as their author would write them."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import Any

from flint import fmpq

from etd_sym.checking.results import Value, Written
from etd_sym.evaluate.exact import ExactEvaluator, ExactValue
from etd_sym.evaluate.formatting import latex_number, latex_value, number_text
from etd_sym.numbers.surds import Real
from etd_sym.sample.dependence import is_a_table
from etd_sym.sample.trials import Coefficients
from etd_sym.sample.values import Sizes
from etd_sym.terms import (
    ACTIONS,
    STATES,
    Call,
    Entry,
    Function,
    Hadamard,
    Index,
    Multiply,
    Reduce,
    Shape,
    Size,
    Subtract,
    Symbol,
    Term,
    length,
    product_of,
    sets_of,
    subterms,
    symbols_in,
)
from etd_sym.tex.printing import latex, plain_name

_MOST_SINGLE_ENTRIES = 9  # a larger table is given a row at a time
_SIGNS_IN_TEXT = {r"\mid": "|", r"\cdot": "·", r"\left": "", r"\right": "", r"\,": " ", r"\|": "‖"}


def is_over_tuples(shape: Shape) -> bool:
    return len(shape.sets) > len(shape.axes)


def has_rows(symbol: Symbol) -> bool:
    return is_a_table(symbol) or _takes_actions(symbol)


def _takes_actions(symbol: Symbol) -> bool:
    return symbol.kind.zero_or_one and symbol.shape == Shape(STATES, ACTIONS)


def with_dots(table: Symbol) -> str:
    """As in r(\\cdot, \\cdot), which tells it from another table of its name."""
    return _entry(table, [None] * len(table.shape.sets))


def table_value(table: Symbol, value: ExactValue, sizes: Sizes) -> Value:
    """Lists within lists, for the indices as they stand in the pattern. A deterministic policy has its actions."""
    if _takes_actions(table):
        return [row.index(fmpq(1)) + 1 for row in value]
    order = [int(number) - 1 for number in dict.fromkeys(re.findall(r"#([1-9])", table.entry))]
    lengths = _lengths(table.shape.sets, sizes)
    order = order if len(order) == len(lengths) else list(range(len(lengths)))
    entries = _by_tuple(value, lengths)
    in_order = sorted(entries, key=lambda members: [members[place] for place in order])
    return _nested([number_text(entries[members]) for members in in_order], [lengths[place] for place in order])


def side_value(value: ExactValue, shape: Shape, sizes: Sizes) -> Value:
    return _nested([number_text(entry) for row in value for entry in row], _lengths(shape.sets, sizes))


def written_side(value: ExactValue, shape: Shape, sizes: Sizes) -> Written:
    """Each row after the tuple that it belongs to."""
    if len(sets_of(shape.rows)) < 2:
        value, shape = [[entry] for row in value for entry in row], Shape(product_of(shape), 1)
    labels = [f"({', '.join(map(str, members))})" for members in _tuples(_lengths(sets_of(shape.rows), sizes))]
    rows = list(zip(labels, value, strict=True))
    text = ", ".join(f"{label}: {_listed(row, [len(row)] * (shape.columns != 1)).text}" for label, row in rows)
    body = r" \\ ".join(" & ".join([f"{label} :", *map(latex_number, row)]) for label, row in rows)
    return Written(text, rf"\begin{{pmatrix}} {body} \end{{pmatrix}}")


def table_rows(table: Symbol, value: ExactValue, sizes: Sizes) -> tuple[Written, ...]:
    """As in P(· | 1, 2) = (1/2, 1/2), r(1, 2) = 3, and g(1) = 2 for the action of a deterministic policy."""
    lengths = _lengths(table.shape.sets, sizes)
    given = len(lengths) - _open_indices(table, prod(lengths))
    entries, step = [entry for row in value for entry in row], prod(lengths[given:])
    equations = []
    for place, members in enumerate(_tuples(lengths[:given])):
        row = entries[place * step : (place + 1) * step]
        if _takes_actions(table):
            action = str(row.index(fmpq(1)) + 1)
            equations.append(_equation(f"{latex(table)}({members[0]})", Written(action, action)))
        else:
            left = _entry(table, [*members, *[None] * (len(lengths) - given)])
            equations.append(_equation(re.sub(r"\)\(\\cdot\)$", ")", left), _listed(row, lengths[given:])))
    return tuple(equations)


def formula(function: Call, evaluator: ExactEvaluator) -> Written:
    """The right side of T(x) = x/2 + 1. A matrix, as an argument or a result, is the column of its rows."""
    offset, slopes, bends = Coefficients.of(function)
    sizes = evaluator.assignment.sizes
    products = [term for term in subterms(function.trial) if isinstance(term, Multiply) and term.left in slopes + bends]
    parts = [_multiple(evaluator.value(term.left), _feature(term.right, sizes)) for term in products]
    constant = [entry for row in evaluator.value(offset) for entry in row]
    summands = [part for part in parts if part]
    if any(constant) or not summands:
        summands.append(_matrix([[entry] for entry in constant]))
    return Written(*(" + ".join(each).replace(" + -", " - ") for each in zip(*summands, strict=True)))


def function_row(function: Call, evaluator: ExactEvaluator) -> Written:
    return _equation(_as_a_column(function), formula(function, evaluator))


def _open_indices(table: Symbol, entries: int) -> int:
    """How many of the last ones a dot stands for: those of a distribution, or of a vector."""
    sets = table.shape.sets
    if table.kind.sums:
        return len(sets_of(table.shape.columns)) or (1 if len(sets) == 1 else 0)
    return int(entries > _MOST_SINGLE_ENTRIES or bool(re.search(r"\)\(#[1-9]\)$", table.entry)))


def _entry(table: Symbol, members: Sequence[int | None]) -> str:
    indices = (member or Index(r"\cdot", size) for member, size in zip(members, table.shape.sets, strict=True))
    return latex(Entry(table, tuple(indices)))


def _equation(left: str, right: Written) -> Written:
    return Written(f"{_in_text(left)} = {right.text}", f"{left} = {right.latex}")


def _in_text(name: str) -> str:
    return plain_name(re.sub(r"\\(?:[A-Za-z]+|.)", lambda command: _SIGNS_IN_TEXT.get(command[0], command[0]), name))


def _lengths(sets: Sequence[Size], sizes: Sizes) -> list[int]:
    return [length(each, sizes) for each in sets]


def _tuples(lengths: Sequence[int]) -> Iterator[tuple[int, ...]]:
    return product(*(range(1, count + 1) for count in lengths))


def _by_tuple(value: ExactValue, lengths: Sequence[int]) -> dict[tuple[int, ...], Real]:
    return dict(zip(_tuples(lengths), (entry for row in value for entry in row), strict=True))


def _nested(entries: list[Any], lengths: Sequence[int]) -> Any:
    for count in reversed(lengths):
        entries = [entries[start : start + count] for start in range(0, len(entries), count)]
    return entries[0]


def _listed(entries: Sequence[Real], lengths: Sequence[int]) -> Written:
    def bracketed(item: Any, opening: str, closing: str) -> str:
        if isinstance(item, str):
            return item
        return opening + ", ".join(bracketed(each, opening, closing) for each in item) + closing

    text, typeset = (_nested([write(entry) for entry in entries], lengths) for write in (number_text, latex_number))
    return Written(bracketed(text, "(", ")"), bracketed(typeset, r"\left(", r"\right)"))


def _as_a_column(term: Term) -> str:
    return rf"\operatorname{{vec}}({latex(term)})" if len(term.shape.axes) > 1 else latex(term)


def _feature(term: Term, sizes: Sizes) -> Written:
    def around(inner: Term, text: str, typeset: str) -> Written:
        written = _feature(inner, sizes)
        return Written(text.replace("#", written.text), typeset.replace("#", written.latex))

    match term:
        case Subtract(left, right):
            return Written(
                *(f"({x} - {y})" for x, y in zip(_feature(left, sizes), _feature(right, sizes), strict=True))
            )
        case Hadamard(column, _) if length(term.shape.rows, sizes) > 1:
            return around(column, "(# ∘ #)", r"(# \odot #)")
        case Hadamard(column, _):
            return around(column, "#²", "{#}^2")
        case Function("abs", (column,)):
            return around(column, "|#|", "|#|")
        case Function("min", (column, _)):
            return around(column, "min(#, 1)", r"\min(#, 1)")
        case Function("step", (number,)):
            return around(number, "1{# > 0}", r"\mathbf{1}\{# > 0\}")
        case Reduce():
            return around(symbols_in(term)[0], "max(#)", r"\max(#)")
    (parameter,) = symbols_in(term)
    name = _as_a_column(parameter) + r"^\top" * (parameter.shape.rows == 1 != parameter.shape.columns)
    return Written(_in_text(name), name)


def _multiple(matrix: ExactValue, feature: Written) -> Written | None:
    factor = matrix[0][0]
    if not any(entry for row in matrix for entry in row):
        return None
    is_a_scaling = matrix == [[factor if i == j else fmpq(0) for j in range(len(matrix))] for i in range(len(matrix))]
    if not is_a_scaling or not isinstance(factor, fmpq):
        return Written(*(" ".join(pair) for pair in zip(_matrix(matrix), feature, strict=True)))
    sign, top = "-" * (factor < 0), f"{abs(factor.p)} " * (abs(factor.p) != 1)
    text = f"{sign}{top}{feature.text}" + f"/{factor.q}" * (factor.q != 1)
    return Written(text, (sign if abs(factor) == 1 else f"{latex_number(factor)} ") + feature.latex)


def _matrix(rows: ExactValue) -> Written:
    shape = Shape(len(rows), len(rows[0]))
    texts = [[number_text(entry) for entry in row] for row in rows]
    shown = texts if len(rows[0]) > 1 else [entry for (entry,) in texts] if len(rows) > 1 else texts[0][0]
    return Written(str(shown).replace("'", ""), latex_value(rows, shape))
