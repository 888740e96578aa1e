"""Inequalities with indices: saturate, and try the cone after each round."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

from etd_sym.kernel.polynomial import ZERO, Atom, Factor, Monomial, Polynomial, entry
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core import cone
from etd_sym.prove.core.algebra import (
    Splitting,
    atoms_in,
    closure,
    factors_of,
    is_number_like,
    is_scalar,
    leading,
    lone_factors,
    norms_in,
    of_atom,
    of_term,
    rigid,
)
from etd_sym.prove.core.equations import resolvent_identities
from etd_sym.prove.core.forms import Forms
from etd_sym.prove.core.networks import bound_in, network, opened
from etd_sym.prove.core.proof import UNITY, Candidate, NoProof, Proof, add, first_of, maybe, multiply
from etd_sym.prove.core.rewriting import simplify
from etd_sym.prove.core.saturation import Pool
from etd_sym.prove.core.squares import Extras, own_sign, squares, term_of_sum, weighted_square
from etd_sym.prove.core.task import Task
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.core.weights import is_signed
from etd_sym.prove.tactics.abs_hints import abs_hints
from etd_sym.prove.tactics.nonzero import PositiveSums
from etd_sym.prove.tactics.norm_hints import norm_hints
from etd_sym.prove.tactics.vectors import squared_in, under_bars


def sides(theory: Theory, polynomial: Polynomial, norms: Sequence[Factor]) -> tuple[Polynomial, Polynomial]:
    """Writes it as larger - smaller, so that squaring both leaves fewer norms."""
    groups: dict[Monomial, Polynomial] = {}
    for term, number in polynomial.terms.items():
        found = tuple(component for component in term if component[0] in norms)
        groups[found] = groups.get(found, ZERO) + of_term(term, number)
    lesser = sum((group for found, group in groups.items() if found and theory.orientation(group) < 0), ZERO)
    lesser = lesser or groups.get((), ZERO)
    return polynomial - lesser, -lesser


def with_hints(task: Task, goal: Statement) -> Proof:
    polynomial = goal.polynomial
    norms = norms_in(polynomial)
    if not task.effort.hints or _compares_two_norms(polynomial):
        raise NoProof
    has_bars = bool(under_bars(closure(polynomial)))
    bounds = abs_hints(task, polynomial) if has_bars else []
    if bounds and (proof := maybe(_search, task.supposing(*bounds), goal)):
        return proof
    if not any(squared_in(polynomial)) and not (has_bars and any(each.step_id for each in task.lemmas)):
        raise NoProof
    found = norm_hints(task, polynomial)
    if not found.facts:
        raise NoProof
    hinted = task.supposing(*found.facts)
    measured, introduced = (frozenset(atoms_in(*vectors)) for vectors in (found.measured, found.images + found.sums))
    # Definitions are opened by stages, since each makes the search much wider.
    stages = [measured | introduced, *([] if norms else [measured]), frozenset()]
    return first_of(*(partial(_search, hinted, goal, opaque) for opaque in dict.fromkeys(stages)))


def _compares_two_norms(goal: Polynomial) -> bool:
    """Such a goal is better squared first."""
    return len(norms_in(goal)) == 2 == len(Splitting.for_goal(goal).structures(goal))


def by_saturation(task: Task, goal: Statement) -> Proof:
    is_about_symbols = all(map(is_number_like, atoms_in(goal.polynomial))) and not Forms(task, goal.polynomial).atoms
    # For a side condition on scalars alone, the products of their bounds have been tried, and that is enough.
    if (_compares_two_norms(goal.polynomial) and not task.extra) or (is_about_symbols and not task.effort.hints):
        raise NoProof
    if task.effort.hints:
        task = task.supposing(*resolvent_identities(task, [goal.polynomial]))
    return _search(task, goal, wide=task.effort.wide)


def by_combination(task: Task, goal: Statement) -> Proof:
    """For a goal that follows from the facts supposed, times weights. Norms are neither squared nor taken apart."""
    theory, polynomial = task.theory, goal.polynomial
    roots = (atom for atom in task.atoms(polynomial) if atom.operation == "sqrt" and not is_number_like(atom))
    laws = [Candidate.of(law) for atom in roots if (law := theory.about(atom).law)]
    facts = [fact for fact in task.facts(polynomial) if fact.sign == "=" or len(fact.polynomial.terms) > 1]
    pool = Pool(
        task,
        Splitting.for_goal(polynomial),
        facts + laws,
        lambda term: own_sign(theory, term, None),
        None,
        task.effort.directed,
    )
    pool.aim_at(polynomial)
    pool.offer(Candidate.of(UNITY))
    return _grow_and_combine(task, goal, pool)


def _grow_and_combine(task: Task, goal: Statement, pool: Pool) -> Proof:
    for limit in task.effort.rounds:
        if not pool.grow(limit + len(pool.splitting.structures(goal.polynomial))):
            break
        if proof := maybe(cone.combine, task.theory, goal, pool.candidates, pool.splitting):
            return proof
    raise NoProof


def _search(task: Task, goal: Statement, opaque: frozenset[Atom] = frozenset(), wide: bool = False) -> Proof:
    theory, polynomial = task.theory, goal.polynomial
    forms = Forms(task, polynomial)
    diagonals = list(forms.diagonals())
    facts = task.facts(polynomial, opaque=opaque) + diagonals
    if not norms_in(polynomial):
        keeps_norms = wide or task.effort.directed
        squared = [each for fact in facts if (each := _without_norms(theory, fact))]
        facts = [fact for fact in facts if keeps_norms or not norms_in(fact.polynomial)] + squared
    sum_is_positive = PositiveSums(theory, facts, polynomial) if goal.sign == ">" else None
    given = [polynomial, *(fact.polynomial for fact in facts if fact.sign != "=")]
    extras = _extras(theory, polynomial) if wide and any(map(_has_a_power, given)) else None

    def suggest(term: Monomial) -> Iterator[Candidate]:
        yield from own_sign(theory, term, sum_is_positive)
        yield from squares(theory, term, extras)
        yield from forms.suggestions(term)
        if wide:
            yield from term_of_sum(theory, term)

    splitting = Splitting.for_goal(polynomial)
    # A fact with one term is a sign, and signs are suggested where they apply, if the goal leads there.
    usable = [fact for fact in facts if fact.sign == "=" or not _is_a_sign(fact.polynomial) or rigid(fact.polynomial)]
    pool = Pool(task, splitting, usable, suggest, sum_is_positive, task.effort.directed)
    pool.aim_at(polynomial)
    pool.offer(Candidate.of(UNITY))
    pool.offer_facts_at_chosen_states()
    for candidate in (*_squares_of_pairs(theory, polynomial, splitting), *forms.completions(polynomial)):
        pool.offer(candidate)
    for fact in diagonals if is_scalar(polynomial) else ():  # as a I <= A <= b I gives a <= b
        pool.offer(fact)
    # These contain no monomial of the goal for sure, and so might never be matched.
    for fact in facts if wide else ():
        if not fact.polynomial.free:
            pool.offer(fact, distance=4)
    return _grow_and_combine(task, goal, pool)


def _is_a_sign(polynomial: Polynomial) -> bool:
    """Of one term, and that no quadratic form."""
    return len(polynomial.terms) == 1 and all(len(each) < 3 for term in polynomial.terms for each in term)


def _has_a_power(polynomial: Polynomial) -> bool:
    """Or a root or a quotient. With none of these, the unlikely squares are of no use."""
    has_repeats = any(
        len(set(atoms)) < len(atoms) for atoms in ([a for a, _ in factors_of(t)] for t in polynomial.terms)
    )
    return has_repeats or any(atom.operation in ("sqrt", "reciprocal", "inverse") for atom in closure(polynomial))


def _without_norms(theory: Theory, fact: Candidate) -> Candidate | None:
    """r - l >= 0 with l >= 0 gives r^2 - l^2 >= 0."""
    norms = norms_in(fact.polynomial)
    if fact.sign == "=" or not norms or len(fact.polynomial.terms) == 1:
        return None
    larger, smaller = sides(theory, fact.polynomial, norms)
    rewriting = simplify(theory, larger * larger - smaller * smaller)
    if norms_in(rewriting.result) or not theory.plausible(">=", smaller):
        return None

    def build() -> Proof:
        nonnegative = theory.prove(">=", smaller)
        return rewriting.forward(
            multiply(fact.proof(), add(fact.proof(), nonnegative, nonnegative)).because("squaring")
        )

    return Candidate(fact.sign, rewriting.result, build, fact)


def _squares_of_pairs(theory: Theory, goal: Polynomial, splitting: Splitting) -> Iterator[Candidate]:
    """w (x - y)^2 and w (x + y)^2, where the goal has w x^2 and y^2, though perhaps no x y."""
    found = []
    for structure in splitting.structures(goal):
        factors = network(structure)
        for factor in dict.fromkeys(factors):
            if factor[1] and factors.count(factor) == 2 and not is_signed(theory, factor):
                found.append((factor, [other for other in factors if other != factor], frozenset(bound_in(factors))))
    for (first, rest, summed), (second, _, _) in combinations(found, 2):
        if first[0] != second[0] and [index.size for index in first[1]] == [index.size for index in second[1]]:
            x, y = (entry(atom, *map(opened, first[1])) for atom in (first[0], second[0]))
            for base in (x - y, x + y):
                yield from weighted_square(theory, base, rest, summed)


def _extras(theory: Theory, goal: Polynomial) -> Extras:
    ratios = [of_atom(atom) for atom, indices in lone_factors(goal) if not indices and is_number_like(atom)]
    closed = {c for term in goal.terms for c in term if leading(c).indices and not of_term((c,)).free}
    means = [of_term((c,)) for c in sorted(closed) if sum(not is_signed(theory, factor) for factor in c) == 1]
    return Extras(tuple(ratios[:2]), tuple(means[:2]))
