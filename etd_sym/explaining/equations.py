"""Lines for an equation: the one part in which its sides differ, and what each equation that was used does to that."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from etd_sym import terms as t
from etd_sym.explaining.argument import Argument, Citation
from etd_sym.explaining.declared import of_entries
from etd_sym.explaining.extraction import Extractor
from etd_sym.explaining.folding import opened, rewritten
from etd_sym.explaining.lexicon import length, transposed
from etd_sym.explaining.lines import Line, by_algebra, chain, citations_of, citing, look_alike
from etd_sym.explaining.notation import bare_name, is_policy, meant, shows_a_table, written
from etd_sym.explaining.writing import Unwritable, summed, times
from etd_sym.kernel.atoms import apply
from etd_sym.kernel.polynomial import ZERO, Polynomial, Rejected, flatten
from etd_sym.kernel.statements import axes
from etd_sym.prove.core.algebra import Splitting, factors_of, of_term, ranging
from etd_sym.prove.core.networks import network, places
from etd_sym.tex.printing import latex

MAX_REWRITES = 20  # by one equation; one that lengthens a term could go on for ever
MAX_GROWTH = 1.5  # a line that is this much longer than the step's sides explains nothing

_Rule = tuple[Polynomial, str, tuple[Citation, ...]]


def equation_lines(extractor: Extractor, argument: Argument) -> list[Line]:
    whole = argument.relation
    if extractor.lexicon.is_algebra(*whole.sides):
        return [Line(whole, by_algebra(*whole.sides))]
    if extractor.lexicon.is_entrywise:
        return _with_tables(extractor, argument)
    part = _differing_part(extractor, *whole.sides)
    lines = []
    with suppress(Unwritable, Rejected):
        lines = _by_rewriting(extractor, part, argument)
    lines = lines or [Line(part, argument.reason, cites=citations_of(*argument.facts))]
    return lines if part.sides == whole.sides else [*lines, Line(whole, "putting that in")]


def _differing_part(extractor: Extractor, left: t.Term, right: t.Term) -> t.Relation:
    if type(left) is type(right) and not isinstance(left, t.Defined | t.Apply) and not t.bound_by(left):
        pairs = [(a, b) for a, b in zip(t.children(left), t.children(right), strict=False) if a != b]
        if len(pairs) == 1:
            ((first, second),) = pairs
            second = transposed(second) if first.shape != second.shape else second
            if extractor.lexicon.are_equal(first, second):
                return _differing_part(extractor, first, second)
    return t.Relation(left, "=", right)


def _by_rewriting(extractor: Extractor, relation: t.Relation, argument: Argument) -> list[Line]:
    """From the longer side to the shorter. The lines before the chain say what an inverse does to the ones."""
    translator = extractor.translator
    if t.free_indices(relation.left) or t.free_indices(relation.right) or not argument.facts:
        return []
    start, end = sorted(relation.sides, key=lambda side: -length(side))
    rules = [
        (translator(t.Subtract(*fact.relation.sides)), name_of(extractor, fact), citations_of(fact))
        for fact in argument.facts
    ]
    before, more = _row_sums(extractor, start, rules)
    current = translator(start)
    links: list[tuple[t.Sign, t.Term, str, tuple[Citation, ...]]] = []
    for polynomial, reason, cites in [*rules, *more]:
        if (new := _rewritten(current, polynomial)) != current:
            current = new
            term = _spelled(extractor, current, start.shape)
            if length(term) > MAX_GROWTH * length(start):
                return []
            links.append(("=", term, reason, cites))
    if not links or not extractor.lexicon.is_algebra(links[-1][1], end):
        return []
    if look_alike(links[-1][1], end):
        links[-1] = ("=", end, *links[-1][2:])
    else:
        links.append(("=", end, by_algebra(links[-1][1], end), ()))
    is_used = any(reason == rule[1] for _, _, reason, _ in links for rule in more)
    return [*(before if is_used else []), *chain(start, links)]


def name_of(extractor: Extractor, fact: Argument) -> str:
    """Of an equation."""
    if fact.citation or fact.instance:
        return citing(fact)
    owner = next((each.owner for each in extractor.hypotheses.values() if each.relation == fact.relation), None)
    if owner and (owner.entry or is_policy(owner)) and not extractor.wording.name(fact.relation):
        return of_entries(fact.relation, owner, extractor.step.context.states)
    return extractor.wording.quoted(fact.relation)


def _with_tables(extractor: Extractor, argument: Argument) -> list[Line]:
    """Where rewriting does not bring the sides together, the instances that were used stand before the step."""
    whole = argument.relation
    with suppress(Unwritable, Rejected):
        if lines := _by_meeting(extractor, argument):
            return lines
    instances = (fact for fact in argument.facts if fact.citation or fact.instance)
    before = [Line(fact.relation, citing(fact), cites=citations_of(fact)) for fact in instances]
    before = [line for line in before if latex(line.relation) != latex(whole)]
    return [*before, Line(whole, argument.reason, cites=citations_of(*argument.facts))]


def _by_meeting(extractor: Extractor, argument: Argument) -> list[Line]:
    """Each side is written out, and shortened by the equations and by the laws of its inverses."""
    relation, translator = argument.relation, extractor.translator
    if any(fact.citation or fact.instance for fact in argument.facts):
        return []
    rules = [(translator(t.Subtract(*fact.relation.sides)), name_of(extractor, fact)) for fact in argument.facts]
    rules += [rule for each in meant(*relation.sides) for rule in _laws_of_an_inverse(extractor, each)]
    first, second = sorted(relation.sides, key=lambda side: -length(side))
    (forth, end), (back, other_end) = (
        _shortened(extractor, relation, *pair, rules) for pair in ((first, second), (second, first))
    )
    if extractor.frames.plain(end - other_end):
        return []
    terms = [first, *(term for term, _ in forth), *(term for term, _ in reversed(back)), second]
    reasons = [*(reason for _, reason in forth), "algebra", *(reason for _, reason in reversed(back))]
    links: list[tuple[t.Sign, t.Term, str, tuple[Citation, ...]]] = []
    for before, term, reason in zip(terms, terms[1:], reasons, strict=False):
        if reason != "algebra":
            links.append(("=", term, reason, ()))
        elif links:
            links[-1] = ("=", term, *links[-1][2:])
        elif not look_alike(before, term):
            links.append(("=", term, by_algebra(before, term), ()))
    return [] if shows_a_table(*terms) else chain(first, links)


def _shortened(
    extractor: Extractor, relation: t.Relation, side: t.Term, other: t.Term, rules: Sequence[tuple[Polynomial, str]]
) -> tuple[list[tuple[t.Term, str]], Polynomial]:
    """What the side becomes, step by step. The names that only it has are opened first, as far as there are steps."""
    current = extractor.frames.plain(opened(extractor.translator(side)))
    steps: list[tuple[Polynomial, str]] = []
    start = current
    for equation, reason in [*rules] * 2:
        if (new := extractor.frames.plain(rewritten(current, opened(equation)))) != current:
            steps.append((current := new, reason))
    if not steps:
        return [], current
    there = {bare_name(each) for each in meant(other) if isinstance(each, t.Defined | t.Apply)}
    named = [each for each in meant(side) if isinstance(each, t.Defined | t.Apply) and bare_name(each) not in there]
    own = [each for each in named if each in written(side) or t.ACTIONS in [i.size for i in t.free_indices(each)]]
    with extractor.lexicon.without(own):
        spelled = extractor.frames.beside(relation, start)
        found = [(extractor.frames.beside(relation, polynomial), reason) for polynomial, reason in steps]
    opening = [(spelled, by_algebra(side, spelled))] if by_algebra(side, spelled) != "algebra" else []
    return [*opening, *found], current


def _laws_of_an_inverse(extractor: Extractor, term: t.Term) -> Iterator[tuple[Polynomial, str]]:
    if isinstance(term, t.Power) and term.exponent == -1 and term.shape != t.SCALAR:
        for product in (t.Multiply(term, term.base), t.Multiply(term.base, term)):
            law = t.Relation(product, "=", t.Identity(term.shape.rows))
            yield extractor.translator(t.Subtract(*law.sides)), extractor.wording.quoted(law)


def _row_sums(extractor: Extractor, term: t.Term, rules: Sequence[_Rule]) -> tuple[list[Line], list[_Rule]]:
    """Where A 1 = c 1, the inverse of A takes 1 to 1/c."""
    lines: list[Line] = []
    found: list[_Rule] = []
    for each in dict.fromkeys(written(term)):
        if isinstance(each, t.Power) and each.exponent == -1 and each.shape != t.SCALAR:
            ones = t.Ones(each.shape.rows)
            for polynomial, reason, cites in rules:
                sums = _rewritten(extractor.translator(t.Multiply(each.base, ones)), polynomial)
                if sums and extractor.is_numeric(sums):
                    size = extractor.writer.coefficient(sums, spelled=True)
                    inverted = t.Relation(t.Multiply(each, ones), "=", times(t.Divide(t.ones(1), size), ones))
                    lines.append(
                        Line(t.Relation(t.Multiply(each.base, ones), "=", times(size, ones)), reason, cites=cites)
                    )
                    lines.append(Line(inverted, "multiplying by the inverse"))
                    found.append((extractor.translator(t.Subtract(*inverted.sides)), f"line {len(lines)}", ()))
                    break
    return lines, found


def _rewritten(polynomial: Polynomial, equation: Polynomial) -> Polynomial:
    """The equation's longest product is replaced by the rest, wherever it stands."""
    rows = Splitting().rows(equation)
    longest = max(rows, key=lambda structure: (len(factors_of(structure)), structure))
    if not longest or ranging(of_term(longest)) != ranging(equation):
        return polynomial
    solved, pattern = equation * apply("reciprocal", rows[longest]), flatten(longest)
    rest = Polynomial((term, n) for term, n in solved.terms.items() if Splitting().split(term)[1] != longest)
    for _ in range(MAX_REWRITES):
        result = ZERO
        for term, number in polynomial.terms.items():
            place = next(places(pattern, network(term)), None)
            result += -place.polynomial(rest) * of_term((), number) if place else of_term(term, number)
        if result == polynomial:
            break
        polynomial = result
    return polynomial


def _spelled(extractor: Extractor, polynomial: Polynomial, shape: t.Shape) -> t.Term:
    """Not by a name: every line of the chain has the value of its last."""
    if not polynomial:
        return t.zero(shape)
    term = summed(extractor.writer.summands(polynomial, axes(shape), extractor.writer.chosen, spelled=True))
    return term if term.shape == shape else transposed(term)
