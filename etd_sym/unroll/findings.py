"""The exact test of a step on a course. Every finding with time comes from here."""

from dataclasses import replace

from etd_sym import terms as t
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import Undecided
from etd_sym.refute import findings as plain
from etd_sym.refute.findings import Finding
from etd_sym.unroll.course import Course, Terms, grounded
from etd_sym.unroll.expansion import reason_for


def examine(step: t.Step, course: Course) -> Finding | None:
    """At the course's own times, and for one that is known to be allowed. The finding's assignment is the course."""
    try:
        ground, assignment = plain_instance(step, course)
    except Undecided:
        return None
    found = plain.examine(ground.relation, ExactEvaluator(assignment, ground.context))
    if found is None:
        return None
    return Finding(found.verdict, replace(course, states=found.assignment.states), reason_for(found.term, found.reason))


def plain_instance(step: t.Step, course: Course) -> tuple[t.Step, t.Assignment]:
    """A step without time, and values at which its sides are those of the given step."""
    terms = Terms(course)
    return grounded(step, terms), terms.assignment
