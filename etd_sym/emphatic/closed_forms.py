"""The paper's quantities in closed form, derived by sympy from definitions (1) and (2).

The symbols are those of `analyze`. They carry no assumptions, so `.subs("gamma", 0.9)` works, and likewise for "lam"
and "epsilon".
"""

import operator
from collections.abc import Callable, Mapping
from functools import cache, reduce
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from etd_sym.arguments import require_each
from etd_sym.emphatic.algebra import limit_at_zero, tidy, work_out
from etd_sym.emphatic.printing import MinOverStates, display_as_written, to_latex, to_python
from etd_sym.errors import InputError

__all__ = ["MAX_STATES", "NAMES", "derive", "derived_as_json", "derived_as_text", "notation_for", "to_latex"]

# At five states, f alone runs to tens of thousands of characters.
MAX_STATES = 4

gamma, lam, epsilon = sympy.symbols("gamma lam epsilon")

_SIZE = sympy.Symbol("S")
_I = sympy.Identity(_SIZE)
_P_PI = sympy.MatrixSymbol("P_pi", _SIZE, _SIZE)
_D_MU = sympy.MatrixSymbol("d_mu", _SIZE, 1)
_BOLD_I = sympy.MatrixSymbol("ibold", _SIZE, 1)  # sympy shows this name as a bold i

_F = (_D_MU.T * (_I - gamma * _P_PI).inv()).T
_P_LAMBDA = _I - (_I - gamma * lam * _P_PI).inv() * (_I - gamma * _P_PI)
# Subtracting term by term lets the identities cancel, and leaves a product that sympy inverts factor by factor.
_I_LESS_P_LAMBDA = reduce(operator.sub, _P_LAMBDA.args, _I)
_M = (_BOLD_I.T * _I_LESS_P_LAMBDA.inv()).T

_EXAMPLE_INTEREST, _EXAMPLE_V = sympy.Matrix([1, 1]), sympy.Matrix([0, 1])

Chain = Mapping[sympy.MatrixSymbol, sympy.Matrix]
"""Entries for P_pi, d_mu and the bold i."""


def _chain(P_pi: sympy.Matrix, d_mu: sympy.Matrix, interest: sympy.Matrix) -> Chain:
    return {_P_PI: P_pi, _D_MU: d_mu, _BOLD_I: interest.multiply_elementwise(d_mu)}


def _general_chain(states: int) -> Chain:
    """Every entry is a symbol of its own: p_12 is the chance of moving from state 1 to state 2."""
    P_pi = sympy.Matrix(states, states, lambda row, column: sympy.Symbol(f"p_{row + 1}{column + 1}"))
    d_mu, interest = (sympy.Matrix(sympy.symbols(f"{letter}_1:{states + 1}")) for letter in "di")
    return _chain(P_pi, d_mu, interest)


@cache
def _example() -> Chain:
    """Two states and two actions, Left and Right; an action leads to the state of its name. The interest is 1."""
    transitions = [sympy.Matrix([[1, 0], [1, 0]]), sympy.Matrix([[0, 1], [0, 1]])]
    behaviour, target = [1 - epsilon, epsilon], [epsilon, 1 - epsilon]

    def induced_by(policy: list[sympy.Expr]) -> sympy.Matrix:
        return sum((chance * moves for chance, moves in zip(policy, transitions, strict=True)), sympy.zeros(2))

    (stationary,) = (induced_by(behaviour).T - sympy.eye(2)).nullspace()
    return _chain(induced_by(target), (stationary / sum(stationary)).applyfunc(tidy), _EXAMPLE_INTEREST)


def example_values() -> dict[str, sympy.Matrix]:
    """By their names in the paper."""
    return {r"P_\pi": _example()[_P_PI], r"d_\mu": _example()[_D_MU], "i": _EXAMPLE_INTEREST, "v": _EXAMPLE_V}


def _entries(expression: sympy.MatrixExpr, chain: Chain | None) -> sympy.MatrixExpr:
    return work_out(expression, chain) if chain else expression


def _beta() -> sympy.Expr:
    """The row sum of P^lambda. Since P·1 = 1, a rational function of P acts on the ones as it would if P were 1."""
    one = sympy.ones(1)
    (row_sum,) = work_out(_P_LAMBDA, {_P_PI: one}) * one
    return row_sum


def _kappa(chain: Chain | None) -> sympy.Expr:
    if chain is None:
        state = sympy.Symbol("s")
        d_mu, f = (MatrixElement(column, state, 0) for column in (_D_MU, _F))
        return MinOverStates(d_mu / f)
    shares = [d_mu / f for d_mu, f in zip(chain[_D_MU], work_out(_F, chain), strict=True)]
    return sympy.Min(*shares, evaluate=False)


def _example_norm2(steps: int) -> sympy.Expr:
    """The squared f-norm of v = (0, 1), after P_pi has been applied so many times."""
    v = _example()[_P_PI] ** steps * _EXAMPLE_V
    return tidy(work_out(_F, _example()).dot(v.multiply_elementwise(v)))


def _example_ratio() -> sympy.Expr:
    return tidy(_example_norm2(steps=1) / _example_norm2(steps=0))


_RATIO = r"\frac{\|P_\pi v\|_f^2}{\|v\|_f^2}"

# For each name, how the paper writes the quantity, and how to derive it for a general chain or, given None, for all.
_QUANTITIES: dict[str, tuple[str, Callable[[Chain | None], Any]]] = {
    "f": ("f", lambda chain: _entries(_F, chain)),
    "m": ("m", lambda chain: _entries(_M, chain)),
    "P_lambda": (r"P_\pi^\lambda", lambda chain: _entries(_P_LAMBDA, chain)),
    "beta": (r"\beta", lambda _: _beta()),
    "kappa": (r"\kappa", _kappa),
    "example.P_pi": (r"P_\pi", lambda _: _example()[_P_PI].as_immutable()),
    "example.d_mu": (r"d_\mu", lambda _: _example()[_D_MU].as_immutable()),
    "example.f": ("f", lambda _: work_out(_F, _example())),
    "example.m": ("m", lambda _: work_out(_M, _example())),
    "example.P_lambda": (r"P_\pi^\lambda", lambda _: work_out(_P_LAMBDA, _example())),
    "example.kappa": (r"\kappa", lambda _: _kappa(_example())),
    "example.v_norm2": (r"\|v\|_f^2", lambda _: _example_norm2(steps=0)),
    "example.Pv_norm2": (r"\|P_\pi v\|_f^2", lambda _: _example_norm2(steps=1)),
    "example.ratio": (_RATIO, lambda _: _example_ratio()),
    "example.ratio_limit": (
        rf"\lim_{{\epsilon \to 0}} {_RATIO}",
        lambda _: limit_at_zero(_example_ratio(), epsilon, gamma),
    ),
}

NAMES = tuple(_QUANTITIES)


class _Derived(dict[str, Any]):
    """A dictionary that Jupyter shows as equations, whole or one at a time."""

    def __getitem__(self, name: str) -> Any:
        value = super().__getitem__(name)
        display_as_written(value)
        return value

    def _repr_latex_(self) -> str:
        rows = [f"{notation_for(name)} &= {to_latex(value)}" for name, value in self.items()]
        return r"$$\begin{aligned}" + r" \\ ".join(rows) + r"\end{aligned}$$"


def derive(*names: str, states: int | None = None) -> dict[str, Any]:
    """The part of the public `derive` that goes by name."""
    require_each("name", names, str, "a string")
    for name in names:
        if name not in _QUANTITIES:
            raise InputError(f"there is no quantity named {name!r}; choose from {', '.join(NAMES)}")
    require_states(states, "; leave it out for matrix expressions that hold at every size")
    chain = _general_chain(states) if states else None
    return _Derived({name: _QUANTITIES[name][1](chain) for name in names or NAMES})


def require_states(states: int | None, advice: str = "") -> None:
    if states is not None and not (type(states) is int and 1 <= states <= MAX_STATES):
        raise InputError(f"the number of states must be from 1 to {MAX_STATES}, not {states!r}{advice}")


def notation_for(name: str) -> str:
    """The LaTeX that the paper uses for a quantity."""
    return _QUANTITIES[name][0]


def is_matrix(name: str) -> bool:
    """At one state, the shape of a quantity cannot tell."""
    return notation_for(name).startswith("P")


def derived_as_json(derived: Mapping[str, Any], has_rows: Callable[[str], bool] = is_matrix) -> dict[str, Any]:
    return {
        name: {"value": _as_strings(value, has_rows(name)), "latex": to_latex(value)} for name, value in derived.items()
    }


def derived_as_text(derived: Mapping[str, Any], has_rows: Callable[[str], bool] = is_matrix) -> str:
    """A line for each scalar or matrix expression, and for each entry of a vector or matrix, counting from 1."""
    return "\n".join(line for name in derived for line in _lines(name, _as_strings(derived[name], has_rows(name))))


def _as_strings(value: Any, has_rows: bool) -> str | list[Any]:
    if not isinstance(value, sympy.MatrixBase):
        return to_python(value)
    rows = [[to_python(entry) for entry in row] for row in value.tolist()]
    return rows if has_rows else [entry for (entry,) in rows]


def _lines(label: str, value: str | list[Any]) -> list[str]:
    if isinstance(value, str):
        return [f"{label} = {value}"]
    return [line for number, part in enumerate(value, 1) for line in _lines(f"{label}[{number}]", part)]
