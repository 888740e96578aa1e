"""Where the statements that a proof assumes come from."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.explaining.notation import declared_symbols
from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.statements import Statement, Translator


class Hypothesis(NamedTuple):
    """`owner` is the symbol whose kind says it. With `is_a_need`, it is only that the relation has a value."""

    relation: t.Relation
    owner: t.Symbol | None
    is_a_need: bool


def hypotheses_of(context: t.Context, translator: Translator) -> dict[Statement, Hypothesis]:
    """Where each statement that may be assumed comes from."""
    said = [(each, own) for own in declared_symbols(context) for each in t.conditions_of_kind(own, own.kind)]
    found: dict[Statement, Hypothesis] = {}
    for is_a_need in (False, True):
        for relation, owner in [*said, *((each, None) for each in context.assumptions)]:
            with suppress(Rejected):
                *needs, statement = translator.goals(relation)
                for each in needs if is_a_need else [statement] * bool(statement.polynomial):
                    found.setdefault(each, Hypothesis(relation, owner, is_a_need))
    return {Statement(">=", each.polynomial): source for each, source in found.items()} | found
