"""Inequalities between scalars: the goal as a nonnegative combination of products of what is known of them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement
from typing import TYPE_CHECKING

from etd_sym.kernel.polynomial import ONE, Polynomial
from etd_sym.kernel.statements import Statement
from etd_sym.prove import cone
from etd_sym.prove.algebra import Frame, atoms_in, is_scalar, of_atom, of_term
from etd_sym.prove.proof import UNITY, Candidate, NoProof, Proof, by, maybe, multiply, scale

if TYPE_CHECKING:
    from etd_sym.prove.task import Task

MAX_PRODUCTS = 1500


def by_products(task: Task, goal: Statement) -> Proof:
    facts = _connected([fact for fact in task.facts(goal.polynomial) if is_scalar(fact.polynomial)], goal.polynomial)
    variables = [of_atom(atom) for atom in atoms_in(goal.polynomial, *(fact.polynomial for fact in facts))]
    bounds = [fact for fact in facts if fact.sign != "="]
    free = [variable for variable in variables if task.theory.about(atoms_in(variable)[0]).sign is None]
    bases = [*free, *(x + sign * y for x, y in combinations(free, 2) for sign in (ONE, -ONE))]
    generators = bounds + [Candidate.of(by("square", base)) for base in bases]
    degree = max(_degree(goal.polynomial), 1)
    for limit in (degree, degree + 1):
        candidates = _products(generators, limit)
        candidates += [each for fact in facts if fact.sign == "=" for each in _multiples(fact, variables, limit)]
        if proof := maybe(cone.combine, task.theory, goal, candidates, Frame(flat=True)):
            return proof
    raise NoProof


def _degree(polynomial: Polynomial) -> int:
    return max(map(len, polynomial.terms), default=0)


def _connected(facts: list[Candidate], goal: Polynomial) -> list[Candidate]:
    atoms = set(atoms_in(goal))
    while True:
        near = [fact for fact in facts if not atoms.isdisjoint(atoms_in(fact.polynomial))]
        reached = atoms.union(atoms_in(*(fact.polynomial for fact in near)))
        if reached == atoms:
            return near
        atoms = reached


def _products(generators: list[Candidate], degree: int) -> list[Candidate]:
    """Those of few factors first, up to a degree."""
    products = [(Candidate.of(UNITY), 0)]
    for product, first in products:
        for position, generator in enumerate(generators[first:], first):
            if len(products) < MAX_PRODUCTS and _degree(product.polynomial) + _degree(generator.polynomial) <= degree:
                products.append((_times(product, generator), position))
    return [product for product, _ in products]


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
