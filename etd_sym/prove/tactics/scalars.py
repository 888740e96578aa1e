"""Inequalities between scalars: the goal as a nonnegative combination of products of what is known of them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, combinations_with_replacement, islice, product

from etd_sym.kernel.polynomial import ONE, Atom, Factor, Index, Polynomial, constant, entry
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core import cone
from etd_sym.prove.core.algebra import (
    Splitting,
    atoms_in,
    closure,
    factors_of,
    is_basic,
    is_scalar,
    of_term,
    quotient,
    ranging,
)
from etd_sym.prove.core.proof import UNITY, Candidate, NoProof, Proof, add, by, maybe, multiply, rename, scale
from etd_sym.prove.core.rewriting import forms_of
from etd_sym.prove.core.task import Task
from etd_sym.terms.relevance import connected

MAX_PRODUCTS = 1500  # columns of one linear program, which then takes about a second
MAX_VARIABLES_TO_PAIR = 8
MAX_ELIMINATIONS = 12

_Try = tuple[int, list[Candidate], list[Candidate]]  # the highest degree, the bounds to multiply, and the equations


def by_products(task: Task, goal: Statement) -> Proof:
    return _by_products_of(task, goal, [fact for fact in task.facts(goal.polynomial) if is_scalar(fact.polynomial)])


def by_elimination(task: Task, goal: Statement) -> Proof:
    """Puts assumed bounds in, one after another, for scalars in which the goal is affine, whatever its degree."""
    theory, budget = task.theory, iter(range(MAX_ELIMINATIONS))

    def prove(gap: Polynomial, unused: list[Proof]) -> Proof:
        for atom, assumption in product(filter(is_basic, atoms_in(gap)), unused):
            if not (wanted := _slope(gap, atom)) or not _slope(assumption.polynomial, atom):
                continue
            bound = next(reversed(forms_of(theory, assumption)), None)
            if not bound or not (given := _slope(bound.polynomial, atom)):
                continue
            side = constant(theory.orientation(given))
            wanted, given = wanted * side, given * side
            rest = gap * given - bound.polynomial * wanted
            is_plausible = theory.plausible(">=", wanted) and theory.plausible(goal.sign, rest)
            if is_plausible and next(budget, None) is not None:
                with suppress(NoProof):
                    positive, part = theory.prove(">", given), multiply(theory.prove(">=", wanted), bound.proof())
                    later = maybe(prove, rest, [each for each in unused if each is not assumption])
                    return by("cancel", add(part, later or theory.prove(goal.sign, rest)), positive, gap)
        raise NoProof

    # A bound on one scalar alone, such as gamma < 1, is for the other tactics.
    bounds = [each for each in theory.assumptions if each.sign != "=" and len(atoms_in(each.polynomial)) > 2]
    if not task.effort.hints or goal.polynomial.free:
        raise NoProof
    return prove(goal.polynomial, [each for each in bounds if not each.polynomial.free])


def _slope(polynomial: Polynomial, atom: Atom) -> Polynomial | None:
    """None unless it is affine in the atom."""
    if atom.slots:
        return None
    slope = quotient(polynomial, (atom, ()))
    return None if atom in closure(slope, polynomial - slope * entry(atom)) else slope


def at_chosen_states(task: Task, goal: Statement) -> Proof:
    """Entries at chosen states are scalars too, of which the facts about all states hold."""
    states = goal.polynomial.free
    if not states or not _has_only_rigid_indices(goal.polynomial):
        raise NoProof
    facts = [each for fact in task.facts(goal.polynomial) for each in instances(fact, states)]
    return _by_products_of(task, goal, [fact for fact in facts if _has_only_rigid_indices(fact.polynomial)])


def _has_only_rigid_indices(polynomial: Polynomial) -> bool:
    return all(index.is_rigid for _, indices in _factors(polynomial) for index in indices)


def instances(fact: Candidate, states: Sequence[Index]) -> Iterator[Candidate]:
    indices = ranging(fact.polynomial)
    for images in product(*([state for state in states if state.size == index.size] for index in indices)):
        yield _renamed(fact, dict(zip(indices, images, strict=True)))


def _renamed(fact: Candidate, renaming: Mapping[Index, Index]) -> Candidate:
    return Candidate(fact.sign, fact.polynomial.rename(renaming), lambda: rename(fact.proof(), renaming), fact)


def _factors(*polynomials: Polynomial) -> list[Factor]:
    return sorted({factor for each in polynomials for term in each.terms for factor in factors_of(term)})


def _by_products_of(task: Task, goal: Statement, facts: list[Candidate]) -> Proof:
    facts = connected(facts, atoms_in(goal.polynomial), lambda fact: atoms_in(fact.polynomial))
    factors = _factors(goal.polynomial, *(fact.polynomial for fact in facts))
    variables = [entry(atom, *indices) for atom, indices in factors]
    bounds = [fact for fact in facts if fact.sign != "="]
    degree = max(_degree(goal.polynomial), 1)
    # By Farkas' lemma, what follows from linear facts and is linear is a sum of their multiples: products add nothing.
    is_linear = degree == 1 and all(_degree(fact.polynomial) <= 1 for fact in facts)
    unsigned = [entry(atom, *own) for atom, own in factors if not task.theory.about_factor((atom, own)).sign]
    equations = [fact for fact in facts if fact.sign == "="]
    tries = [(degree, bounds, equations)]
    if not is_linear:
        tries = [(limit, bounds + _squares(unsigned), equations) for limit in (degree, degree + 1)]
        if task.effort.hints and len(variables) <= MAX_VARIABLES_TO_PAIR:
            # As for 2 a x <= a^2 + x^2, where both have a sign, and x may be a root.
            roots = (task.theory.about(atom).law for atom, own in factors if atom.operation == "sqrt" and not own)
            laws = [Candidate.of(law) for law in roots if law]
            tries.append((max(degree, 2), bounds + _squares(variables), equations + laws))
    return _by_one_of(task, goal, variables, tries)


def from_facts(task: Task, facts: list[Candidate], goal: Statement, at_length: bool) -> Proof:
    """For symbols of which the theory knows nothing."""
    variables = [entry(atom, *own) for atom, own in _factors(goal.polynomial, *(fact.polynomial for fact in facts))]
    bounds, equations = ([fact for fact in facts if (fact.sign == "=") == which] for which in (False, True))
    degree = max(_degree(goal.polynomial), 1)
    tries = [(degree, bounds, equations)]
    if at_length and len(variables) <= MAX_VARIABLES_TO_PAIR:
        tries.append((max(degree, 2), bounds + _squares(variables), equations))
    return _by_one_of(task, goal, variables, tries)


def _by_one_of(task: Task, goal: Statement, variables: list[Polynomial], tries: Sequence[_Try]) -> Proof:
    for limit, generators, laws in tries:
        candidates = _products(generators, limit)
        candidates += [each for law in laws for each in _multiples(law, variables, limit)]
        if proof := maybe(cone.combine, task.theory, goal, candidates, Splitting(flat=True)):
            return proof
    raise NoProof


def _degree(polynomial: Polynomial) -> int:
    return max(map(len, polynomial.terms), default=0)


def _squares(variables: list[Polynomial]) -> list[Candidate]:
    bases = [*variables, *(x + sign * y for x, y in combinations(variables, 2) for sign in (ONE, -ONE))]
    return [Candidate.of(by("square", base)) for base in bases]


def _products(generators: list[Candidate], degree: int) -> list[Candidate]:
    """Those of few factors first, up to a degree."""
    degrees = [_degree(generator.polynomial) for generator in generators]
    products = [(Candidate.of(UNITY), 0)]
    for shorter, first in products:
        room = degree - _degree(shorter.polynomial)
        fitting = (position for position in range(first, len(generators)) if degrees[position] <= room)
        for position in islice(fitting, MAX_PRODUCTS - len(products)):
            products.append((_times(shorter, generators[position]), position))
    return [each for each, _ in products]


def _times(left: Candidate, right: Candidate) -> Candidate:
    sign = ">" if left.sign == right.sign == ">" else ">="
    return Candidate(sign, left.polynomial * right.polynomial, lambda: multiply(left.proof(), right.proof()), right)


def _multiples(equation: Candidate, variables: list[Polynomial], degree: int) -> Iterator[Candidate]:
    components = sorted(next(iter(variable.terms))[0] for variable in variables)
    for length in range(min(degree - _degree(equation.polynomial), 3) + 1):
        for term in combinations_with_replacement(components, length):
            yield _multiple(equation, of_term(term))


def _multiple(equation: Candidate, factor: Polynomial) -> Candidate:
    return Candidate("=", equation.polynomial * factor, lambda: scale(equation.proof(), factor), equation)
