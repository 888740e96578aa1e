"""What each built-in function is. The reader, the printer, the sampler and the kernel all go by this one table.

The kernel reads `arity`, `operands`, `domain` and `atom`, so those columns are trusted as it is. No column has a
default, and whatever reads one covers each of its values, so that mypy points to the places that a new value needs.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

FunctionName = Literal["abs", "sqrt", "min", "max", "step"]


@dataclass(frozen=True, kw_only=True)
class Signature:
    arity: int
    operands: Literal["scalars", "one shape"]
    """With "one shape" it acts entry by entry."""
    domain: Literal["all", "nonnegative"]
    """What each argument must be for it to have a value."""
    curvature: Literal["piecewise linear", "curved"]
    nonnegative: Literal["always", "if its arguments are"]
    notation: Literal["bars", "braces", "call", "indicator"]
    """As in |x|, \\sqrt{x}, \\min(x, y) and 1{x > 0}. A call is read as \\name(...) and \\operatorname{name}(...)."""
    latex: str
    atom: str | None
    """The operation in kernel/atoms.py that it is. With None, the kernel writes it by way of others or refuses it."""


FUNCTIONS: Mapping[FunctionName, Signature] = {
    "abs": Signature(
        arity=1,
        operands="one shape",
        domain="all",
        curvature="piecewise linear",
        nonnegative="always",
        notation="bars",
        latex="|",
        atom="abs",
    ),
    "sqrt": Signature(
        arity=1,
        operands="scalars",
        domain="nonnegative",
        curvature="curved",
        nonnegative="always",
        notation="braces",
        latex=r"\sqrt",
        atom="sqrt",
    ),
    "min": Signature(
        arity=2,
        operands="one shape",
        domain="all",
        curvature="piecewise linear",
        nonnegative="if its arguments are",
        notation="call",
        latex=r"\min",
        atom=None,
    ),
    "max": Signature(
        arity=2,
        operands="one shape",
        domain="all",
        curvature="piecewise linear",
        nonnegative="if its arguments are",
        notation="call",
        latex=r"\max",
        atom=None,
    ),
    "step": Signature(
        arity=1,
        operands="scalars",
        domain="all",
        curvature="curved",
        nonnegative="always",
        notation="indicator",
        latex=r"\mathbf{1}",
        atom="step",
    ),
}
