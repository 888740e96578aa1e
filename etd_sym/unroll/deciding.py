"""Polynomial algebra and z3 on a step with time, where finitely many plain steps say all that it does."""

from dataclasses import replace
from typing import Literal

from etd_sym import terms as t
from etd_sym.fixed.route import FixedResult, Setbacks, decide
from etd_sym.unroll.expansion import naturals_in
from etd_sym.unroll.numberings import numberings, with_ties
from etd_sym.unroll.prefixes import Manner, prefix

MAX_NUMBERINGS = 21

_PROOFS = ("proved", "proved-for-sizes")
_OPEN = FixedResult("open", "no proof by polynomial algebra or z3, which take one time after another")


def decide_at_all_times(
    step: t.Step, effort: Literal["light", "full"] = "full", setbacks: Setbacks | None = None
) -> FixedResult:
    """A proof or nothing. The plain steps have fewer assumptions, so that they fail shows nothing."""
    naturals = with_ties(naturals_in(*step.relation.sides), step.context)
    if naturals and not _has_sequences_or_powers(step.relation):
        kept = tuple(each for each in step.context.assumptions if not _has_sequences_or_powers(each))
        for_all_reals = decide(replace(step, context=replace(step.context, assumptions=kept)), effort, setbacks)
        if for_all_reals.status in _PROOFS:
            return for_all_reals
    allowed = numberings(naturals, step.context)
    if not allowed.are_all or not 0 < len(allowed.first) <= MAX_NUMBERINGS:
        return _OPEN
    results = []
    for numbering in reversed(allowed.first):
        made = prefix(step, numbering, Manner.EXACT)
        if made and made.is_impossible:
            continue
        if made is None or (result := decide(made.step, effort, setbacks)).status not in _PROOFS:
            return _OPEN
        results.append(result)
    partial = [each for each in results if each.status != "proved"]
    common = (one for one in partial if all(sizes in other.sizes for other in partial for sizes in one.sizes))
    weakest = next(common, None) if partial else max(results, key=lambda each: len(each.method), default=None)
    if weakest is None or not naturals:
        return weakest or _OPEN
    names = ", ".join(each.name for each in naturals)
    return replace(weakest, method=f"{weakest.method}, at each value that the assumptions leave for {names}")


def _has_sequences_or_powers(relation: t.Relation) -> bool:
    return any(isinstance(each, t.Timed) for each in t.subterms(*relation.sides))
