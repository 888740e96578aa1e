"""Derived expressions in the paper's notation, and in Python syntax."""

import sys
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.printer import Printer
from sympy.printing.str import StrPrinter

from etd_sym.arguments import require_type


class MinOverStates(sympy.Function):
    """The least value of its argument as the state s varies, however many states there are."""

    def _latex(self, printer: LatexPrinter, exp: str | None = None) -> str:
        text = rf"\min_s {printer._print(self.args[0])}"
        return rf"\left({text}\right)^{{{exp}}}" if exp else text

    def _sympystr(self, printer: StrPrinter) -> str:
        return f"min_s({printer._print(self.args[0])})"


def to_latex(expression: sympy.Basic | sympy.MatrixBase) -> str:
    r"""LaTeX in the paper's notation, which needs only amsmath, for a sympy value from `derive` or `analyze`.

    >>> from etd_sym import derive
    >>> print(to_latex(derive("beta")["beta"]))
    \frac{\gamma \left(1 - \lambda\right)}{1 - \gamma \lambda}
    """
    require_type("expression", expression, sympy.Basic | sympy.MatrixBase, "a sympy expression or matrix")
    expression = expression.xreplace({sympy.Symbol("lam"): sympy.Symbol("lambda")})
    return _PaperPrinter({"mat_str": "pmatrix", "mat_delim": ""}).doprint(expression)


def to_python(expression: sympy.Basic) -> str:
    """Python syntax, in which lambda is `lam`."""
    return _PythonPrinter().doprint(expression)


def display_as_written(expression: sympy.Basic) -> None:
    """Have a running Jupyter kernel show this one object by `to_latex`. It stays a plain sympy object."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None:
        printers = shell.display_formatter.formatters["text/latex"].singleton_printers
        # The closure keeps the expression alive, so that no other object can take its id.
        printers[id(expression)] = lambda _: rf"$\displaystyle {to_latex(expression)}$"


def _in_reading_order(total: sympy.Expr) -> list[sympy.Expr]:
    """The simplest terms first, but a positive one in front: 1 - gamma*lambda, and I - gamma*P."""

    def simplicity(term: sympy.Expr) -> tuple[int, Any]:
        powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(term) if not factor.is_number]
        degree = sum(int(exponent) if exponent.is_Integer else 1 for _, exponent in powers)
        return degree, [str(base) for base, _ in powers]

    terms = sorted(total.args, key=simplicity)
    first = next((term for term in terms if not _is_negated(term)), terms[0])
    terms.remove(first)
    return [first, *terms]


def _is_negated(term: sympy.Expr) -> bool:
    scale = term.as_coeff_matrices()[0] if isinstance(term, sympy.MatMul) else term
    return scale.could_extract_minus_sign()


class _ReadableSums(Printer):
    """`subs` leaves sums within sums and products within products, whose brackets sympy's printers can lose."""

    _brackets: str
    _times: str

    def _as_ordered_terms(self, total: sympy.Expr, order: str | None = None) -> list[sympy.Expr]:
        return _in_reading_order(total)

    def _print_MatAdd(self, total: sympy.MatAdd) -> str:
        first, *rest = _in_reading_order(total)
        return " ".join([self._print(first), *map(self._signed, rest)])

    def _print_MatMul(self, product: sympy.MatMul) -> str:
        return self._signed(product).removeprefix("+ ")

    def _signed(self, term: sympy.MatrixExpr) -> str:
        scale, matrices = term.as_coeff_matrices() if isinstance(term, sympy.MatMul) else (sympy.S.One, [term])
        sign, scale = ("-", -scale) if _is_negated(term) else ("+", scale)
        factors = matrices if scale == 1 else [scale, *matrices]
        return f"{sign} {self._times.join(map(self._factor, factors))}"

    def _factor(self, factor: sympy.Expr) -> str:
        text = self._print(factor)
        is_loose = isinstance(factor, sympy.Add | sympy.MatMul | sympy.HadamardProduct | sympy.KroneckerProduct)
        return self._brackets % text if is_loose or text.startswith("-") or factor.has(MinOverStates) else text


class _PaperPrinter(_ReadableSums, LatexPrinter):
    _brackets, _times = r"\left(%s\right)", " "

    def _needs_mul_brackets(self, factor: sympy.Expr, first: bool = False, last: bool = False) -> bool:
        """A minimum would reach over the factors after it."""
        return (isinstance(factor, MinOverStates) and not last) or super()._needs_mul_brackets(factor, first, last)

    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        return r"\lambda" if symbol.name == "lam" else super()._print_Symbol(symbol, style)

    def _print_Identity(self, _: sympy.Identity) -> str:
        return "I"

    def _print_MatrixSymbol(self, symbol: sympy.MatrixSymbol) -> str:
        return super()._print_MatrixSymbol(symbol).replace(r"\boldsymbol", r"\mathbf")

    def _print_Transpose(self, transpose: sympy.Transpose) -> str:
        return super()._print_Transpose(transpose).removesuffix("^{T}") + r"^\top"

    def _print_MatrixElement(self, element: sympy.Expr) -> str:
        if element.parent.cols != 1:
            return super()._print_MatrixElement(element)
        column = self._print(element.parent)
        return (column if element.parent.is_symbol else rf"\left({column}\right)") + f"({self._print(element.i)})"

    def _print_MatrixBase(self, matrix: sympy.MatrixBase) -> str:
        """Fractions keep their full size, which a matrix would otherwise halve."""
        text = super()._print_MatrixBase(matrix)
        return text.replace(r"\frac", r"\dfrac").replace("\\\\", r"\\[2ex] ") if r"\frac" in text else text


class _PythonPrinter(_ReadableSums, StrPrinter):
    _brackets, _times = "(%s)", "*"

    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        return "lam" if symbol.name == "lambda" else symbol.name
