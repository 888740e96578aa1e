"""Reading a checked formula: its premises, its steps, and the text that is dropped beside them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from etd_sym.terms import (
    STATES,
    Defined,
    Index,
    Location,
    Point,
    Relation,
    Symbol,
    Term,
    free_indices,
    free_symbols,
    substitute,
    symbols_in,
)
from etd_sym.tex import timing
from etd_sym.tex.chains import Approach, check_form, read_chain
from etd_sym.tex.formula import chains_of, check_asides
from etd_sym.tex.names import name_of
from etd_sym.tex.parser import doubts
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.items import Aside, Item, holds, quote, texts
from etd_sym.tex.parser.lines import Chain, Formula
from etd_sym.tex.parser.quantifiers import is_known, variables_of
from etd_sym.tex.parser.vocabulary import ARROW, HENCE, RELATIONS
from etd_sym.tex.parser.wording import spelled, words_in
from etd_sym.tex.rereading import Source
from etd_sym.tex.runs.statements import Settlement
from etd_sym.tex.scope import Scope
from etd_sym.tex.tokens import ReadFailure, Token, tokenize

_MOST_PARTS_OF_A_BOUND = 4  # as in x - y > 0


class Link(NamedTuple):
    """One relation sign that could be read. `number` counts the signs after the premises, from 1."""

    number: int
    relation: Relation
    location: Location
    continues: bool
    dropped: tuple[str, ...]
    source: Source


class Premise(NamedTuple):
    """`ranging` are the indices that a \\forall of its own covers. Any other has one value."""

    relation: Relation
    ranging: tuple[Index, ...]


class Ending(NamedTuple):
    """What a formula that starts with a relation sign carries on from. `side` is None if it could not be read."""

    side: Term | None
    premises: tuple[Premise, ...]


@dataclass
class Reading:
    """`chosen` are the states that the premises fix, which the links and premises hold in place of their namesakes."""

    links: list[Link] = field(default_factory=list)
    failures: list[ReadFailure] = field(default_factory=list)
    signs: int = 0
    premises: tuple[Relation, ...] = ()
    chosen: tuple[Index, ...] = ()
    ending: Ending | None = None


def read_claim(
    tokens: Sequence[Token],
    scope: Scope,
    limit: Approach | None = None,
    premises: int | None = None,
    before: Ending | None = None,
    clause: Sequence[Token] = (),
) -> Reading:
    """With `limit`, `a \\approx b` says that a tends to b. The `clause` restricts times.

    Raises for what bears on every step.
    """
    environment = Environment.of(scope)
    if limit is not None:
        environment = environment.binding(name_of(tokenize(limit[0].name)), limit[0])
    formula = chains_of(tokens, environment, has_premises=bool(premises))
    count = premises or 0
    ending = timing.read_clause(clause, environment)
    for written in ending.listed:
        if not isinstance(meaning := environment.meaning_of(written), Index) and meaning not in scope.times():
            raise written[0].failure(f"{quote(written)} is no time, and a claim holds for all that is assumed of it")
    environment = timing.under(ending, environment)
    formula, restrictions = timing.restricted(formula, ending, environment, count)
    signs = [sign for chain in formula.chains for sign in chain.signs]
    check_form(formula.chains, environment)
    if limit is not None and r"\approx" not in texts(signs[count:]):
        raise signs[0].failure("the claim names a limit with `as`, but has no \\approx for it to apply to")
    _check_premises(formula, signs, count, environment)
    ranging = _ranging_in_premises(formula, count, environment)

    reading = Reading(signs=len(signs) - count)
    start, given = (None, ()) if formula.chains[0].sides[0] else _carried_on(before, signs[0], environment, reading)
    given += tuple(Premise(each, ()) for each in restrictions if Premise(each, ()) not in given)
    chains = [read_chain(chain, environment, limit, start) for chain in formula.chains]
    for chain, read in zip(formula.chains, chains, strict=True):
        if _may_be_a_condition(chain) and not any(read.relations):  # such as s' \ne s
            raise read.failures[0]
    relations = [relation for chain in chains for relation in chain.relations]
    reading.failures += {failure.message: failure for chain in chains for failure in reversed(chain.failures)}.values()
    reading.failures.sort(key=lambda failure: (failure.location.line, failure.location.column))
    for relation, indices in zip(relations[:count], ranging, strict=True):
        if relation is None:
            raise reading.failures[0]
        given += (Premise(relation, indices),)
    if premises is None:
        _doubt_unmarked_premises(formula, relations, environment)
    elif count and _ends_in_its_condition(formula, relations, count):
        environment.warn(
            signs[count], "this is checked, and what stands before it is assumed; for the other way round use `assume`"
        )

    fixed = _fixed_indices(given, signs[0], scope)
    reading.chosen = tuple(fixed.values())
    reading.premises = tuple(
        _renamed(relation, {index: fixed[index] for index in fixed if index not in ranging})
        for relation, ranging in given
    )
    reading.ending = Ending(chains[-1].last, given)
    if scope.runs():
        _settle(reading, relations, signs, Settlement(environment.context, reading.premises))
    opening = {chain.signs[0] for chain in formula.chains}
    dropped = _dropped_beside(formula.asides, signs, count, environment)
    sides = [pair for chain in formula.chains for pair in pairwise(chain.sides)]
    lasting = replace(environment, scope=scope.snapshot())
    for position, (sign, relation) in list(enumerate(zip(signs, relations, strict=True)))[count:]:
        if relation is not None:
            doubts.check_relation(relation, sign, environment)
            continues = sign not in opening and position > count and relations[position - 1] is not None
            source = Source(sides[position][0], sign, sides[position][1], lasting, reading.premises, fixed)
            number, relation = position - count + 1, _renamed(relation, fixed)
            reading.links.append(Link(number, relation, sign.location, continues, dropped[position], source))
    return reading


def _settle(reading: Reading, relations: list[Relation | None], signs: list[Item], settlement: Settlement) -> None:
    """Only now is it known which times come first, and so what the expectations over a run are."""
    assert reading.ending
    (last, given), start = reading.ending, signs[0].location
    reading.premises = tuple(settlement.relation(each, start) for each in reading.premises)
    given = tuple(each._replace(relation=settlement.relation(each.relation, start)) for each in given)
    reading.ending = Ending(None, given)
    with suppress(ReadFailure):
        reading.ending = Ending(last and settlement.term(last, start), given)
    for position, (relation, sign) in enumerate(zip(relations, signs, strict=True)):
        try:
            relations[position] = relation and settlement.relation(relation, sign.location)
        except ReadFailure as failure:
            relations[position] = None
            reading.failures += [failure] * all(each.message != failure.message for each in reading.failures)


def _check_premises(formula: Formula, signs: list[Item], count: int, environment: Environment) -> None:
    if count >= len(signs):
        raise signs[0].failure(f"`premises {count}` leaves nothing to check among the {len(signs)} relation signs")
    if r"\approx" in texts(signs[:count]):
        raise signs[0].failure("a premise cannot hold `\\approx`")
    ends = _ends_of_chains(formula)
    arrow = next((end for end, chain in zip(ends, formula.chains[1:], strict=False) if _follows_arrow(chain)), None)
    if count and (count < (arrow or 0) or (formula.supposition and count not in ends)):
        message = f"`premises {count}` ends inside the hypothesis, whose other signs are checked as claims"
        if formula.supposition:
            raise signs[count].failure(message)
        environment.warn(signs[count], message)
    if count and count > (arrow or count) and count not in ends:
        environment.warn(signs[count], f"`premises {count}` reaches past the arrow, and assumes a part of what follows")
    for end, (chain, following) in zip(ends, pairwise(formula.chains), strict=False):
        starts_anew = end - len(chain.signs) >= count > 0 and not (chain.opener and chain.opener.text in (ARROW, HENCE))
        if starts_anew and following.opener and following.opener.text in (ARROW, HENCE):
            raise following.signs[0].failure(
                "`premises` serves one implication, and this is another; check it by itself"
            )
    for aside in formula.asides:
        is_among_premises = aside.signs_before is not None and aside.signs_before < count
        if is_among_premises and any(holds(word.items, RELATIONS) for word in words_in(aside.items, ())):
            raise aside.items[0].failure("it is not clear whether `premises` counts the relation in this remark")


def _ends_of_chains(formula: Formula) -> list[int]:
    """How many signs there are up to the end of each chain."""
    return [sum(len(chain.signs) for chain in formula.chains[: end + 1]) for end in range(len(formula.chains))]


def _follows_arrow(chain: Chain) -> bool:
    return chain.opener is not None and chain.opener.text == ARROW


def _ranging_in_premises(formula: Formula, count: int, environment: Environment) -> list[tuple[Index, ...]]:
    """Checks the asides. For each premise, gives the indices of the quantifiers that stand beside it."""
    ends = _ends_of_chains(formula)
    ranging: list[tuple[Index, ...]] = [()] * count
    for aside in formula.asides:
        position = aside.signs_before
        is_own = position is not None and (0 < position < count or (position == count > 0 and not aside.leads))
        variables = check_asides([aside], formula.chains, environment, in_hypothesis=is_own)
        indices = tuple(variable for variable in variables if isinstance(variable, Index))
        if is_own and position is not None:
            names_them = any(word.items for word in words_in(aside.items, ()))
            first = 0 if names_them else max((end for end in ends if end < position), default=0)
            covered = range(position, count) if aside.leads else range(first, position)
            ranging = [own + indices * (number in covered) for number, own in enumerate(ranging)]
        elif count and variables and (position is None or aside.leads):
            parted = sum(end <= count for end in ends)
            before, after = (
                _variables_in(part, environment) for part in (formula.chains[:parted], formula.chains[parted:])
            )
            _check_scope(aside, {*variables} & (before - {*ranging[-1]}), after, environment)
    return ranging


def _check_scope(
    aside: Aside, variables: set[Symbol | Index], concluded: set[Symbol | Index], environment: Environment
) -> None:
    """For a quantifier over these variables of the premises, which stands neither beside them nor at the end."""
    message = (
        "this quantifier has two readings: it may cover one half of the implication, or the whole. "
        "Put it right after the premises, or at the very end"
    )
    if variables and (aside.signs_before != 0 or not variables <= concluded):
        raise aside.items[0].failure(message)
    if any(isinstance(variable, Index) for variable in variables):
        environment.warn(aside.items[0], f"{message}. It is read as covering the whole")


def _variables_in(chains: list[Chain], environment: Environment) -> set[Symbol | Index]:
    relations = [relation for chain in chains for relation in read_chain(chain, environment, None, None).relations]
    return {variable for relation in relations if relation for variable in variables_of(relation)}


def _carried_on(
    before: Ending | None, sign: Item, environment: Environment, reading: Reading
) -> tuple[Term | None, tuple[Premise, ...]]:
    opening = f"this formula starts with `{sign.text}`, so it carries on from the claim before it"
    if before is None:
        raise sign.failure(f"{opening}, but there is none that can be read; write its left side")
    terms = [*filter(None, [before.side]), *(side for premise in before.premises for side in premise.relation.sides)]
    context = environment.context
    declared = {*context.symbols, *context.states, *(term.sequence for term in context.sequences)}
    if not {each for term in terms for each in (*free_symbols(term), *free_indices(term))} <= declared:
        raise sign.failure(f"{opening}, whose declarations have ended; write its left side")
    if before.side is None:
        reading.failures.append(sign.failure(f"{opening}, whose last side cannot be read"))
    return before.side, before.premises


def _doubt_unmarked_premises(formula: Formula, relations: list[Relation | None], environment: Environment) -> None:
    """Each chain has to hold by itself, also where it looks like the condition of another."""

    def are_new(some: list[Relation | None]) -> bool:
        return not all(relation and is_known(relation, environment) for relation in some)

    for end, chain in zip(_ends_of_chains(formula), formula.chains[1:], strict=False):
        are_bounds = all(each and _is_a_bound(each) for each in relations[:end])
        if chain.opens_row and not are_bounds:  # a derivation, row by row
            break
        if chain.opener and _follows_arrow(chain) and are_new(relations[:end]):
            environment.warn(
                chain.opener,
                "what stands before this arrow is checked as a claim, and so is what follows, without it; "
                f"write `% etd: premises {end}` to assume it, or `premises 0` to keep this reading",
            )
            return
    for end, chain in zip(_ends_of_chains(formula), formula.chains, strict=True):
        start = end - len(chain.signs)
        own, others = relations[start:end], [*filter(None, relations[:start] or relations[end:])]
        is_beside = any(all(_is_a_side_bound(each, main) for each in own) for main in others)
        if are_new(own) and ((is_beside and _stands_like_a_condition(chain, formula)) or _defines(chain, own[0])):
            environment.warn(
                chain.signs[0],
                f"{quote([*chain.sides[0], chain.signs[0], *chain.sides[1]])} is checked as a claim of its own; "
                "if it is a condition, state it with `assume`, and otherwise write `% etd: premises 0`",
            )


def _ends_in_its_condition(formula: Formula, relations: list[Relation | None], count: int) -> bool:
    last, main = formula.chains[-1], relations[0]
    is_all_that_is_checked = len(relations) - count == len(last.signs) and not formula.supposition
    is_beside = main is not None and all(_is_a_side_bound(each, main) for each in relations[count:])
    return is_all_that_is_checked and is_beside and _may_be_a_condition(last)


def _stands_like_a_condition(chain: Chain, formula: Formula) -> bool:
    """After a comma in its row, before one at the start, or as a last row that is no equation."""
    if chain is formula.chains[0]:
        return _may_be_a_condition(formula.chains[1])
    is_last_bound = chain is formula.chains[-1] and not holds(chain.signs, "=")
    return _may_be_a_condition(chain._replace(opens_row=chain.opens_row and not is_last_bound))


def _defines(chain: Chain, relation: Relation | None) -> bool:
    """As `c := 2 x` would, were c not from `let`."""
    return chain.signs[0].text == ":=" and relation is not None and isinstance(relation.left, Symbol)


def _may_be_a_condition(chain: Chain) -> bool:
    return chain.opener is not None and chain.opener.text in (",", ";") and not chain.opens_row


def _is_a_side_bound(relation: Relation | None, main: Relation) -> bool:
    """Such as |x| < 1: shorter than the main relation, about its symbols or actions, and with no defined name."""
    if relation and any(isinstance(each, Point) for each in (*relation.sides, getattr(relation, "chooser", None))):
        return True  # such as a \ne \pi(s)
    if relation is None or not _is_a_bound(relation, _MOST_PARTS_OF_A_BOUND + 1):
        return False
    own, mains = (len(doubts.written_parts(*doubts.as_written(each).sides)) for each in (relation, main))
    is_shorter = own < mains + (not _is_a_bound(main))
    shared = variables_of(relation) & variables_of(main)
    return is_shorter and any(isinstance(each, Symbol) or each.size != STATES for each in shared)


def _is_a_bound(relation: Relation, most_parts: int = _MOST_PARTS_OF_A_BOUND) -> bool:
    """One between two symbols, or between a constant and something short."""
    relation = doubts.as_written(relation)
    parts = doubts.written_parts(*relation.sides)
    has_a_constant = not all(map(symbols_in, relation.sides))
    is_short = len(parts) <= most_parts and not any(isinstance(part, Defined) for part in parts)
    return is_short and (has_a_constant or all(isinstance(side, Symbol) for side in relation.sides))


def _fixed_indices(premises: Sequence[Premise], sign: Item, scope: Scope) -> dict[Index, Index]:
    """A chosen copy of each index that has one value, since the assumptions hold for all values of the index itself."""
    free = [
        index
        for relation, ranging in premises
        for side in relation.sides
        for index in free_indices(side)
        if not index.chosen and index not in ranging
    ]
    return {
        index: replace(index, chosen=True, serial=scope.next_serial(name_of(tokenize(index.name, sign.location))))
        for index in dict.fromkeys(free)
    }


def _renamed(relation: Relation, indices: dict[Index, Index]) -> Relation:
    if not indices:
        return relation
    return relation.map(lambda side: substitute(side, {}, indices))


def _dropped_beside(
    asides: list[Aside], signs: list[Item], count: int, environment: Environment
) -> list[tuple[str, ...]]:
    """For each sign, the asides that stand nearest to it."""
    places = [(sign.location.line, sign.location.column) for sign in signs]
    dropped: list[tuple[str, ...]] = [()] * len(signs)
    for aside in sorted(asides, key=lambda aside: (aside.items[0].location.line, aside.items[0].location.column)):
        here = aside.items[0].location
        passed = sum(place <= (here.line, here.column) for place in places)
        position = (passed if aside.signs_before is None else aside.signs_before) - (not aside.leads)
        if not aside.is_a_premise and (text := spelled(words_in(aside.items, environment.letters))):
            dropped[min(max(position, count), len(signs) - 1)] += (text,)
    return dropped
