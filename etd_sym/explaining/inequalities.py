"""Lines for an argument. An inequality is a chain where its facts apply one after another, and else shows its gap."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.explaining.argument import Argument, Citation, Ground
from etd_sym.explaining.bounding import bounds
from etd_sym.explaining.entries import entry_of
from etd_sym.explaining.equations import equation_lines, name_of
from etd_sym.explaining.explanation import Place, Remark
from etd_sym.explaining.extraction import Extractor, gap_of
from etd_sym.explaining.lines import Line, by_algebra, chain, citations_of, citing, look_alike
from etd_sym.explaining.writing import times
from etd_sym.prove.lemmas.material import factors, summands
from etd_sym.prove.method import listed
from etd_sym.tex.printing import latex, latex_size

MAX_DEPTH = 8

_Link = tuple[t.Sign, t.Term, str, tuple[Citation, ...]]


class _Use(NamedTuple):
    """A summand of the gap that is a number times the gap of a fact."""

    fact: Argument
    weight: t.Term
    summand: t.Term


def lines_of(extractor: Extractor, argument: Argument, depth: int = MAX_DEPTH) -> list[Line]:
    """A fact that lies deeper than that is only stated, with the words for its proof."""
    relation = argument.relation
    if depth < 0:
        return [Line(relation, citing(argument), cites=citations_of(argument, *argument.facts))]
    match argument.ground:
        case Ground.IDENTITY:
            return equation_lines(extractor, argument)
        case Ground.GAP if extractor.lexicon.is_entrywise:
            ways = (way(extractor, argument, depth) for way in (_from_one_fact, _after_its_facts, _with_its_gap))
            return next(filter(None, ways))
        case Ground.GAP:
            lines = _as_a_chain(extractor, argument) or _as_its_fact(extractor, argument)
            return lines or _with_its_gap(extractor, argument, depth)
        case Ground.SQUARES:
            return [*lines_of(extractor, argument.facts[0], depth - 1), Line(relation, "taking roots")]
        case Ground.ATTAINED:
            return [*lines_of(extractor, argument.facts[0], depth - 1), Line(relation, f"taking {argument.extremum}")]
        case Ground.AT_A_VECTOR:
            return _for_any_vector(argument, lines_of(extractor, argument.facts[0], depth))
        case Ground.ENTRIES:
            return [*lines_of(extractor, argument.facts[0], depth), Line(relation, "the above, in every entry")]
        case Ground.BOTH_SIGNS:
            first, second = (lines_of(extractor, fact, depth - 1) for fact in argument.facts)
            if len(first) > 1 and _outline(first) == _outline(second):
                second = [Line(argument.facts[1].relation, "the same argument", cites=_cites_in(second))]
            return [*first, *second, Line(relation, "the bounds on both sides")]
        case Ground.BOTH_WAYS:
            if all(_is_no_gap(fact) for fact in argument.facts):
                return [Line(relation, argument.reason, cites=_equations(argument.facts[0]))]
            return [*_facts(extractor, argument, depth), Line(relation, "the two inequalities")]
        case Ground.UNWRITTEN:
            before = _facts(extractor, argument, depth)
            reason = f"combining the above, with {argument.reason}" if before else argument.reason
            return [*before, Line(relation, reason, cites=citations_of(*argument.facts))]
        case Ground.ASSUMED | Ground.CITED | Ground.EXTREMUM | Ground.SIGN:
            premises = _premises(extractor, [argument], depth)
            return [*premises, Line(relation, citing(argument), cites=citations_of(argument))]


def _for_any_vector(argument: Argument, lines: Sequence[Line]) -> list[Line]:
    """The lines about the vector stand in a scope of their own, and then the bound follows."""
    vector = argument.vector
    assert vector is not None
    name, is_strict = latex(vector), argument.relation.sign in ("<", ">")
    block = (f"let {name} : vector({latex_size(vector.shape.rows)})", *[rf"assume {name}^\top {name} > 0"] * is_strict)
    remark = Remark(0, rf"For any vector ${name} \ne 0$:" if is_strict else f"For any vector ${name}$:")
    inner: list[Line] = []
    for line in lines:
        depth, remarks, blocks = line.place
        remarks = (*[remark] * (not inner), *(each._replace(depth=each.depth + 1) for each in remarks))
        inner.append(line._replace(place=Place(depth + 1, remarks, (block, *blocks))))
    cites = (
        replace(each, values={old: new for old, new in each.values.items() if vector not in t.symbols_in(new)})
        for each in _cites_in(lines)
    )
    return [*inner, Line(argument.relation, argument.extremum, cites=tuple(cites))]


def _outline(lines: Sequence[Line]) -> list[str]:
    """Their reasons, without the formulas in them."""
    return sorted("".join(line.reason.split("$")[::2]) for line in lines)


def _cites_in(lines: Sequence[Line]) -> tuple[Citation, ...]:
    return tuple(each for line in lines for each in line.cites)


def _is_no_gap(argument: Argument) -> bool:
    if argument.ground is Ground.SQUARES:
        return _is_no_gap(argument.facts[0])
    return argument.ground is Ground.GAP and not argument.summands


def _premises(extractor: Extractor, instances: Sequence[Argument], depth: int) -> list[Line]:
    premises = (premise for each in instances for premise in each.facts if premise.ground is not Ground.ASSUMED)
    return [line for premise in premises for line in lines_of(extractor, premise, depth - 1)]


def _facts(extractor: Extractor, argument: Argument, depth: int) -> list[Line]:
    shown = (fact for fact in argument.facts if _is_an_idea(extractor, fact) or argument.ground is Ground.BOTH_WAYS)
    return [line for fact in shown for line in lines_of(extractor, fact, depth - 1)]


def _from_one_fact(extractor: Extractor, argument: Argument, depth: int) -> list[Line] | None:
    """Its gap is a number times that of the fact."""
    if [len(own) for own in argument.sources] != [1]:
        return None
    relation, translator, ((fact,),), (summand,) = (
        argument.relation,
        extractor.translator,
        argument.sources,
        argument.summands,
    )
    numbers = (each for each in factors(summand)[0] if extractor.is_numeric(translator(each)))
    weight = times(*numbers)
    gap, at = gap_of(fact.relation), t.ranging_indices(summand)
    if summand.shape == t.SCALAR and tuple(index.size for index in at) == gap.shape.sets:
        gap = entry_of(gap, at)
    if translator(summand) != translator(weight) * translator(gap):
        return None
    *before, last = lines = lines_of(extractor, fact, depth)
    pairs = zip(fact.relation.sides, relation.sides, strict=True)
    if not last.continues and all(
        own.shape == other.shape and extractor.lexicon.is_algebra(own, other) for own, other in pairs
    ):
        return [*before, last._replace(relation=relation)]
    why = _why_equal(extractor, argument, gap_of(relation), _over(extractor, summand, argument.multiplier))
    if argument.multiplier:
        why = f"{'rearranging' if why == 'algebra' else why}, and {_is_positive(extractor, argument.multiplier)}"
    elif weight != t.ones(1):
        why = f"multiplying by {extractor.wording.quoted(weight)}" + f", and {why}" * (why != "algebra")
    return [*lines, Line(relation, "rearranging" if why == "algebra" else why, cites=_equations(argument))]


def _as_its_fact(extractor: Extractor, argument: Argument) -> list[Line] | None:
    """It is its one fact, with the terms arranged otherwise."""
    match argument.facts:
        case [fact] if _goes_in_a_chain(fact) and not fact.facts and fact.relation.sign != "=" and argument.summands:
            own, its = (extractor.translator.goals(each.relation)[-1] for each in (argument, fact))
            return [Line(argument.relation, citing(fact), cites=citations_of(fact))] if its.implies(own) else None
    return None


def _after_its_facts(extractor: Extractor, argument: Argument, depth: int) -> list[Line] | None:
    """A chain. The facts that take an argument of their own stand before it."""
    ideas = [fact for fact in argument.facts if _is_an_idea(extractor, fact)]
    # With one summand, its weights are the idea, and the gap shows them.
    lines = _as_a_chain(extractor, argument) or (_by_bounds(extractor, argument) if argument.summands[1:] else None)
    if not lines:
        return None
    before = _premises(extractor, [fact for fact in ideas if _goes_in_a_chain(fact)], depth)
    before += [line for fact in ideas if not _goes_in_a_chain(fact) for line in lines_of(extractor, fact, depth - 1)]
    return [*before, *lines]


def _goes_in_a_chain(fact: Argument) -> bool:
    return fact.ground in (Ground.CITED, Ground.ASSUMED, Ground.EXTREMUM, Ground.UNWRITTEN) and (
        fact.ground is not Ground.UNWRITTEN or not fact.facts
    )


def _by_bounds(extractor: Extractor, argument: Argument) -> list[Line] | None:
    relation, multiplier = argument.relation, argument.multiplier
    divided = [_over(extractor, each, multiplier) for each in argument.summands]
    found = bounds(extractor, argument, divided)
    is_solved_for = not found and multiplier is not None
    if relation.sign in ("<", ">") or not (found := found or bounds(extractor, argument, argument.summands)):
        return None
    links: list[_Link] = []
    for term, fact, equations in found:
        reasons = [_as_a_reason(extractor, fact), *(name_of(extractor, each) for each in equations)]
        reason, cites = listed(list(dict.fromkeys(reasons))), citations_of(fact, *equations)
        cites += links.pop()[3] if links and links[-1][2] == reason else ()
        links.append((relation.sign, term, reason, cites))
    if is_solved_for and multiplier:
        return [*chain(relation.left, links), Line(relation, f"rearranging, and {_is_positive(extractor, multiplier)}")]
    if extractor.translator(links[-1][1]) == extractor.translator(relation.right):
        links[-1] = (relation.sign, relation.right, *links[-1][2:])
    else:
        _lead_to(extractor, argument, links, relation.right)
    return chain(relation.left, links)


def _is_positive(extractor: Extractor, term: t.Term) -> str:
    return f"${latex(extractor.wording.shown(term))} > 0$"


def _as_a_reason(extractor: Extractor, fact: Argument) -> str:
    if not _goes_in_a_chain(fact):
        return "the above"
    is_assumed = fact.ground is Ground.ASSUMED and not fact.instance
    return extractor.wording.quoted(fact.relation) if is_assumed else citing(fact)


def _is_an_idea(extractor: Extractor, fact: Argument) -> bool:
    """Equations are named where they are used, and the bounds on the numbers go without saying."""
    is_plain = fact.ground in (Ground.ASSUMED, Ground.SIGN) and extractor.is_numeric(
        extractor.translator(gap_of(fact.relation))
    )
    is_named = fact.ground is Ground.ASSUMED and not fact.instance and bool(extractor.wording.name(fact.relation))
    return fact.relation.sign != "=" and (is_named or not is_plain)


def _with_its_gap(extractor: Extractor, argument: Argument, depth: int) -> list[Line]:
    relation = argument.relation
    equations = citations_of(*(fact for fact in argument.facts if fact.relation.sign == "="))
    if not argument.summands and not argument.equalities and not extractor.lexicon.is_algebra(*relation.sides):
        return [Line(relation, argument.reason, cites=citations_of(*argument.facts))]
    if not argument.summands:
        return [
            Line(relation, f"{_why_equal(extractor, argument, *relation.sides)}: the sides are equal", cites=equations)
        ]
    before, gap = _facts(extractor, argument, depth), gap_of(relation)
    terms = _added([_over(extractor, each, argument.multiplier) for each in argument.summands])
    sign: t.Sign = ">" if relation.sign in ("<", ">") else ">="
    why = _why_nonnegative(argument, bool(before))
    is_relettered = extractor.lexicon.is_entrywise and _letters_apart(gap) == _letters_apart(terms)
    if look_alike(gap, terms) or is_relettered:
        return [*before, Line(relation, why, cites=citations_of(*argument.facts))]
    links: list[_Link] = [("=", terms, _why_equal(extractor, argument, gap, terms), equations)]
    links.append((sign, t.zero(gap.shape), why, ()))
    is_done = isinstance(relation.right, t.Number | t.Zero) and gap == relation.left
    return [*before, *chain(gap, links), *([] if is_done else [Line(relation, "moving terms across")])]


def _letters_apart(term: t.Term) -> str:
    """As it is printed, but for the primes by which bound indices are told apart."""
    return latex(term).replace("{", "").replace("}", "").replace("'", "")


def _why_nonnegative(argument: Argument, has_facts: bool) -> str:
    words = "the above, and the signs of the factors" if has_facts else "the signs of the factors"
    idea = next((each for each in ("Jensen's inequality", "a sum of squares") if each in argument.reason), None)
    is_cited = any(fact.reason == idea for fact in argument.facts)
    return f"{words}; this is {idea}" if idea and not is_cited else words


def _as_a_chain(extractor: Extractor, argument: Argument) -> list[Line] | None:
    relation, lexicon = argument.relation, extractor.lexicon
    ideas = [fact for fact in argument.facts if _is_an_idea(extractor, fact)]
    uses = [use for fact in ideas for use in _uses(extractor, argument, fact)]
    if not uses or len(uses) != len(ideas) or relation.sign in ("<", ">") or relation.left.shape != t.SCALAR:
        return None
    if any(use.fact.ground not in (Ground.CITED, Ground.ASSUMED, Ground.EXTREMUM) for use in uses):
        return None
    rest = [each for each in argument.summands if each not in (use.summand for use in uses)]
    divided = [use._replace(weight=_over(extractor, use.weight, argument.multiplier)) for use in uses]
    if links := _links(extractor, argument, divided):
        end = relation.right
        if rest:
            dropped = _added([_over(extractor, each, argument.multiplier) for each in rest])
            end = (t.Subtract if relation.sign == "<=" else t.Add)(relation.right, dropped)
        if lexicon.are_equal(links[-1][1], end):
            _lead_to(extractor, argument, links, end)
            last: list[_Link] = [(relation.sign, relation.right, "dropping what is nonnegative", ())] if rest else []
            return chain(relation.left, links + last)
    # The left side may come back on the right, to be solved for.
    if not rest and (links := _links(extractor, argument, uses)):
        multiplier = argument.multiplier
        why = f"rearranging, and {_is_positive(extractor, multiplier)}" if multiplier else "rearranging"
        return [*chain(relation.left, links), Line(relation, why)]
    return None


def _uses(extractor: Extractor, argument: Argument, fact: Argument) -> Iterator[_Use]:
    gap = gap_of(fact.relation)
    for summand in argument.summands if gap.shape == t.SCALAR and not t.ranging_indices(gap) else ():
        scalars, arrays = factors(summand)
        if gap in scalars and not arrays and not isinstance(summand, t.Negate):
            scalars.remove(gap)
            yield _Use(fact, times(*scalars), summand)


def _links(extractor: Extractor, argument: Argument, uses: Sequence[_Use]) -> list[_Link] | None:
    """Each fact once, in whichever order they apply."""
    sign, current, waiting = argument.relation.sign, argument.relation.left, list(uses)
    links: list[_Link] = []
    while waiting:
        found = ((use, way) for use in waiting for way in _applied(extractor, current, use, sign == "<="))
        if (first := next(found, None)) is None:
            return None
        use, (before, after) = first
        if not look_alike(current, before):
            links.append(("=", before, _why_equal(extractor, argument, current, before), _equations(argument)))
        links.append((sign, after, citing(use.fact), citations_of(use.fact)))
        current = after
        waiting.remove(use)
    return links


def _applied(extractor: Extractor, current: t.Term, use: _Use, upwards: bool) -> Iterator[tuple[t.Term, t.Term]]:
    """The term with one side of the fact showing in it, and the term with the other side there."""
    sides = use.fact.relation.sides
    smaller, larger = (
        times(use.weight, side) for side in (sides if use.fact.relation.sign in ("<", "<=") else sides[::-1])
    )
    old, new = (smaller, larger) if upwards else (larger, smaller)
    if extractor.lexicon.are_equal(current, old):
        yield old, new
    parts = summands(current)
    for position, part in enumerate(parts):
        for before, after in ((old, new), (t.Negate(new), t.Negate(old))):
            if extractor.lexicon.are_equal(part, before):
                yield tuple(_added([*parts[:position], each, *parts[position + 1 :]]) for each in (before, after))  # type: ignore[misc]


def _lead_to(extractor: Extractor, argument: Argument, links: list[_Link], end: t.Term) -> None:
    sign, last, reason, cites = links[-1]
    if look_alike(last, end):
        links[-1] = (sign, end, reason, cites)
    else:
        links.append(("=", end, _why_equal(extractor, argument, last, end), _equations(argument)))


def _equations(argument: Argument) -> tuple[Citation, ...]:
    return citations_of(*(fact for fact in argument.facts if fact.relation.sign == "="))


def _why_equal(extractor: Extractor, argument: Argument, first: t.Term, second: t.Term) -> str:
    if extractor.lexicon.is_algebra(first, second):
        return by_algebra(first, second)
    is_enough = any(words.startswith("the definition") for words in argument.equalities)
    is_enough |= any(", with " in words for words in argument.equalities)
    return listed([*argument.equalities, *["algebra"] * (not is_enough)])


def _added(terms: Sequence[t.Term]) -> t.Term:
    """In their order."""
    return reduce(
        lambda whole, term: t.Subtract(whole, term.operand) if isinstance(term, t.Negate) else t.Add(whole, term), terms
    )


def _over(extractor: Extractor, term: t.Term, divisor: t.Term | None) -> t.Term:
    if divisor is None:
        return term
    scalars, arrays = factors(term)
    translator = extractor.translator
    numbers = [each for each in scalars if not t.free_indices(each) and extractor.is_numeric(translator(each))]
    if not extractor.is_numeric(translator(divisor)) or isinstance(term, t.Negate):
        return t.Divide(term, divisor)
    coefficient = extractor.writer.quotient(translator(times(*numbers)), translator(divisor))
    return times(
        coefficient,
        *(each for each in scalars if each not in numbers),
        *([reduce(t.Multiply, arrays)] if arrays else []),
    )
