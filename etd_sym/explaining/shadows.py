"""The kernel's arithmetic on shadows: polynomials in which a symbol stands for the gap of each fact."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from etd_sym.explaining.writing import Unwritable, cancelled
from etd_sym.kernel.polynomial import ONE, ZERO, Factor, Index, Polynomial, monomial
from etd_sym.prove.core.algebra import (
    of_term,
)
from etd_sym.prove.core.networks import network
from etd_sym.prove.core.proof import Proof

_MAX_TERMS = 200


class Ratio(NamedTuple):
    top: Polynomial
    bottom: Polynomial = ONE


def applied(node: Proof, premises: Sequence[Ratio]) -> Ratio:
    """The node's rule, on shadows."""
    match node.rule:
        case "add":
            result = Ratio(ZERO)
            for top, bottom in (each for each in premises if each.top):
                if bottom != result.bottom:
                    result, top = Ratio(result.top * bottom, result.bottom * bottom), top * result.bottom
                result = result._replace(top=result.top + top)
        case "multiply" | "positive_sum":
            result = Ratio(premises[0].top * premises[1].top, premises[0].bottom * premises[1].bottom)
        case "cancel":
            result = Ratio(premises[0].top * premises[1].bottom, premises[0].bottom * premises[1].top)
        case "rename":
            result = Ratio(*(each.rename(dict(map(tuple, node.arguments[0]))) for each in premises[0]))
        case "weaken" | "total":
            result = premises[0]
        case _:
            raise Unwritable
    result = Ratio(*cancelled(*result))
    if node.rule in ("total", "positive_sum"):
        if not set(node.arguments).isdisjoint(result.bottom.free):
            raise Unwritable
        result = Ratio(result.top.total(*node.arguments), result.bottom)
    if len(result.top.terms) > _MAX_TERMS or not result.bottom:
        raise Unwritable
    return result


def at_any_member(mean: Polynomial) -> tuple[Polynomial, dict[Factor, Index]]:
    """Without the weights that pick where a minimum is attained, and without their sums: each gets a free index."""
    attained: dict[Factor, Index] = {}
    result = ZERO
    for term, number in mean.terms.items():
        factors = list(network(term))
        while weights := [each for each in factors if each[0].operation == "argmin"]:
            atom, (*outer, last) = weight = min(weights, key=lambda each: len(each[1]))
            if not last.bound or any(index.bound for index in outer):
                raise Unwritable
            known = next((i for (a, own), i in attained.items() if (a, own[:-1]) == (atom, tuple(outer))), None)
            index = known or Index(False, f"attained {len(attained)}", last.size)
            attained[atom, (*outer, index)] = index
            factors.remove(weight)
            factors = [(each, tuple(index if i == last else i for i in own)) for each, own in factors]
        result += of_term(monomial(factors), number)
    return result, attained
