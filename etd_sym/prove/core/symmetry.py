"""With k symmetric matrices in it, a product can be written in 2^k ways. A search keeps to one of them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import product

from etd_sym.kernel.polynomial import Atom, Factor, Monomial, Polynomial, constant, entry, monomial
from etd_sym.prove.core.algebra import atoms_in, ranging
from etd_sym.prove.core.networks import Place, bound_in, network
from etd_sym.prove.core.proof import Candidate, Proof, add, scale

_MAX_TURNED = 7  # factors of one monomial


class Symmetries:
    """Those among some facts that say A(s, t) = A(t, s)."""

    def __init__(self, facts: Iterable[Candidate]):
        self.facts = {atoms_in(fact.polynomial)[0]: fact for fact in facts if _is_a_symmetry(fact)}
        self._atoms = frozenset(self.facts)

    def ways(self, factors: Sequence[Factor]) -> Iterator[list[Factor]]:
        return _ways(factors, self._atoms)

    def tidied(self, fact: Candidate) -> Candidate:
        if not self._atoms or (polynomial := self._tidy(fact.polynomial)) == fact.polynomial:
            return fact
        return Candidate(fact.sign, polynomial, lambda: add(fact.proof(), self._change(fact.polynomial)), fact)

    def bridge(self, polynomial: Polynomial) -> tuple[Polynomial, list[Candidate]]:
        """The polynomial in the one way, and equations that lead there."""
        terms = (Polynomial([(term, 1)]) for term in polynomial.terms if self._atoms)
        links = [Candidate("=", self._tidy(each) - each, partial(self._change, each)) for each in terms]
        return self._tidy(polynomial) if links else polynomial, [each for each in links if each.polynomial]

    def _tidy(self, polynomial: Polynomial) -> Polynomial:
        return Polynomial((_least_way(term, self._atoms)[0], number) for term, number in polynomial.terms.items())

    def _change(self, polynomial: Polynomial) -> Proof:
        changes = []
        for term, number in polynomial.terms.items():
            factors = list(network(term))
            for place, turned in enumerate(_least_way(term, self._atoms)[1]):
                if turned != factors[place]:
                    fact, rest = self.facts[turned[0]], (*factors[:place], *factors[place + 1 :])
                    own = ranging(fact.polynomial)
                    own = own if entry(turned[0], *own) - entry(turned[0], *own[::-1]) == fact.polynomial else own[::-1]
                    at = Place(dict(zip(own, turned[1], strict=True)), rest, frozenset(bound_in(factors)))
                    changes.append(scale(at.equation(fact.proof()), constant(number)))
                    factors[place] = turned
        return add(*changes)


def _is_a_symmetry(fact: Candidate) -> bool:
    if fact.sign != "=" or len(fact.polynomial.terms) != 2:
        return False
    atoms, indices = atoms_in(fact.polynomial), ranging(fact.polynomial)
    if len(atoms) != 1 or not len(atoms[0].slots) == len(indices) == 2 or indices[0].size != indices[1].size:
        return False
    gap = entry(atoms[0], *indices) - entry(atoms[0], *indices[::-1])
    return fact.polynomial in (gap, -gap)


def _ways(factors: Sequence[Factor], atoms: frozenset[Atom]) -> Iterator[list[Factor]]:
    may_turn = sum(atom in atoms for atom, _ in factors) <= _MAX_TURNED
    options = (
        [(atom, own), (atom, own[::-1])] if may_turn and atom in atoms else [(atom, own)] for atom, own in factors
    )
    return map(list, product(*options))


@lru_cache(maxsize=1 << 14)
def _least_way(term: Monomial, atoms: frozenset[Atom]) -> tuple[Monomial, list[Factor]]:
    return min((monomial(factors), factors) for factors in _ways(network(term), atoms))
