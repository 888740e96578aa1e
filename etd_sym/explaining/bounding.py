"""A gap as a chain of bounds: each of its summands is added to the smaller side where it cancels a part of that."""

from collections.abc import Sequence
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.explaining.argument import Argument
from etd_sym.explaining.extraction import Extractor
from etd_sym.explaining.folding import shortened, size
from etd_sym.explaining.notation import shows_a_table
from etd_sym.explaining.writing import summed
from etd_sym.kernel.polynomial import Polynomial, constant
from etd_sym.prove.lemmas.material import summands
from etd_sym.tex.printing import latex


class Bound(NamedTuple):
    """What the side has become by one fact, and by some equations."""

    term: t.Term
    fact: Argument
    equations: list[Argument]


def bounds(extractor: Extractor, argument: Argument, parts: Sequence[t.Term]) -> list[Bound] | None:
    """The parts are the argument's summands, or one multiple of them all."""
    relation, translator = argument.relation, extractor.translator
    if not all(len(own) == 1 for own in argument.sources):
        return None
    direction = constant(1 if "<" in relation.sign else -1)
    waiting = [(translator(each) * direction, own[0]) for each, own in zip(parts, argument.sources, strict=True)]
    equations = extractor.polynomials_of([fact for fact in argument.facts if fact.relation.sign == "="])
    current = extractor.frames.plain(translator(relation.left))
    found: list[Bound] = []
    while waiting:
        ways = [(shortened(extractor.frames.plain(current + own), equations), own, fact) for own, fact in waiting]
        ways = [way for way in ways if _takes_from(way[0][0], current)]
        if not ways:
            return None
        (current, used), own, fact = min(ways, key=lambda way: size(way[0][0]))
        waiting.remove((own, fact))
        term = _in_the_order_of(found[-1].term if found else relation.left, extractor.frames.beside(relation, current))
        found.append(Bound(term, fact, used))
    return None if shows_a_table(*(each.term for each in found)) else found


def _takes_from(new: Polynomial, old: Polynomial) -> bool:
    return any(term not in new.terms for term in old.terms)


def _in_the_order_of(before: t.Term, term: t.Term) -> t.Term:
    """What stays keeps its place, and what is new takes that of the first part that went."""
    old, parts = [latex(each) for each in summands(before)], summands(term)
    gone = next((place for place, each in enumerate(old) if each not in map(latex, parts)), len(old))
    return summed(sorted(parts, key=lambda each: old.index(latex(each)) if latex(each) in old else gone))
