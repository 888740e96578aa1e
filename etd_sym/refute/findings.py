"""The exact test of a step at given values. Every finding comes from here."""

from dataclasses import dataclass

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import NoValue, Undecided, every_state
from etd_sym.sample.choices import with_states
from etd_sym.sample.sampling import complete
from etd_sym.terms import Assignment, Relation, Step, Term, Verdict

FALSE_HERE = "the relation is false"


@dataclass(frozen=True)
class Finding:
    """Values at which a step is `REFUTED` or `UNDEFINED`. In the second case, `term` is the part with no value."""

    verdict: Verdict
    assignment: Assignment
    reason: str
    term: Term | None = None


def worse(first: Finding | None, second: Finding | None) -> Finding | None:
    """The first of two that are as bad."""
    return max(filter(None, (first, second)), key=lambda finding: finding.verdict.rank, default=None)


def is_refutation(finding: Finding | None) -> bool:
    return finding is not None and finding.verdict is Verdict.REFUTED


def confirm(step: Step, assignment: Assignment) -> Finding | None:
    """The finding, if the assignment is allowed and the step as written is false or has no value there.

    Symbols, sizes and chosen states that it lacks get simple values, and other states that it lacks are tried in turn.
    """
    whole = complete(step.context, assignment)
    if whole is None:
        return None
    return examine(step.relation, ExactEvaluator(whole, step.context), keep=assignment)


def examine(relation: Relation, evaluator: ExactEvaluator, keep: Assignment | None = None) -> Finding | None:
    """The worst finding over all states but the chosen ones and those of `keep`, be the values allowed or not."""
    assignment, worst = evaluator.assignment, None
    for states in every_state(relation.sides, assignment.sizes):
        if keep and any(keep.states.get(index, state) != state for index, state in states.items()):
            continue
        try:
            if evaluator.is_found_false(relation, states):
                return Finding(Verdict.REFUTED, with_states(assignment, states), FALSE_HERE)
        except NoValue as missing:
            worst = worst or Finding(Verdict.UNDEFINED, with_states(assignment, states), missing.reason, missing.term)
        except Undecided:
            break
    return worst
