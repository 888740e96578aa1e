"""The kernel multiplies out every use of a pattern, such as P_\\pi or Q^\\pi(s, a). This finds them again."""

from collections.abc import Container, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple, TypeVar

from etd_sym.kernel.atoms import Substitution
from etd_sym.kernel.polynomial import DELTA, UNIT, Atom, Monomial, Polynomial, constant, flatten
from etd_sym.prove.core.algebra import atoms_in, factors_of, of_atom, of_term, ranging
from etd_sym.prove.core.networks import network, places

MAX_FOLDS = 12  # in one polynomial
MAX_TERMS = 40

Name = TypeVar("Name")


class Fold(NamedTuple):
    """What an atom stands for, at its slots, and the length that it counts as."""

    meaning: Polynomial
    length: int


def folded(polynomial: Polynomial, folds: Mapping[Atom, Fold]) -> Polynomial:
    """An equal polynomial, with those of the atoms that make it shorter."""

    def length(each: Polynomial) -> int:
        own = (folds[atom].length if atom in folds else 1 for term in each.terms for atom, _ in factors_of(term))
        return len(each.terms) + sum(own)

    equations = {atom: fold.meaning - of_atom(atom) for atom, fold in folds.items()}
    for _ in range(MAX_FOLDS if len(polynomial.terms) <= MAX_TERMS else 0):
        ways = ((way, atom) for atom, equation in equations.items() for way in _ways(polynomial, equation))
        shortest, best = min(ways, key=lambda way: length(way[0]), default=(polynomial, None))
        if best is None or length(shortest) >= length(polynomial):
            break
        polynomial, used = shortest, equations[best]
        if len(used.terms) == 2:
            equations = {atom: each if atom == best else rewritten(each, used) for atom, each in equations.items()}
    return polynomial


def _ways(polynomial: Polynomial, equation: Polynomial) -> Iterator[Polynomial]:
    """In every term, or in one: (1 - g) x is to be found in g x - g^2 x."""
    if (everywhere := rewritten(polynomial, equation)) != polynomial:
        yield everywhere
        for term in (of_term(*each) for each in polynomial.terms.items() if len(equation.terms) > 2):
            yield polynomial - term + rewritten(term, equation)


def unfolded(polynomial: Polynomial, folds: Mapping[Atom, Fold]) -> Polynomial:
    meanings = {atom: folds[atom].meaning for atom in atoms_in(polynomial) if atom in folds}
    return Substitution(meanings, {})(polynomial) if meanings else polynomial


def opened(polynomial: Polynomial, kept: Container[Atom] = ()) -> Polynomial:
    """With the definitions in the place of their names, but not inside other atoms."""
    while names := [atom for atom in atoms_in(polynomial) if atom.operation == "name" and atom not in kept]:
        polynomial = _replaced(polynomial, next(iter(of_atom(names[0]).terms)), names[0].argument)
    return polynomial


def shortened(polynomial: Polynomial, equations: Mapping[Name, Polynomial]) -> tuple[Polynomial, list[Name]]:
    """By those of the equations that shorten it, which are given too."""
    used = []
    for name, equation in [*equations.items()] * 2:  # the sum over one index may uncover that over another
        if size(new := rewritten(polynomial, equation)) < size(polynomial):
            polynomial = new
            used.append(name)
    return polynomial, used


def size(polynomial: Polynomial) -> int:
    return sum(1 + len(factors_of(term)) for term in polynomial.terms)


def rewritten(polynomial: Polynomial, equation: Polynomial) -> Polynomial:
    """The equation's longest product is replaced by the rest, once in each term that has it."""
    if (longest := _longest(equation)) is None:
        return polynomial
    number = equation.terms[longest]
    return _replaced(polynomial, longest, of_term(longest) - equation * constant(1 / Fraction(number)))


def rewritten_in_place(polynomial: Polynomial, equation: Polynomial) -> Polynomial:
    """By an equation that holds only at its free indices as they stand, and so under no sum over them."""
    fixed = {index: index._replace(name=f"chosen {index.name}") for index in ranging(equation)}
    result = rewritten(polynomial.rename(fixed), equation.rename(fixed))
    return result.rename({new: old for old, new in fixed.items()})


def _replaced(polynomial: Polynomial, product: Monomial, value: Polynomial) -> Polynomial:
    terms: list[tuple[Monomial, Fraction | int]] = []
    for term, number in polynomial.terms.items():
        place = next(places(flatten(product), network(term)), None)
        terms += (place.polynomial(value) * constant(number) if place else of_term(term, number)).terms.items()
    return Polynomial(terms)


def _longest(equation: Polynomial) -> Monomial | None:
    """Of those that have all its indices. A name that is being folded is never opened again."""
    fitting = (
        term
        for term in equation.terms
        if term
        and ranging(of_term(term)) == ranging(equation)
        and not any(atom in (DELTA, UNIT) for atom, _ in factors_of(term))
        and not (len(factors_of(term)) == 1 and is_a_fold(term[0][0][0]))
    )
    return max(fitting, key=lambda term: (len(factors_of(term)), term), default=None)


def is_a_fold(atom: Atom) -> bool:
    return atom.label.startswith("fold")
