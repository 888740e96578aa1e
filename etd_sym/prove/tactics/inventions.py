"""Proofs that have to bring in something that the goal lacks: a sign, a greedy policy, a triangle, a largest entry.

Each way gets a whole budget, and so is tried on a step, and never on a subgoal.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, islice, starmap

import numpy as np

from etd_sym.kernel.polynomial import ONE, Atom, Polynomial, constant
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import (
    along,
    atoms_in,
    closure,
    factorise,
    is_number_like,
    lone_factors,
    of_atom,
    ranging,
    rigid,
)
from etd_sym.prove.core.proof import (
    Candidate,
    NoProof,
    Proof,
    by,
    conclusions,
    first_of,
    maybe,
    multiply,
    number,
    rename,
    total,
)
from etd_sym.prove.core.rewriting import simplify
from etd_sym.prove.core.task import DIRECTED, LIGHT, Task
from etd_sym.prove.core.theory import Allowance, Theory
from etd_sym.prove.tactics import fixed_points
from etd_sym.prove.tactics.inequalities import by_combination
from etd_sym.prove.tactics.reductions import without_a_root
from etd_sym.prove.tactics.triangles import triangles
from etd_sym.prove.tactics.vectors import gains_from, where_largest
from etd_sym.terms import place_in_a_tuple

MAX_CANDIDATES = 9000  # for all the ways together
MAX_SIGNS = 4
MAX_PRODUCTS = 12
MAX_TERMS_OF_A_PRODUCT = 12


def with_inventions(task: Task, goal: Statement) -> Proof:
    if not task.theory.plausible(goal.sign, goal.polynomial):
        raise NoProof
    task = replace(task, allowance=Allowance(MAX_CANDIDATES))
    if signs := list(_hard_signs(task, goal.polynomial)):
        task = replace(task, theory=task.theory.knowing(*signs))
        if proof := maybe(_plainly, task, goal):
            return proof
    if goal.sign != "=":
        return _inequality(task, goal)
    return by("squeeze", *(_either_way(task, Statement(">=", each)) for each in (goal.polynomial, -goal.polynomial)))


def by_choices(task: Task, goal: Statement) -> Proof:
    """The cheapest of the ways alone."""
    if goal.sign == "=":
        raise NoProof
    chosen = replace(task, allowance=Allowance(MAX_CANDIDATES / 3)).supposing(*_choices(task, goal.polynomial))
    rewriting = simplify(task.theory, goal.polynomial)
    plain = Statement(goal.sign, rewriting.result)
    ways = (_linearly, _directly, *([_by_its_root] if _has_a_root(plain.polynomial) else []))
    return rewriting.backward(first_of(*(partial(way, chosen, plain) for way in ways)))


def _has_a_root(goal: Polynomial) -> bool:
    return any(atom.operation == "sqrt" and not own for atom, own in lone_factors(goal))


def _by_its_root(task: Task, goal: Statement) -> Proof:
    return without_a_root(task.afresh(), goal)


def products_of_signs(task: Task, goal: Polynomial, written: Sequence[Polynomial]) -> list[Candidate]:
    """The saturation multiplies a fact only by atoms with a sign. Here it may be by another fact, as 1 - d >= 0."""
    theory, atoms = task.theory, task.atoms(goal)
    bounds = [each for each in theory.hypotheses_within(atoms) if each in theory.assumptions and each.sign != "="]
    shares = (ONE - of_atom(atom) for atom in atoms if atom.operation == "symbol" and 0 < len(atom.slots) < 3)
    own = [proof for value in written if len(value.terms) > 1 and (proof := _nonnegative(task, value))]
    slacks = [each for each in (*bounds, *own) if len(each.polynomial.terms) > 1 and ranging(each.polynomial)]
    slacks += filter(None, (_nonnegative(task, share) for share in shares))
    gaps = [each for atom in atoms if atom.operation in ("abs", "min") for each in theory.about(atom).facts]
    gaps = [each for each in gaps if each.sign != "=" and len(each.polynomial.terms) > 1]
    pairs = ((one, other) for one in slacks for other in (*slacks[slacks.index(one) + 1 :], *gaps))
    return [*map(Candidate.of, own), *islice(filter(None, starmap(_product, pairs)), MAX_PRODUCTS)]


def _nonnegative(task: Task, value: Polynomial) -> Proof | None:
    if not task.theory.plausible(">=", value):
        return None
    unit, factors = factorise(value)
    if unit > 0 and all(power % 2 == 0 for _, power in factors):
        return multiply(number(unit), *(by("square", factor) for factor, power in factors for _ in range(power // 2)))
    return maybe(task.theory.prove, ">=", value) or maybe(_widely, task, Statement(">=", value))


def _widely(task: Task, goal: Statement) -> Proof:
    return _plainly(replace(task, effort=replace(LIGHT, wide=True), extra=()), goal)


def _product(one: Proof, other: Proof) -> Candidate | None:
    """At the same indices, if they have the same sets."""
    first, second = (sorted(ranging(each.polynomial), key=lambda i: place_in_a_tuple(i.size)) for each in (one, other))
    is_short = len(one.polynomial.terms) * len(other.polynomial.terms) <= MAX_TERMS_OF_A_PRODUCT
    if not is_short or [index.size for index in first] != [index.size for index in second]:
        return None
    return Candidate.of(multiply(one, rename(other, dict(zip(second, first, strict=True)))))


def _plainly(task: Task, goal: Statement) -> Proof:
    return task.afresh().prove(goal.sign, goal.polynomial)


def _directly(task: Task, goal: Statement) -> Proof:
    return _plainly(replace(task, effort=DIRECTED), goal)


def _linearly(task: Task, goal: Statement) -> Proof:
    return by_combination(replace(task.afresh(), effort=DIRECTED), goal)


def _either_way(task: Task, goal: Statement) -> Proof:
    return maybe(_plainly, task, goal) or _inequality(task, goal)


def _hard_signs(task: Task, goal: Polynomial) -> Iterator[Proof]:
    """Of what stands between bars, of a maximum over actions, and of the difference of two fixed points."""
    theory, values = task.theory, []
    for atom in closure(goal):
        if (atom.operation == "abs" and atom.slots) or (atom.operation == "min" and len(atom.slots) > 1):
            values.append(atom.argument if atom.operation == "abs" else of_atom(atom))
    tables = [atom for atom in closure(goal) if atom.operation == "symbol" and atom.slots]
    tables = [atom for atom in tables if fixed_points.may_recur(task, of_atom(atom))]
    values += [of_atom(one) - of_atom(other) for one, other in combinations(tables, 2) if one.slots == other.slots]
    signed = dict.fromkeys(value * constant(theory.orientation(value)) for value in values)
    wanted = [value for value in signed if theory.plausible(">=", value) and not _is_like(theory, value, goal)]
    wanted = [value for value in wanted if not maybe(theory.prove, ">=", value)]
    return filter(None, (maybe(_either_way, task, Statement(">=", value)) for value in wanted[:MAX_SIGNS]))


def _is_like(theory: Theory, value: Polynomial, goal: Polynomial) -> bool:
    own, other = theory.generic.value(value), theory.generic.value(goal)
    return own.shape == other.shape and bool(np.allclose(own, other))


def _inequality(task: Task, goal: Statement) -> Proof:
    rewriting = simplify(task.theory, goal.polynomial)
    return rewriting.backward(first_of(*_ways(task, Statement(goal.sign, rewriting.result))))


def _ways(task: Task, goal: Statement) -> Iterator[Callable[[], Proof]]:
    polynomial = goal.polynomial
    choices = _choices(task, polynomial)
    task = task.supposing(*choices)
    bounds = triangles(task, polynomial)
    bounded = task.supposing(*bounds)
    if bounded.extra:
        yield partial(_linearly, bounded, goal)
    rates = fixed_points.rates(task, polynomial)
    for factor in lone_factors(polynomial):
        if factor[0].operation == "min" and gains_from(task.theory, polynomial, factor[0]) > 0:
            for rate in rates:
                yield partial(fixed_points.by_its_own_bound, bounded, goal, factor, rate, _directly)
    if bounded.extra:
        yield partial(_directly, bounded, goal)
    if _has_a_root(polynomial):
        yield partial(_by_its_root, task, goal)
    if ranging(polynomial) and goal.sign == ">=" and fixed_points.may_recur(task, polynomial):
        for rate in rates:
            yield partial(fixed_points.by_the_maximum_principle, task, polynomial, rate, _linearly)


def _choices(task: Task, goal: Polynomial) -> list[Candidate]:
    """Each minimum that the tactics cannot take apart, as the value of a greedy choice, and below that of any other."""
    theory, found = task.theory, []
    facts = [fact.polynomial for fact in task.extra if fact.sign != "="]
    norms = [atom for atom in task.atoms(goal) if atom.operation == "min" and len(atom.slots) == 1]
    left_over = [
        atom for atom in norms if atom not in atoms_in(goal) and any(gains_from(theory, f, atom) < 0 for f in facts)
    ]
    idle = {each for atom in norms if atom not in left_over for each in _nested_in(atom)}
    for atom in task.atoms(goal):
        if atom.operation == "min" and atom not in idle:
            found += [where_largest(atom), conclusions("minimum", atom.argument, *along(atom))[2]]
            found += _means(task, goal, atom)
    return [*map(Candidate.of, found), *(each for atom in left_over for each in _same_number(task, goal, atom))]


def _same_number(task: Task, goal: Polynomial, atom: Atom) -> Iterator[Candidate]:
    """A norm that a fact brings in may be a number or a norm that is there already, as the norm of c 1 is c."""
    for other in task.atoms(goal):
        is_a_number = is_number_like(other) or (other.operation == "min" and len(other.slots) == 1)
        for same in (of_atom(atom) - of_atom(other), of_atom(atom) + of_atom(other)) if is_a_number else ():
            if other != atom and task.theory.seems_zero(same):
                yield Candidate("=", same, partial(_plainly, task, Statement("=", same)))


def _nested_in(atom: Atom) -> Iterator[Atom]:
    """Itself, and the inner minima of a minimum over several indices."""
    yield atom
    match atoms_in(atom.argument):
        case [inner] if inner.operation == "min" and list(atom.argument.terms.values()) == [1]:
            yield from _nested_in(inner)


def _means(task: Task, goal: Polynomial, atom: Atom) -> Iterator[Proof]:
    (slot,) = along(atom)
    gap = by("minimum", atom.argument, slot).because("extremum", atom)
    for index in dict.fromkeys(index for each in (goal, *(f.polynomial for f in task.extra)) for index in rigid(each)):
        if index.size == slot.size:
            yield rename(gap, {slot: index})
    for bound in task.theory.assumptions:  # as in \pi >= \epsilon / |A|
        own = sorted(ranging(bound.polynomial), key=lambda index: place_in_a_tuple(index.size))
        if bound.sign != "=" and [each.size for each in own] == [each.size for each in atom.slots] and own[1:]:
            yield total(multiply(gap, rename(bound, dict(zip(own, atom.slots, strict=True)))), [slot])
    for weights in task.atoms(goal):
        fits = [each.size for each in weights.slots] == [each.size for each in atom.slots]
        sign = task.theory.about(weights).sign if weights.operation == "symbol" and fits and atom.slots[1:] else None
        if sign and sign.orientation > 0 and task.theory.seems_zero(of_atom(weights).total(slot) - constant(1)):
            yield total(multiply(gap, sign.proof), [slot])
