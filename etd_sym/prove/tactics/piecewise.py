"""Clipped and truncated values, and indicators: a case for each sign of what stands between bars.

The kernel splits only on a number, and not entry by entry. So each entry becomes a scalar symbol, and the proof about
those is instantiated at the entries.
"""

from collections.abc import Sequence
from functools import partial
from math import prod
from typing import NamedTuple

from etd_sym.kernel.atoms import symbol
from etd_sym.kernel.polynomial import ONE, UNIT, ZERO, Component, Factor, Index, Polynomial, constant, entry, fresh
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import height, lone_factors, of_term, placing, quotient, ranging
from etd_sym.prove.core.networks import bound_in
from etd_sym.prove.core.proof import (
    NOTHING,
    Candidate,
    NoProof,
    Proof,
    add,
    by,
    conclusions,
    first_of,
    maybe,
    multiply,
    negate,
    rename,
    scale,
    total,
    with_sign,
)
from etd_sym.prove.core.rewriting import simplify
from etd_sym.prove.core.task import Task
from etd_sym.prove.tactics import scalars

CASES = "a split into cases"
MAX_SPLITS = 7  # each may double the work
MAX_TERMS = 120
_SPLITS = ("abs", "step")


def by_pieces(task: Task, goal: Statement) -> Proof:
    if not task.theory.plausible(goal.sign, goal.polynomial):
        raise NoProof
    rewriting = simplify(task.theory, goal.polynomial)
    summand, indices = _under_one_sum(rewriting.result)
    parameters = {old: Index(False, f"parameter {n}", old.size) for n, old in enumerate(ranging(summand))}
    proof = _at_one_entry(task, Statement(goal.sign, summand.rename(parameters))).because(CASES)
    return rewriting.backward(total(rename(proof, {new: old for old, new in parameters.items()}), indices))


def _at_one_entry(task: Task, goal: Statement) -> Proof:
    summand = goal.polynomial
    factors = _piecewise_factors(summand)
    if not 0 < sum(atom.operation in _SPLITS for atom, _ in factors) <= MAX_SPLITS or len(summand.terms) > MAX_TERMS:
        raise NoProof
    entries = _Entries()
    pieces = [_piece(task, entries, factor) for factor in factors]
    wanted = Statement(goal.sign, entries.as_scalars(summand))
    facts = [each for fact in task.facts(summand) for each in scalars.instances(fact, summand.free)]
    proofs = filter(None, (maybe(each.proof) for each in facts if entries.cover(each.polynomial)))
    known = [entries.assumed(each) for each in proofs if not _is_the_meaning_of_one(each, factors)]
    return entries.back(_Case(task, tuple(known)).prove(wanted, pieces))


def _is_the_meaning_of_one(fact: Proof, pieces: Sequence[Factor]) -> bool:
    """As x <= |x| is, which the cases make needless."""
    return not fact.fact.assumptions and any(each in pieces for each in lone_factors(fact.polynomial)[:1])


def _under_one_sum(polynomial: Polynomial) -> tuple[Polynomial, list[Index]]:
    """The summand and its indices, if all terms are sums over the same sets."""
    indices: dict[str, Index] = {}
    summand = ZERO
    for term, number in polynomial.terms.items():
        factors = [factor for component in term for factor in component]
        bound = bound_in(factors)
        for index in bound:
            indices.setdefault(index.size, fresh(index.size, (*polynomial.free, *indices.values())))
        opened = (
            entry(atom, *(indices[i.size] if i.bound else i for i in own)) for atom, own in factors if atom != UNIT
        )
        summand += prod(opened, start=constant(number))
    is_whole = summand.total(*indices.values()) == polynomial
    return (summand, list(indices.values())) if is_whole else (polynomial, [])


def _piecewise_factors(polynomial: Polynomial) -> list[Factor]:
    """Those that stand under no sum, with those inside them first."""
    found = lone_factors(polynomial)
    for factor in found:
        if factor[0].operation in (*_SPLITS, "name"):
            found += [each for each in lone_factors(_argument(factor)) if each not in found]
    return sorted((each for each in found if each[0].operation in (*_SPLITS, "name")), key=lambda each: height(each[0]))


def _argument(factor: Factor) -> Polynomial:
    return factor[0].argument.rename(placing(factor))


class _Entries:
    """A scalar symbol for each entry or sum, and what has been assumed of these."""

    def __init__(self) -> None:
        self._symbols: dict[Component, Polynomial] = {}
        self._grounds: list[Proof] = []

    def as_scalars(self, polynomial: Polynomial) -> Polynomial:
        terms = (prod(map(self._symbol, term), start=constant(number)) for term, number in polynomial.terms.items())
        return sum(terms, ZERO)

    def _symbol(self, component: Component) -> Polynomial:
        return self._symbols.setdefault(component, entry(symbol(f"entry {len(self._symbols)}", [])))

    def cover(self, polynomial: Polynomial) -> bool:
        return all(component in self._symbols for term in polynomial.terms for component in term)

    def assumed(self, proof: Proof) -> Proof:
        self._grounds.append(proof)
        return by("assume", proof.sign, self.as_scalars(proof.polynomial))

    def back(self, proof: Proof) -> Proof:
        values = [[lone_factors(scalar)[0][0], of_term((component,))] for component, scalar in self._symbols.items()]
        proof = by("instantiate", proof, values, [])
        for ground in [each for each in self._grounds if each.statement in proof.fact.assumptions]:
            proof = by("discharge", proof, ground)
        return proof


class _Piece(NamedTuple):
    """An absolute value, a step or a name, in scalar symbols, with the kernel's laws for it."""

    operation: str
    value: Polynomial
    argument: Polynomial
    laws: Sequence[Proof]

    def where(self, condition: Proof) -> Proof:
        """That the value less a polynomial is 0, given the sign of the argument or of its negative."""
        nonnegative, squares, *of_the_step = self.laws
        size, weak = nonnegative.polynomial, with_sign(condition, ">=")
        bounds = (nonnegative, by("weaken", squares), weak.polynomial), (weak, by("weaken", negate(squares)), size)
        plain = by("squeeze", *(by("compare_squares", *each) for each in bounds))
        if not of_the_step:
            return plain
        idempotent, picks, positive = of_the_step
        if condition.polynomial == self.argument and condition.sign == ">":
            return by("cancel", add(picks, plain), add(condition, condition), self.value - ONE)
        at_least_zero = add(by("square", self.value), negate(idempotent))
        product = add(multiply(at_least_zero, weak), scale(idempotent, ONE - self.argument))
        return by("squeeze", at_least_zero, by("cancel", product, positive, -self.value))


def _piece(task: Task, entries: _Entries, factor: Factor) -> _Piece:
    (atom, indices), argument = factor, _argument(factor)
    if atom.operation == "name":
        laws = [rename(task.theory.definition(atom), placing(factor))]
    else:
        laws = conclusions("absolute_value", argument) + (
            conclusions("step", argument) if atom.operation == "step" else []
        )
    value = entries.as_scalars(entry(atom, *indices))
    return _Piece(atom.operation, value, entries.as_scalars(argument), [entries.assumed(law) for law in laws])


class _Case(NamedTuple):
    task: Task
    known: tuple[Proof, ...]
    solved: tuple[tuple[Factor, Proof], ...] = ()  # each piece so far, with the equation that gives its value

    def prove(self, goal: Statement, pieces: Sequence[_Piece]) -> Proof:
        if not pieces:
            return self._settle(goal)
        piece, *rest = pieces
        if piece.operation == "name":
            return self._solving(piece, piece.laws[0]).prove(goal, rest)
        conditions = Statement(">=", -piece.argument), Statement(">", piece.argument)
        if shown := maybe(first_of, *(partial(self._settle, each, is_a_side_condition=True) for each in conditions)):
            return self._solving(piece, piece.where(shown)).prove(goal, rest)
        supposed = [by("assume", each.sign, each.polynomial) for each in conditions]
        cases = (self._replace(known=(*self.known, each))._solving(piece, piece.where(each)) for each in supposed)
        return by("cases", *(case.prove(goal, rest) for case in cases), -piece.argument)

    def _solving(self, piece: _Piece, equation: Proof) -> "_Case":
        return self._replace(solved=((lone_factors(piece.value)[0], equation), *self.solved))

    def _vanishing_part(self, polynomial: Polynomial) -> Proof:
        """Without it, the polynomial has none of the pieces so far."""
        part = NOTHING
        for factor, equation in self.solved:
            while multiple := quotient(polynomial - part.polynomial, factor):
                part = add(part, scale(equation, multiple))
        return part

    def _settle(self, goal: Statement, is_a_side_condition: bool = False) -> Proof:
        part = self._vanishing_part(goal.polynomial)
        rest = goal.polynomial - part.polynomial
        if not rest and goal.sign != ">":
            return with_sign(part, goal.sign)
        facts = [add(fact, negate(self._vanishing_part(fact.polynomial))) for fact in self.known]
        given = [Candidate.of(fact) for fact in facts if fact.polynomial]
        show = partial(scalars.from_facts, self.task, given, at_length=not is_a_side_condition)
        if goal.sign == "=":
            return add(part, by("squeeze", show(Statement(">=", rest)), show(Statement(">=", -rest))))
        return with_sign(add(part, show(Statement(goal.sign, rest))), goal.sign)
