"""The bounds that lemmas and assumptions give on one norm or product, found by how it is written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial
from itertools import islice
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.kernel.atoms import slots_for
from etd_sym.kernel.polynomial import ZERO, Atom, Index, Polynomial, Rejected, constant
from etd_sym.kernel.statements import Statement, atom_of, axes, state
from etd_sym.prove.core.algebra import symbols_of
from etd_sym.prove.core.congruence import prove_zero
from etd_sym.prove.core.equals import restated
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.proof import Candidate, NoProof, Proof, add, maybe, rename
from etd_sym.prove.core.task import NORMAL, Task
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.lemmas.instances import instance
from etd_sym.prove.lemmas.material import product, summands
from etd_sym.prove.lemmas.shapes import Values, fits, signed_factors
from etd_sym.prove.setting import Setting
from etd_sym.terms.matrices import as_ordered

MAX_GUESSES = 10  # at a symbol of a lemma that the bounded term does not settle
MAX_FITS = 12
MAX_SUMMANDS = 16


ProvePremise = Callable[[Sequence[t.Relation], Statement], Proof]
"""Gets all the premises of an instance as they are written, and the one that is wanted."""


class Bound(NamedTuple):
    """The fact has the `slope` times the item in it, and `brings` terms that may be bounded in their turn."""

    fact: Candidate
    slope: Fraction
    brings: tuple[t.Term, ...] = ()


class Bounds:
    """Each is proved when it is first used, and its lemma's premises then by `prove_premise`."""

    def __init__(self, task: Task, setting: Setting, lemmas: Sequence[Lemma], prove_premise: ProvePremise):
        self._task, self._setting, self._translator = task, setting, setting.translator
        self._prove_premise = prove_premise
        whole = (lemma for lemma in lemmas if not t.free_indices(t.Subtract(*lemma.step.relation.sides)))
        self._lemmas = sorted(whole, key=_assumes_anything)
        self.on = cache(self._on)

    def _on(self, item: t.Term, orientation: int) -> list[Bound]:
        """From above where the orientation is negative, and else from below."""
        found = list(self._assumed(item))
        for lemma in self._lemmas:
            relation = lemma.step.relation
            for place, side in enumerate(relation.sides):
                slope = 1 if (place == 0) == (relation.sign in ("=", ">", ">=")) else -1
                if isinstance(side, t.Symbol) or not (place == 0 if relation.sign == "=" else slope == orientation):
                    continue
                for values in islice(fits(side, item, {}), MAX_FITS):
                    for whole in self._completed(lemma, side, values):
                        with suppress(NoProof, Rejected):
                            found.append(self._instance(lemma, place, item, whole, slope))
        return [each for each in found if each.fact.sign == "=" or each.slope * orientation > 0]

    def _assumed(self, item: t.Term) -> Iterator[Bound]:
        value = self._translator(item)
        for assumption in self._task.theory.assumptions:
            slope = multiple_in(assumption.polynomial, value)
            is_a_bound = any(self._translator(side) == value for side in self._assumed_sides)
            if set(slope.terms) == {()} and is_a_bound:
                yield Bound(Candidate.of(assumption), Fraction(slope.terms[()]))

    @cached_property
    def _assumed_sides(self) -> list[t.Term]:
        return [side for each in self._setting.material.assumptions for side in each.sides if side.shape == t.SCALAR]

    def _completed(self, lemma: Lemma, side: t.Term, values: Values) -> Iterator[Values]:
        """With a guess at one symbol more, as at c in |A| <= c."""
        wanted = {*symbols_of(lemma.statement.polynomial), *(a for each in _premises(lemma) for a in _atoms_of(each))}
        missing = [each for each in lemma.step.context.symbols if atom_of(each) in wanted and each not in values]
        if not missing:
            yield values
        elif len(missing) == 1 and not (isinstance(side, t.Norm) and isinstance(side.operand, t.Symbol)):
            yield from islice((more for term in self._guesses for more in fits(missing[0], term, values)), MAX_GUESSES)

    @cached_property
    def _guesses(self) -> list[t.Term]:
        written = [term for term in self._setting.material.written if not t.free_indices(term)]
        numbers = [term for term in written if term.shape == t.SCALAR and not _has_a_vector(term)]
        # A matrix is guessed for a form, and a wrong one is slow to rule out.
        forms = {term.arguments[-1] for term in written if isinstance(term, t.Builtin) and term.arguments[1:]}
        forms |= {term.base for term in written if isinstance(term, t.Power) and term.exponent == -1}
        orders = filter(None, map(as_ordered, self._setting.material.assumptions))
        forms |= {side for each in orders for side in (each.left, each.right)}
        arrays = (term for term in written if term.shape != t.SCALAR)
        likely = (term for term in arrays if len(term.shape.axes) == 1 or isinstance(term, t.Symbol) or term in forms)
        return [*numbers, t.ones(1), *likely]

    def _instance(self, lemma: Lemma, place: int, item: t.Term, values: Values, slope: int) -> Bound:
        translator, theory = self._translator, self._task.theory
        sizes: dict[t.Size, t.Size] = {}
        for symbol, value in values.items():
            if any(sizes.setdefault(old, new) != new for old, new in zip(symbol.shape, value.shape, strict=True)):
                raise NoProof

        def placed(term: t.Term) -> t.Term:
            return _without_even_weights(t.substitute(term, values, sizes=sizes))

        premises = [premise.map(placed) for premise in _premises(lemma)]
        if not all(seems(theory, translator.goals(premise)[-1]) for premise in premises):
            raise NoProof
        other = placed(lemma.step.relation.sides[1 - place])
        statement = Statement(lemma.statement.sign, (translator(item) - translator(other)) * constant(slope))
        if not statement.polynomial:
            raise NoProof

        def build() -> Proof:
            free = {state(index) for index in t.ranging_indices(*values.values())}
            parameters = {index: Index(False, f"parameter {index.name}", index.size) for index in sorted(free)}
            binding = {atom_of(symbol): self._at_slots(value).rename(parameters) for symbol, value in values.items()}
            resizing = {str(old): str(new) for old, new in sizes.items() if old != 1}
            task = replace(self._task, effort=NORMAL).afresh()
            general = instance(task, lemma, binding, resizing, partial(self._prove_premise, premises)).proof()
            proof = rename(general, {parameter: index for index, parameter in parameters.items()})
            gap = statement.polynomial - proof.polynomial  # the lemma may keep other parts under a name
            return maybe(restated, proof, statement) or add(proof, prove_zero(task, gap))

        return Bound(
            Candidate(statement.sign, statement.polynomial, build), Fraction(slope), items_among(t.subterms(other))
        )

    def _at_slots(self, term: t.Term) -> Polynomial:
        own = axes(term.shape)
        return self._translator(term).rename(dict(zip(own, slots_for([index.size for index in own]), strict=True)))


@lru_cache(maxsize=4096)
def _without_even_weights(term: t.Term) -> t.Term:
    if isinstance(term, t.Norm | t.Inner) and isinstance(term.weight, t.Ones):
        term = replace(term, weight=None)
    return term if isinstance(term, t.Defined | t.Symbol) else t.map_children(term, _without_even_weights)


def seems(theory: Theory, statement: Statement) -> bool:
    sign, polynomial = statement.sign, statement.polynomial
    return not theory.generic.violates(sign, polynomial) and theory.plausible(sign, polynomial)


@cache
def _premises(lemma: Lemma) -> list[t.Relation]:
    context, own = lemma.step.context, t.symbols_in(*lemma.step.relation.sides)
    kinds = (condition for each in context.symbols for condition in t.conditions_of_kind(each, each.kind))
    return t.connected([*kinds, *context.assumptions], own, lambda each: t.symbols_in(*each.sides))


def _assumes_anything(lemma: Lemma) -> bool:
    return any(each in lemma.step.context.assumptions for each in _premises(lemma))


def _atoms_of(relation: t.Relation) -> list[Atom]:
    return list(map(atom_of, t.symbols_in(*relation.sides)))


def _has_a_vector(term: t.Term) -> bool:
    return any(
        isinstance(each, t.Norm | t.Inner) or (each.shape == t.SCALAR and signed_factors(each)[1])
        for each in t.subterms(term)
    )


def items_among(terms: Sequence[t.Term]) -> tuple[t.Term, ...]:
    """The norms, products of vectors and the like, without the numbers in front of them."""
    found: list[t.Term] = []
    for term in (each for each in terms if each.shape == t.SCALAR and not any(i.bound for i in t.free_indices(each))):
        if chain := signed_factors(term)[1]:
            found += islice(_multiplied_out(chain), MAX_SUMMANDS)
        elif isinstance(term, t.Norm | t.Inner | t.Builtin | t.Spectral | t.Function | t.Symbol | t.Power):
            found.append(term)
    return tuple(dict.fromkeys(found))


def _multiplied_out(chain: Sequence[t.Term]) -> Iterator[t.Term]:
    """The product, and those that it is the sum of."""
    yield product(chain)
    for place, factor in enumerate(chain):
        if len(parts := summands(factor)) > 1:
            for part in parts:
                yield from _multiplied_out(signed_factors(product([*chain[:place], part, *chain[place + 1 :]]))[1])
            return


def multiple_in(polynomial: Polynomial, item: Polynomial) -> Polynomial:
    """What multiplies the item, to judge by the shortest of its terms."""
    if not item or not (first := min(item.terms, key=lambda term: (len(term), term))):
        return ZERO
    wanted, share = Counter(first), 1 / Fraction(item.terms[first])
    rests = ((Counter(term), number) for term, number in polynomial.terms.items() if first[0] in term)
    return Polynomial((tuple(sorted((own - wanted).elements())), n * share) for own, n in rests if own >= wanted)
