"""Equations: the goal as a combination of instances of known equations, with every name unfolded.

Which instances are needed is found by elimination modulo a prime, at arbitrary values of the scalars.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import permutations

from etd_sym.kernel.polynomial import Atom, Index, Monomial, Polynomial, Rational, constant, fresh
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import FlintRing, Splitting, atoms_in, closure, factors_of, of_atom
from etd_sym.prove.core.lifting import Case, coefficients, lift
from etd_sym.prove.core.proof import (
    NOTHING,
    Candidate,
    NoProof,
    Proof,
    add,
    first_of,
    maybe,
    negate,
    rename,
    scale,
    total,
)
from etd_sym.prove.core.rewriting import expand
from etd_sym.prove.core.saturation import Pool
from etd_sym.prove.core.task import Task

_PRIME = 2**61 - 1
_BATCH = 3


class Span:
    """Sparse elimination that remembers what each row was made from."""

    def __init__(self, splitting: Splitting, case: Case):
        self.splitting, self.case = splitting, case
        self.count = 0
        self._positions: dict[Monomial, int] = {}
        self._rows: dict[int, tuple[dict[int, int], int, dict[int, int]]] = {}

    def add(self, polynomial: Polynomial) -> None:
        row, used = self._reduced(polynomial)
        if row:
            self._rows[max(row)] = (row, self.count, used)
        self.count += 1

    def support(self, polynomial: Polynomial) -> list[int] | None:
        """Which of the polynomials added, by position, combine to this one."""
        row, used = self._reduced(polynomial)
        if row:
            return None
        positions = []
        for pivot, (_, position, sources) in reversed(self._rows.items()):
            if multiple := used.get(pivot, 0):
                positions.append(position)
                for source, part in sources.items():
                    used[source] = (used.get(source, 0) - multiple * part) % _PRIME
        return positions[::-1]

    def _reduced(self, polynomial: Polynomial) -> tuple[dict[int, int], dict[int, int]]:
        row: dict[int, int] = {}
        for term, number in polynomial.terms.items():
            scalars, structure = self.splitting.split(term)
            value = _residue(number)
            for ((atom, _),) in scalars:
                value *= _residue(self.case.values[atom]) if atom in self.case.values else int(atom[:15], 16)
            position = self._positions.setdefault(structure, len(self._positions))
            row[position] = (row.get(position, 0) + value) % _PRIME
        row = {position: value for position, value in row.items() if value}
        used = {}
        while row and (pivot := max(row)) in self._rows:
            other = self._rows[pivot][0]
            used[pivot] = multiple = row[pivot] * pow(other[pivot], -1, _PRIME) % _PRIME
            for position, value in other.items():
                row[position] = (row.get(position, 0) - multiple * value) % _PRIME
                if not row[position]:
                    del row[position]
        return row, used


def _residue(number: Rational) -> int:
    return number if isinstance(number, int) else number.numerator * pow(number.denominator, -1, _PRIME)


def prove_equation(task: Task, polynomial: Polynomial) -> Proof:
    limit = task.effort.equation_monomials
    keep = partial(_holds_for_any, task)
    if weights := _inner_weights(polynomial):
        folded = expand(task.theory, polynomial, keep=lambda name, goal: name in weights or keep(name, goal))
        if proof := maybe(_combine, task, folded.result, limit // 4, weights):
            return folded.backward(proof)
    rewriting = expand(task.theory, polynomial, keep=keep)
    goal = rewriting.result
    return rewriting.backward(
        first_of(
            lambda: _combine(task, goal, limit // 4),
            lambda: _through_inverse(task, goal, limit // 2),
            lambda: _combine(task, goal, limit, resolvents=True),
        )
    )


def _inner_weights(*polynomials: Polynomial) -> frozenset[Atom]:
    """Named vectors inside inverses, as the weights of a projection are. What they stand for seldom matters."""
    inverses = (atom.argument for atom in closure(*polynomials) if atom.operation == "inverse")
    return frozenset(atom for atom in atoms_in(*inverses) if atom.operation == "name" and len(atom.slots) == 1)


def _holds_for_any(task: Task, name: Atom, goal: Polynomial) -> bool:
    """Whether the equation seems to hold whatever vector the name stands for, so that it need not be unfolded."""
    theory = task.theory
    given: list[Proof | Candidate] = [*theory.hypotheses, *task.extra]
    facts = (fact.polynomial for fact in given if fact.sign == "=" and fact.polynomial.free)
    inside = (atom.argument for atom in atoms_in(goal) if atom != name)
    if len(name.slots) != 1 or name in closure(*inside, *facts):
        return False
    return not theory.generic.with_values({name: theory.generic.arbitrary(name)}).violates("=", goal)


def express(task: Task, target: Polynomial, parts: Sequence[Polynomial]) -> tuple[Polynomial, list[Polynomial]]:
    """Finds scalars with D * target = sum of c * part. It gives no proof: that equation is then to be proved."""
    weights = _inner_weights(target, *parts)
    return first_of(
        *(partial(_express, task, target, parts, folded) for folded in dict.fromkeys([weights, frozenset()]))
    )


def _express(
    task: Task, target: Polynomial, parts: Sequence[Polynomial], folded: frozenset[Atom]
) -> tuple[Polynomial, list[Polynomial]]:
    rewritings = [expand(task.theory, each, False, lambda name, _: name in folded) for each in (target, *parts)]
    goal, *others = (rewriting.result for rewriting in rewritings)
    pool = _pool(task, [goal, *others], folded, resolvents=True)
    links = len(pool.candidates)
    for other in others:
        pool.offer(Candidate("=", other, lambda: NOTHING))
    if len(offered := pool.candidates[links:]) < len(others):
        raise NoProof
    support = _support(pool, goal, Case(), task.effort.equation_monomials // 2)
    divisor, weights = coefficients(goal, [candidate.polynomial for candidate in support], pool.splitting, Case())
    weight_of = dict(zip(support, weights, strict=True))
    found = [divisor, *(weight_of.get(candidate, Polynomial()) for candidate in offered)]
    found = [each * rewriting.multiplier.polynomial for each, rewriting in zip(found, rewritings, strict=True)]
    ring = FlintRing(found)
    common = reduce(lambda a, b: a.gcd(b), map(ring.into, found))
    divisor, *weights = (ring.out_of(ring.into(each) / common) for each in found)
    unit = constant(1 / max(abs(Fraction(number)) for number in divisor.terms.values()))
    if task.theory.orientation(divisor) < 0:
        unit = -unit
    return divisor * unit, [weight * unit for weight in weights]


def _pool(task: Task, aims: Sequence[Polynomial], folded: frozenset[Atom], resolvents: bool) -> Pool:
    facts = task.equations(aims, folded)
    if resolvents:
        facts += resolvent_identities(task, aims)
    pool = Pool(task, Splitting.for_goal(aims[0]), facts)
    for aim in aims:
        pool.aim_at(aim)
    return pool


def _support(pool: Pool, goal: Polynomial, case: Case, limit: int) -> list[Candidate]:
    span = Span(pool.splitting, case)
    while True:
        for candidate in pool.candidates[span.count :]:
            span.add(candidate.polynomial)
        if (positions := span.support(goal)) is not None:
            return [pool.candidates[position] for position in positions]
        if not pool.grow(min(limit, pool.expanded + _BATCH + pool.expanded // 8)):
            raise NoProof


def _combine(
    task: Task, goal: Polynomial, limit: int, folded: frozenset[Atom] = frozenset(), resolvents: bool = False
) -> Proof:
    if not goal:
        return NOTHING
    pool = _pool(task, [goal], folded, resolvents)
    pool.offer_facts_at_chosen_states()

    def solve(case: Case) -> Proof:
        support = _support(pool, goal, case, limit + pool.expanded if case.values else limit)
        return lift(task.theory, Statement("=", goal), support, pool.splitting, case, solve)

    return solve(Case())


def _inverse_laws(task: Task, atom: Atom, inner: Index) -> tuple[Polynomial, Proof, Proof] | None:
    """The matrix A, and the laws N A = I and A N = I for its inverse N, turned so that `inner` is N's column."""
    laws = task.theory.about(atom).inverse_laws
    if laws is None or len(atom.slots) != 2:
        return None
    if inner == atom.slots[1]:
        return atom.argument, laws[1], laws[0]
    swap = dict(zip(atom.slots, atom.slots[::-1], strict=True))
    return atom.argument.rename(swap), rename(laws[0], swap), rename(laws[1], swap)


def _through_inverse(task: Task, goal: Polynomial, limit: int) -> Proof:
    """Where the goal G ends in the inverse N of A, proves G A = 0 and multiplies by N."""
    ends = {
        (atom, slot, index)
        for term in goal.terms
        for atom, indices in factors_of(term)
        if atom.operation == "inverse"
        for slot, index in zip(atom.slots, indices, strict=True)
        if not index.bound and not index.is_rigid
    }
    for atom, slot, index in sorted(ends, key=lambda end: (-len(closure(of_atom(end[0]))), end))[:2]:
        if turned := _inverse_laws(task, atom, slot):
            matrix, _, right_law = turned
            rows, columns = atom.slots
            inner = fresh(index.size, goal.free)
            middle = fresh(index.size, (*goal.free, inner))
            moved = goal.rename({index: inner})
            product = (moved * matrix.rename({rows: inner, columns: middle})).total(inner)
            rewriting = expand(task.theory, product)
            try:
                vanishes = rewriting.backward(_combine(task, rewriting.result, limit))
            except NoProof:
                continue
            inverse = of_atom(atom).rename({slot: index, (rows if slot == columns else columns): middle})
            law = total(scale(rename(right_law, {rows: inner, columns: index}), moved), [inner])
            return add(total(scale(vanishes, inverse), [middle]), negate(law))
    raise NoProof


def resolvent_identities(task: Task, aims: Sequence[Polynomial]) -> Iterator[Candidate]:
    """M - N = M (B - A) N for inverses M of A and N of B: it links two inverses that stand in no one monomial."""
    inverses = [atom for atom in atoms_in(*aims) if atom.operation == "inverse" and len(atom.slots) == 2]
    inverses = [atom for atom in inverses if not _inner_weights(of_atom(atom))]
    for first, second in permutations(inverses, 2):
        if first.slots != second.slots:
            continue
        rows, columns = first.slots
        middle = fresh(rows.size, first.slots)
        for inner in second.slots:
            left, right = _inverse_laws(task, first, columns), _inverse_laws(task, second, inner)
            if left and right:
                other = of_atom(second).rename({inner: columns, (rows if inner == columns else columns): middle})
                one = scale(rename(left[1], {columns: middle}), other)
                two = scale(rename(right[2], {rows: middle}), of_atom(first).rename({columns: middle}))
                identity = total(add(one, negate(two)), [middle]).because("the resolvent identity")
                yield Candidate.of(expand(task.theory, identity.polynomial).forward(identity))
