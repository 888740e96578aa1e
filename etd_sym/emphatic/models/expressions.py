"""The entries of a model: numbers, and arithmetic on named symbols. Text is parsed and never run."""

import ast
import math
import numbers
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from etd_sym.errors import InputError

MAX_LENGTH = 1000
MAX_DEPTH = 100
MAX_EXPONENT = 100
MAX_TERMS = 2000
MAX_DECIMAL_EXPONENT = 400
MAX_BITS = 10_000

_TYPOGRAPHY = str.maketrans({"^": "**", "−": "-", "×": "*", "·": "*"})
_NOT_NUMBERS = {"nan", "inf", "infinity", "true", "false", "none", "null", "n/a"}
_GRAMMAR = "write numbers and names joined by + - * / ^ and parentheses, with a point for decimals"


@dataclass(frozen=True)
class Parameter:
    """`symbol` is the caller's own sympy symbol, kept so that results can be substituted into."""

    name: str
    symbol: Any = None


@dataclass(frozen=True)
class Sum:
    parts: tuple["Entry", ...]


@dataclass(frozen=True)
class Product:
    parts: tuple["Entry", ...]


@dataclass(frozen=True)
class WholePower:
    base: "Entry"
    exponent: int


@dataclass(frozen=True)
class Irrational:
    """A constant such as sympy's sqrt(2), which only a model in floats can hold."""

    text: str
    rounded: float


Formula = Irrational | Parameter | Sum | Product | WholePower
Entry = Fraction | float | Formula


def read_entry(given: Any) -> Entry:
    if isinstance(given, Fraction):
        return given
    if isinstance(given, bool | np.bool_):
        raise InputError(f"{str(given).lower()} is not a number: write {int(given)}")
    if isinstance(given, float | np.floating):
        if not math.isfinite(given):
            raise InputError(f"{given} is not a finite number")
        return float(given)
    if isinstance(given, numbers.Rational):
        return _fraction(int(given.numerator), int(given.denominator))
    if isinstance(given, Decimal):
        return _from_decimal(given)
    if isinstance(given, str):
        return _parse(given)
    if getattr(given, "is_scalar", False) and hasattr(given, "free_symbols"):
        return _limited(_from_sympy(given))
    if isinstance(given, np.ndarray) and given.ndim == 0:
        return read_entry(given.item())
    raise InputError(f"expected a number, found {describe(given)}")


def describe(given: Any) -> str:
    if isinstance(given, list | tuple | np.ndarray):
        return "a list"
    if isinstance(given, numbers.Number):
        return "a single value"
    return "nothing" if given is None else f"a value of type {type(given).__name__}"


def canonical_name(name: str) -> str:
    """One spelling for each symbol: ε is `epsilon`, and λ and `lambda` are `lam`."""
    spelt = re.sub("[α-ω]", _spell_letter, unicodedata.normalize("NFKC", name.strip()))
    return "lam" if spelt == "lambda" else spelt


def shown_name(name: str) -> str:
    return "lambda" if name == "lam" else name


def names_in(entry: Entry) -> Iterator[Parameter]:
    return (leaf for leaf in _leaves(entry) if isinstance(leaf, Parameter))


def irrationals_in(entry: Entry) -> Iterator[Irrational]:
    return (leaf for leaf in _leaves(entry) if isinstance(leaf, Irrational))


def is_rounded(entry: Entry) -> bool:
    """Whether it holds a number that stands for no known fraction."""
    return any(
        isinstance(leaf, Irrational) or (isinstance(leaf, float) and intended_fraction(leaf) is None)
        for leaf in _leaves(entry)
    )


def _leaves(entry: Entry) -> Iterator[Entry]:
    match entry:
        case Sum(parts) | Product(parts):
            for part in parts:
                yield from _leaves(part)
        case WholePower(base):
            yield from _leaves(base)
        case _:
            yield entry


def evaluate(entry: Entry, value_of: Callable[[str], Any]) -> Any:
    """A Fraction, or a sympy expression if `value_of` gives one."""
    match entry:
        case Parameter(name):
            return value_of(name)
        case Sum(parts):
            return sum(evaluate(part, value_of) for part in parts)
        case Product(parts):
            return math.prod(evaluate(part, value_of) for part in parts)
        case WholePower(base, exponent):
            return _power(evaluate(base, value_of), exponent)
        case Irrational(_, rounded):
            return Fraction(rounded)
        case float():
            return intended_fraction(entry) or Fraction(repr(entry))
    return entry


@lru_cache(maxsize=4096)
def intended_fraction(number: float) -> Fraction | None:
    """The short decimal or simple fraction that this float is the rounding of, if there is one."""
    if float(f"{number:.12g}") == number:
        return Fraction(repr(number))
    simple = Fraction(number).limit_denominator(10**4)
    return simple if float(simple) == number and abs(number) < 10**4 else None


def _spell_letter(letter: re.Match[str]) -> str:
    return unicodedata.name(letter[0]).split()[-1].lower().replace("lamda", "lambda")


@lru_cache(maxsize=4096)
def _fraction(numerator: int, denominator: int) -> Fraction:
    if max(numerator.bit_length(), denominator.bit_length()) > MAX_BITS:
        raise InputError(f"a number has more than {MAX_BITS} bits")
    return Fraction(numerator, denominator)


def _from_decimal(number: Decimal) -> Fraction:
    if not number.is_finite():
        raise InputError(f"{number} is not a finite number")
    if abs(number.adjusted()) > MAX_DECIMAL_EXPONENT or len(str(number)) > MAX_LENGTH:
        raise InputError(f"a decimal may have {MAX_LENGTH} digits and an exponent up to {MAX_DECIMAL_EXPONENT}")
    return _fraction(*number.as_integer_ratio())


def _power(base: Any, exponent: int) -> Any:
    if isinstance(base, Fraction):
        bits = max(base.numerator.bit_length(), base.denominator.bit_length())
        if bits * abs(exponent) > MAX_BITS:
            raise InputError(f"a power has more than {MAX_BITS} bits")
    if exponent < 0 and (base if isinstance(base, Fraction) else base.cancel()) == 0:
        raise InputError("division by zero")
    return base**exponent


@lru_cache(maxsize=4096)
def _parse(text: str) -> Entry:
    if len(text) > MAX_LENGTH:
        raise InputError(f"an expression may have {MAX_LENGTH} characters, and this has {len(text)}")
    if text.strip().lower() in _NOT_NUMBERS:
        raise InputError(f'"{text}" is not a finite number')
    source = re.sub(r"\blambda\b", "lam", " ".join(text.translate(_TYPOGRAPHY).split()))
    try:
        # Python's parser warns about text such as "1or", which is refused in any case.
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.replace("#", "?"), mode="eval")
        return _limited(_from_syntax(tree.body, source, depth=0))
    except InputError as error:
        raise InputError(f'cannot read "{text}": {error}') from None
    except (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError):
        raise InputError(f'cannot read "{text}": {_GRAMMAR}') from None


def _from_syntax(node: ast.expr, source: str, depth: int) -> Entry:
    if depth > MAX_DEPTH:
        raise InputError(f"it is more than {MAX_DEPTH} operations deep")

    def read(child: ast.expr) -> Entry:
        return _from_syntax(child, source, depth + 1)

    match node:
        case ast.Constant(value) if type(value) in (int, float):
            return _from_decimal(Decimal(ast.get_source_segment(source, node) or ""))
        case ast.Name(name) if name.lower() in _NOT_NUMBERS:
            raise InputError(f"{name} is not a finite number")
        case ast.Name(name):
            return Parameter(canonical_name(name))
        case ast.UnaryOp(ast.UAdd(), operand):
            return read(operand)
        case ast.UnaryOp(ast.USub(), operand):
            return _negated(read(operand))
        case ast.BinOp(left, ast.Add(), right):
            return _folded(Sum((read(left), read(right))))
        case ast.BinOp(left, ast.Sub(), right):
            return _folded(Sum((read(left), _negated(read(right)))))
        case ast.BinOp(left, ast.Mult(), right):
            return _folded(Product((read(left), read(right))))
        case ast.BinOp(left, ast.Div(), right):
            return _folded(Product((read(left), _raised(read(right), Fraction(-1)))))
        case ast.BinOp(left, ast.Pow(), right):
            return _raised(read(left), read(right))
    raise InputError(_GRAMMAR)


def _from_sympy(expression: Any) -> Entry:
    if expression.is_Symbol:
        name = canonical_name(expression.name)
        return Parameter(name, expression if name == expression.name else None)
    if expression.is_Rational:
        return _fraction(expression.p, expression.q)
    if expression.is_number and expression.is_real:
        rounded = float(expression)
        if expression.is_Float or not math.isfinite(rounded):
            return read_entry(rounded)
        return Irrational(str(expression), rounded)
    if expression.is_Add or expression.is_Mul:
        parts = tuple(_from_sympy(part) for part in expression.args)
        return Sum(parts) if expression.is_Add else Product(parts)
    if expression.is_Pow:
        return _raised(_from_sympy(expression.base), _from_sympy(expression.exp))
    raise InputError(f"{expression} is neither a real number nor a quotient of polynomials")


def _negated(entry: Entry) -> Entry:
    return _folded(Product((Fraction(-1), entry)))


def _raised(base: Entry, exponent: Entry) -> Entry:
    if not isinstance(exponent, Fraction) or exponent.denominator != 1 or abs(exponent) > MAX_EXPONENT:
        raise InputError(f"an exponent must be a whole number from -{MAX_EXPONENT} to {MAX_EXPONENT}")
    return _folded(WholePower(base, int(exponent)))


def _folded(formula: Formula) -> Entry:
    return formula if any(names_in(formula)) else read_entry(evaluate(formula, Fraction))


def _limited(entry: Entry) -> Entry:
    _expanded_size(entry)
    return entry


def _expanded_size(entry: Entry) -> tuple[int, int]:
    """Estimates the terms and the degree of the entry multiplied out, and refuses one that would take too long."""
    terms, degree = 1, int(isinstance(entry, Parameter))
    if isinstance(entry, Sum | Product):
        counts, degrees = zip(*map(_expanded_size, entry.parts), strict=True)
        terms, degree = (sum(counts), max(degrees)) if isinstance(entry, Sum) else (math.prod(counts), sum(degrees))
    elif isinstance(entry, WholePower):
        terms, degree = _expanded_size(entry.base)
        times = abs(entry.exponent)
        terms, degree = math.comb(terms + times - 1, times), degree * times
    if terms > MAX_TERMS or degree > MAX_EXPONENT:
        raise InputError(f"multiplied out, it may pass {MAX_TERMS} terms or degree {MAX_EXPONENT}")
    return terms, degree
