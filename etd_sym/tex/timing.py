"""The times at which a claim or an assumption is meant to hold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, dropwhile, pairwise, permutations, takewhile
from typing import NamedTuple

from etd_sym.terms import (
    Accumulate,
    At,
    Divide,
    Function,
    Index,
    Iterate,
    Law,
    Multiply,
    Position,
    Power,
    Relation,
    Symbol,
    Term,
    children,
    free_symbols,
    has_time,
    symbols_in,
)
from etd_sym.tex.linear import Linear, contradict, follows, form_of, linear_form, margins
from etd_sym.tex.names import as_name
from etd_sym.tex.parser import restrictions
from etd_sym.tex.parser.clauses import clauses_in
from etd_sym.tex.parser.english import Role
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.expressions import Parser
from etd_sym.tex.parser.items import Aside, Item, Items, Place, closed_up, holds, mentions, quote, show, split
from etd_sym.tex.parser.lines import Chain, Formula
from etd_sym.tex.parser.nesting import nest
from etd_sym.tex.parser.prose import Condition, conditions_in
from etd_sym.tex.parser.sizes import Sizes
from etd_sym.tex.parser.vocabulary import AND, RELATIONS
from etd_sym.tex.parser.wording import PAUSE, with_ranges_as_sets, words_in
from etd_sym.tex.patterns import names_shown
from etd_sym.tex.printing import latex
from etd_sym.tex.tokens import Token

_NO_TIME = "no time meets all of these conditions, with what is assumed of the naturals"
_FOR_A_PART = (
    "this restricts a time for a part of the formula; state that part by itself, with the condition at its end"
)
_NOT_LINEAR = (
    "may be a condition, but a time is restricted only by linear inequalities; for another, use `premises` or \\implies"
)
_A_LIST = "a list of times is not supported; write its ends, as in 1 \\le k \\le 2"
_WORDS_FOR_A_TIME = {
    word + ending for word in ("integer", "time", "step", "timestep", "iteration", "stage") for ending in ("", "s")
}

_WORDS_FOR_ONE_MORE = {"also", "as well as", "in particular", "in addition", "similarly", "likewise"}


class Clause(NamedTuple):
    """What follows the `for` that ends a directive. `listed` are its bare names, and those that "all" stands before."""

    relations: Sequence[Relation] = ()
    listed: Sequence[Items] = ()


def read_clause(tokens: Sequence[Token], environment: Environment) -> Clause:
    if not tokens:
        return Clause()
    parts = split(with_ranges_as_sets(closed_up(nest(tokens))), ",")
    formulas = [items for part in parts if (items := [item for item in part if item.text != r"\forall"])]
    relations, rest = _among(formulas, environment)
    rest = [_subject(items) if _is_a_declared_member(items, environment) else items for items in rest]
    if other := next((items for items in rest if not as_name(items)), None):
        raise other[0].failure(
            f"{quote(other)} cannot follow `for`, which restricts times by linear inequalities, as in `for h < H`"
        )
    subjects = [_subject(part[1:]) for part in parts if holds(part, [r"\forall"]) and part[1:] not in rest]
    return Clause(relations, [*rest, *filter(as_name, subjects)])


def _is_a_declared_member(items: Items, environment: Environment) -> bool:
    """As s \\in \\mathcal{S} is."""
    subject, *domains = split(items, r"\in")
    index = environment.meaning_of(subject) if len(domains) == 1 else None
    return isinstance(index, Index) and environment.sets_named(domains[0]) == [index.size]


def under(clause: Clause, environment: Environment) -> Environment:
    """The formula is read where the clause holds, which so can say what h \\in [H] means."""
    return replace(environment, ranges=(*environment.ranges, *margins(clause.relations)))


def _subject(items: Items) -> Items:
    """The h of h < H, of 1 \\le h and of 1 \\le h \\le H."""
    sides = split(items, *RELATIONS, r"\in")
    return sides[0] if len(sides) == 1 or (len(sides) == 2 and as_name(sides[0])) else sides[1]


def _among(formulas: Sequence[Items], environment: Environment) -> tuple[list[Relation], list[Items]]:
    """The restrictions that say anything, and the other formulas."""
    parser = Parser(environment, Sizes(environment.context.fixed_sizes))
    found = [restrictions.read(parser, items) for items in formulas]
    telling = [[each for each in own or () if not _is_idle(each)] for own in found]
    for at, (first, second) in enumerate(pairwise(formulas)):
        before, after = split(first, *RELATIONS), split(second, *RELATIONS, r"\in")
        if _fixes_a_time(telling[at]) and len(after) == 1 and (second[0].is_number or environment.shows_a_time(second)):
            raise second[0].failure(_A_LIST)
        is_open = as_name(before[-1]) and environment.shows_a_time(before[-1]) and as_name(after[0])
        is_shared = len(before) == 1 or (len(before) == len(after) == 2 and not environment.shows_a_time(before[0]))
        if (
            is_open
            and is_shared
            and telling[at + 1]
            and not any(mentions(second, str(each)) for each in before[-1][:1])
        ):
            raise second[0].failure(
                f"{quote(second)} has two readings: it may bound {quote(before[-1])} too; give each its own bounds"
            )
    rest = [items for items, own in zip(formulas, found, strict=True) if own is None]
    for (some, _), (others, items) in permutations(zip(telling, formulas, strict=True), 2):
        if any(_are_listed(one, other) for one in some for other in others):
            raise items[0].failure(_A_LIST)
    return [each for own in telling for each in own], rest


def _are_listed(one: Relation, other: Relation) -> bool:
    """As in "k = 0 and k = H", which hardly says that H is 0."""
    is_single = one.sign == "=" and (other.sign == "=" or not free_symbols(one.right))
    return is_single and isinstance(one.left, Symbol) and one.left == other.left and one != other


def _is_idle(relation: Relation) -> bool:
    signs = [Linear.of(each) for side in relation.sides for each in free_symbols(side)]
    return all(follows(margin, signs) for margin in margins([relation]))


def _fixes_a_time(relations: Sequence[Relation]) -> bool:
    return any(each.sign == "=" for each in relations)


def without_restrictions(condition: Condition, environment: Environment, is_assumed: bool) -> Condition | None:
    """What is left of a condition beside a formula."""
    _, rest = _taken_from(condition, environment, is_assumed)
    return condition if rest == condition.formulas else condition._replace(formulas=rest, kind=[]) if rest else None


def _taken_from(condition: Condition, environment: Environment, is_assumed: bool) -> tuple[list[Relation], list[Items]]:
    """A quantifier over a natural is left, as one over a real is, where it says more than a restriction would."""
    if condition.is_in_a_reason or not {*condition.kind} <= _WORDS_FOR_A_TIME:
        return [], condition.formulas
    relations, rest = _among(condition.formulas, environment)
    if condition.follows_a_reason and (condition.role not in (Role.EVERY, Role.CONDITION) or _fixes_a_time(relations)):
        return [], condition.formulas
    for items in (items for items in condition.formulas if items not in rest):
        natural = environment.meaning_of(_subject(items))
        if not isinstance(natural, Symbol) or natural in environment.context.times:
            continue
        said = [Linear.of(natural), *margins(relations)]
        facts = [each for each in environment.context.assumptions if natural in symbols_in(*each.sides)]
        is_narrowed = not all(margins([each]) and all(follows(m, said) for m in margins([each])) for each in facts)
        if (
            (is_assumed or is_narrowed)
            if condition.role is Role.EVERY
            else is_assumed and not times_in(relations, environment)
        ):
            return [], condition.formulas
    return relations, rest


def restricted(
    formula: Formula, clause: Clause, environment: Environment, premises: int = 0, is_assumed: bool = False
) -> tuple[Formula, list[Relation]]:
    """Takes the conditions on times out of a formula. Those among its first few signs, the premises, stay."""
    if not environment.naturals:
        return formula, []
    chains = list(formula.chains)
    count = len(list(takewhile(lambda chain: _is_a_restriction(chain, environment, is_assumed), chains[:0:-1])))
    closing = list(dropwhile(lambda chain: chain.opener and chain.opener.text == AND, chains[len(chains) - count :]))
    chains = chains[: len(chains) - len(closing)]
    ends = list(accumulate(len(chain.signs) for chain in chains))
    if ends[1:] and ends[-2] > premises and _bounds_a_time(chains[-1], environment):
        raise chains[-1].signs[0].failure(f"{quote(_items_of(chains[-1]))} {_NOT_LINEAR}")
    for chain, end, following in zip(chains, ends, chains[1:], strict=False):
        is_listed = chain.opener or following.opener
        is_inner = end > premises and is_listed and is_listed.text == "," and not formula.implications
        if is_inner and _is_a_restriction(chain._replace(opener=is_listed), environment, is_assumed=True):
            raise chain.signs[0].failure(_FOR_A_PART if following.signs else _A_LIST)
    relations, asides = list(clause.relations), []
    beside: dict[int, set[Relation]] = {}  # by the number of signs before them
    for aside in formula.asides:
        position = min(ends[-1], ends[-1] if aside.signs_before is None else aside.signs_before)
        is_a_premise = 0 < position < premises or (position == premises > 0 and not aside.leads)
        if aside.place is not Place.ON_A_BRACE and not is_a_premise:
            aside = replace(aside, restricts=True)
            for condition in conditions_in(aside, environment.letters):
                own, rest = _taken_from(condition, environment, is_assumed)
                if position == premises > 0:
                    taken = [_subject(items) for items in condition.formulas if items not in rest]
                    _check_spares_premises(aside, taken, chains[: sum(end <= premises for end in ends)])
                if own:
                    _check_covers_all(aside, own, 0 < position < ends[-1], sum(end > premises for end in ends))
                    aside = replace(aside, is_a_premise=not condition.follows_a_reason)
                    beside.setdefault(position, set()).update(own)
                relations += own
        asides.append(aside if aside.signs_before is None else replace(aside, signs_before=position))
    if len({frozenset(own) for position, own in beside.items() if position > premises}) > 1:  # they may be cases
        raise chains[0].signs[0].failure(_FOR_A_PART)
    relations = list(dict.fromkeys([*relations, *_among(list(map(_items_of, closing)), environment)[0]]))
    if relations and contradict([*environment.facts, *margins(relations)]):
        raise _items_of(chains[0])[0].failure(_NO_TIME)
    return formula._replace(chains=chains, asides=asides), relations


def _check_covers_all(aside: Aside, own: Sequence[Relation], is_inside: bool, chains: int) -> None:
    """Beside one step, n = k + 1 is as likely a substitution. In k = 1, 2 the last number is no label."""
    if (is_inside and chains > 1) or (_fixes_a_time(own) and (is_inside or aside.place is Place.ON_A_SIGN)):
        raise aside.items[0].failure(_FOR_A_PART)
    clauses = clauses_in(words_in(aside.items, ()))
    ranged = [show(_subject(each.formulas[0].items)) for each in clauses if each.link == "for" and each.formulas]
    if len({*ranged}) < len(ranged):  # "for k < 2 and for k > H"
        raise aside.items[0].failure(_A_LIST)
    opening = takewhile(lambda clause: not clause.formulas, clauses)
    if not aside.leads and any(clause.link in _WORDS_FOR_ONE_MORE for clause in opening):
        raise aside.items[0].failure("this may name one more time at which it holds, and not restrict it; leave it out")
    words = [word for word in words_in(aside.items, ()) if word.text != PAUSE]
    if any(first.is_statement and second.written.isdigit() for first, second in pairwise(words)):
        raise aside.items[0].failure(_A_LIST)


def _check_spares_premises(aside: Aside, subjects: Sequence[Items], premises: Sequence[Chain]) -> None:
    """In "if x_k > 0, k = 0, ..., H, then", the premise is meant at each of those times."""
    shown = {name for chain in premises for name in names_shown(_items_of(chain))}
    for subject in (each for each in subjects if as_name(each) in shown):
        raise aside.items[0].failure(
            f"this has two readings: the premise may hold at one `{as_name(subject)}`, or at all of these. "
            "For one, put the condition at the very end; for all, `assume` the premise"
        )


def bearing_on(
    relations: Sequence[Relation], restrictions: Sequence[Relation], sign: Item, environment: Environment
) -> Sequence[Relation]:
    """For one of several chains. In `V_H = 0, V_h = T V_{h+1}, h < H`, the first holds at H = 0 too."""
    own = {*times_in(relations, environment)}
    named = [{*times_in([each], environment)} for each in restrictions]
    kept = [each for each, times in zip(restrictions, named, strict=True) if own & times or not times]
    is_of_another = bool(kept) and not times_in(kept, environment)  # as the H > 1 of `for 1 < H < h` may be
    if is_of_another or not {*times_in(kept, environment)} <= own:
        raise sign.failure("it is not clear whether the conditions on times bear on this; state it by itself")
    return kept


def _items_of(chain: Chain) -> list[Item]:
    later = zip(chain.signs, chain.sides[1:], strict=True)
    return [*chain.sides[0], *(item for sign, side in later for item in (sign, *side))]


def _is_a_restriction(chain: Chain, environment: Environment, is_assumed: bool) -> bool:
    """In an assumption, a bound on a natural is assumed too."""
    if chain.opener is None or chain.opener.text not in (",", ";", AND):
        return False
    relations = restrictions.read(Parser(environment, Sizes(environment.context.fixed_sizes)), _items_of(chain))
    return bool(relations) and (not is_assumed or bool(times_in(relations or (), environment)))


def _bounds_a_time(chain: Chain, environment: Environment) -> bool:
    """As k \\ge 1 / \\epsilon does after a comma."""
    if chain.opener is None or chain.opener.text not in (",", ";") or not chain.signs:
        return False
    timed = [names for names in map(names_shown, chain.sides) if any(map(environment.moves, names))]
    return bool(timed) and all(names <= environment.naturals for names in timed)


def times_in(relations: Sequence[Relation], environment: Environment) -> list[Symbol]:
    if not environment.context.times:
        return []
    free = {each for relation in relations for side in relation.sides for each in free_symbols(side)}
    return [time for time in environment.context.times if time in free]


def check_reach(hypothesis: Relation | Law, sign: Item, environment: Environment) -> None:
    """An assumption with no value at one time could never be met."""
    if not has_time(*hypothesis.sides):
        return
    law = hypothesis if isinstance(hypothesis, Law) else Law((), (), hypothesis)
    naturals = {each for side in law.sides for each in free_symbols(side) if each.kind.whole}
    facts = [*environment.facts, *map(Linear.of, sorted(naturals, key=repr)), *margins(law.premises)]
    if law.premises and contradict(facts):
        raise sign.failure(_NO_TIME)
    for term, is_a_divisor, known in (each for side in law.sides for each in _needs(side, facts, set())):
        form = form_of(term)
        has_a_time = not form.slopes.keys().isdisjoint(law.variables)
        if is_a_divisor and has_a_time and not contradict([*known, form, form * -1]):
            remedy = latex(Relation(form.term, ">=", Linear(1).term))
            raise sign.failure(f"this assumption has no value where `{latex(term)}` is 0; end it in `for {remedy}`")
        if not is_a_divisor and not follows(form, known):
            bound = latex(Relation((form - form.constant).term, ">=", Linear(-form.constant).term))
            remedy = f"end it in `for {bound}`" if has_a_time else f"first `assume {bound}`"
            is_free = form.slopes and form.slopes.keys() <= naturals
            raise sign.failure(
                f"this assumption reaches the position `{latex(form.term)}` where that is negative, and so has no value"
                + (f"; {remedy}" if is_free else "")
            )
    if law.variables and not all(follows(margin, facts) for margin in margins([law.conclusion])):
        raise sign.failure(
            "an assumption holds at every time, and this cannot; restrict a time with `for` where it is used, "
            "or declare a `natural`"
        )


def _needs(term: Term, facts: list[Linear], seen: set[Term]) -> Iterator[tuple[Term, bool, list[Linear]]]:
    """Each position and each linear divisor, with what is known where it stands."""
    if term in seen:
        return
    seen.add(term)
    match term:
        case At(_, places):
            yield from ((each, False, facts) for each in places)
        case Position(place) | Iterate(count=place):
            yield place, False, facts
        case Divide(_, divisor):
            yield from ((each, True, facts) for each in _linear_factors(divisor))
        case Power(base, exponent) if exponent < 0:
            yield from ((each, True, facts) for each in _linear_factors(base))
        case Accumulate(_, variable, lower, upper, body):
            # Under another name, as an outer sum may have the same one.
            outer = Linear.of(replace(variable, name=f"{variable.name}#{len(facts)}"))
            first, last, *known = (each.at(variable, outer) for each in (form_of(lower), form_of(upper), *facts))
            yield from _needs(body, [*known, Linear.of(variable) - first, last - Linear.of(variable)], set())
            return
    for child in children(term):
        yield from _needs(child, facts, seen)


def _linear_factors(term: Term) -> Iterator[Term]:
    """The term is 0 where one of these is."""
    match term:
        case _ if linear_form(term):
            yield term
        case Multiply() | Function("sqrt"):
            yield from (each for part in children(term) for each in _linear_factors(part))
        case Power(base, exponent) if exponent > 0:
            yield from _linear_factors(base)
