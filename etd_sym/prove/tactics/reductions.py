"""Reduces a goal to simpler ones, until what is left is for `equations`, `scalars` or `inequalities`."""

from __future__ import annotations

from enum import Flag, auto
from functools import partial

from etd_sym.kernel.polynomial import Index, Polynomial, constant, entry, fresh
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import (
    atoms_in,
    factorise,
    is_number_like,
    lone_factors,
    norms_in,
    placing,
    quotient,
    rigid,
)
from etd_sym.prove.core.equations import prove_equation
from etd_sym.prove.core.majorants import Majorant
from etd_sym.prove.core.proof import (
    NOTHING,
    NoProof,
    Proof,
    add,
    by,
    first_of,
    maybe,
    multiply,
    number,
    rename,
    with_sign,
)
from etd_sym.prove.core.rewriting import simplify
from etd_sym.prove.core.squares import own_sign
from etd_sym.prove.core.task import Task
from etd_sym.prove.tactics import extrema, inequalities, scalars, spectra

MAX_TERMS_TO_FACTOR = 200
MAX_TERMS_TO_SQUARE = 40


def reduce_goal(task: Task, goal: Statement) -> Proof:
    polynomial = goal.polynomial
    if rigid(polynomial) and (everywhere := maybe(_at_every_state, task, goal)):
        return everywhere
    if goal.sign == "=":
        return first_of(lambda: prove_equation(task, polynomial), lambda: _from_both_sides(task, polynomial))
    rewriting = simplify(task.theory, polynomial)
    plain = Statement(goal.sign, rewriting.result)
    sort = _Goals.ABOUT_NUMBERS if _is_about_numbers(plain.polynomial) else _Goals.WITH_INDICES
    attempts = (partial(tactic, task, plain) for tactic, goals in _AGENDA if sort in goals)
    return rewriting.backward(with_sign(first_of(*attempts), goal.sign))


def _at_every_state(task: Task, goal: Statement) -> Proof:
    """A goal about chosen states may owe nothing to the choice. Every tactic applies to it once its indices range."""
    general: dict[Index, Index] = {}
    for index in rigid(goal.polynomial):
        general[index] = fresh(index.size, (*goal.polynomial.free, *general.values()))
    proof = task.prove(goal.sign, goal.polynomial.rename(general))
    return rename(proof, {new: old for old, new in general.items()})


def _from_both_sides(task: Task, polynomial: Polynomial) -> Proof:
    operations = {atom.operation for atom in task.atoms(simplify(task.theory, polynomial).result)}
    if operations.isdisjoint(("abs", "min", "sqrt")) and not task.effort.wide:
        raise NoProof
    return by("squeeze", task.prove(">=", polynomial), task.prove(">=", -polynomial))


def _evident(task: Task, goal: Statement) -> Proof:
    """Every term has the right sign by itself."""
    parts = []
    for term, coefficient in goal.polynomial.terms.items():
        signed = next(own_sign(task.theory, term, None), None)
        if signed is None or signed.polynomial.terms[term] * coefficient < 0:
            raise NoProof
        parts.append((signed, coefficient * signed.polynomial.terms[term]))
    if goal.sign == ">" and not any(signed.sign == ">" for signed, _ in parts):
        raise NoProof
    return add(*(multiply(number(size), signed.proof()) for signed, size in parts)) if parts else NOTHING


def _by_factors(task: Task, goal: Statement) -> Proof:
    if len(goal.polynomial.terms) > MAX_TERMS_TO_FACTOR:
        raise NoProof
    unit, factors = factorise(goal.polynomial)
    if sum(power for _, power in factors) < 2:
        raise NoProof
    theory, proofs = task.theory, []
    oriented = [(factor * constant(theory.orientation(factor)), power) for factor, power in factors]
    if not all(theory.plausible(goal.sign, factor) for factor, power in oriented if power % 2):
        raise NoProof
    for factor, power in oriented:
        is_light = all(map(is_number_like, atoms_in(factor))) and len(factors) > 1
        is_light &= not (task.effort.directed or task.effort.wide)
        prove = partial(theory.prove, forms=task.effort.forms) if is_light else task.prove
        if power % 2 or (goal.sign == ">" and theory.plausible(">", factor)):
            proofs += [prove(goal.sign, factor)] * power
        elif goal.sign == ">=":
            proofs += [by("square", factor)] * (power // 2)
        elif factor * factor != goal.polynomial:
            proofs += [prove(">", factor * factor)] * (power // 2)
    product = multiply(number(unit if unit > 0 else -unit), *proofs)
    if product.polynomial != goal.polynomial:
        raise NoProof
    return product


def _is_about_numbers(polynomial: Polynomial) -> bool:
    return all(is_number_like(a) or (a.operation == "min" and len(a.slots) == 1) for a in atoms_in(polynomial))


def _by_squaring_norms(task: Task, goal: Statement) -> Proof:
    norms = norms_in(goal.polynomial)
    if not norms or len(goal.polynomial.terms) > MAX_TERMS_TO_SQUARE:
        raise NoProof
    larger, smaller = inequalities.sides(task.theory, goal.polynomial, norms)
    if not smaller and goal.sign != ">":
        raise NoProof
    return _by_squaring(task, goal.sign, larger, smaller)


def _by_squaring(task: Task, sign: str, larger: Polynomial, smaller: Polynomial) -> Proof:
    squares = larger * larger - smaller * smaller
    if not task.theory.plausible(sign, squares):
        raise NoProof
    nonnegative = maybe(task.theory.prove, ">=", larger, task.effort.forms) or task.prove(">=", larger)
    return by("compare_squares", nonnegative, task.prove(sign, squares), smaller)


def without_a_root(task: Task, goal: Statement) -> Proof:
    """For a + b r, with r the outermost root: by the signs of a and b, or by squaring."""
    roots = [factor for factor in lone_factors(goal.polynomial) if factor[0].operation in ("sqrt", "abs")]
    if not roots or len(goal.polynomial.terms) > MAX_TERMS_TO_SQUARE:
        raise NoProof
    slope = quotient(goal.polynomial, roots[0])
    atom, indices = roots[0]
    with_root = slope * entry(atom, *indices)
    rest = goal.polynomial - with_root
    root = rename(task.theory.signed(roots[0]).proof, placing(roots[0]))
    return first_of(
        lambda: _both_nonnegative(task, goal.sign, rest, slope, root),
        lambda: _by_squaring(task, goal.sign, rest, -with_root),
        lambda: _by_squaring(task, goal.sign, with_root, -rest),
    )


def _both_nonnegative(task: Task, sign: str, rest: Polynomial, slope: Polynomial, root: Proof) -> Proof:
    if not task.theory.plausible(">=", slope):
        raise NoProof
    return add(task.prove(sign, rest), multiply(task.prove(">=", slope), root))


def _by_both_signs(task: Task, goal: Statement) -> Proof:
    """a - b |x| >= 0 follows from a - b x >= 0 and a + b x >= 0."""
    for factor in lone_factors(goal.polynomial):
        slope = -quotient(goal.polynomial, factor)
        if factor[0].operation == "abs" and task.theory.plausible(">=", slope):
            argument = factor[0].argument.rename(placing(factor))
            rest = goal.polynomial + slope * entry(factor[0], *factor[1])
            bounds = Majorant(*(task.prove(goal.sign, rest + signed * argument) for signed in (-slope, slope)))
            return bounds.bounding_abs(slope, argument)
    raise NoProof


class _Goals(Flag):
    ABOUT_NUMBERS = auto()
    WITH_INDICES = auto()
    ALL = ABOUT_NUMBERS | WITH_INDICES


# Cheap tactics that lose nothing come first. The saturation comes late, as it is slow to give up.
_AGENDA = (
    (_evident, _Goals.ALL),
    (_by_factors, _Goals.ALL),
    (without_a_root, _Goals.ABOUT_NUMBERS),
    (scalars.by_products, _Goals.ABOUT_NUMBERS),
    (scalars.by_elimination, _Goals.ALL),
    (spectra.at_the_lowest, _Goals.ALL),
    (scalars.at_chosen_states, _Goals.WITH_INDICES),
    (extrema.where_attained, _Goals.ALL),
    (inequalities.with_hints, _Goals.ALL),
    (_by_both_signs, _Goals.WITH_INDICES),
    (_by_squaring_norms, _Goals.WITH_INDICES),
    (inequalities.by_saturation, _Goals.ALL),
    (spectra.times_a_length, _Goals.ABOUT_NUMBERS),
    (extrema.on_average, _Goals.ALL),
)
