"""Values from z3 for scalars whose assumptions leave too little room to hit by drawing."""

from etd_sym.fixed.attempt import suggest_values
from etd_sym.numbers.budget import Budget
from etd_sym.numbers.nlsat import Nlsat
from etd_sym.terms import SCALAR, Array, Context, Limit, Relation, Symbol, sizes_in, subterms

_ALGEBRA = 40_000_000
"""In products of two terms."""

_EFFORT = 2_000_000
"""In z3's own counted steps."""


def anchor(context: Context) -> dict[Symbol, Array] | None:
    """Suggested values for the scalars under scalar assumptions. None if those contradict each other."""
    assumptions = [each for each in context.assumptions if _is_about_scalars(each)]
    # It is one question for a whole scope, and without its answer no step there gets a verdict.
    return suggest_values(assumptions, Budget(_ALGEBRA), Nlsat(Budget(_EFFORT), _EFFORT, takes_any_size=True))


def _is_about_scalars(relation: Relation) -> bool:
    is_scalar = all(term.shape == SCALAR and not isinstance(term, Limit) for term in subterms(*relation.sides))
    return is_scalar and not sizes_in(*relation.sides)
