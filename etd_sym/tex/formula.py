"""Reading hypotheses and definitions. Every token is understood, is known to be layout, or raises a `ReadFailure`."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from etd_sym.terms import (
    SCALAR,
    Index,
    Location,
    Reduce,
    Relation,
    Symbol,
    Term,
    free_indices,
    free_symbols,
    ones,
    substitute,
    zero,
)
from etd_sym.tex.chains import Approach
from etd_sym.tex.kinds import Declared, parse_kind, relations_of_kind
from etd_sym.tex.linear import margins
from etd_sym.tex.notation import Notation
from etd_sym.tex.parser import expectations
from etd_sym.tex.parser.definitions import read_body, read_head, whole_of
from etd_sym.tex.parser.english import Role
from etd_sym.tex.parser.entries import reshaped
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.expressions import Parser
from etd_sym.tex.parser.items import Aside, Item, Items, Place, closed_up, holds, mentions, quote, split
from etd_sym.tex.parser.lines import Chain, Formula, cut
from etd_sym.tex.parser.nesting import nest
from etd_sym.tex.parser.prose import changing_mark, conditions_in, said_of_a_part
from etd_sym.tex.parser.quantifiers import Range, check_restatement
from etd_sym.tex.parser.remarks import trailing_number
from etd_sym.tex.parser.sizes import Sizes
from etd_sym.tex.parser.vocabulary import LINE_BREAK
from etd_sym.tex.runs.statements import Settlement
from etd_sym.tex.scope import Draw, Scope
from etd_sym.tex.timing import bearing_on, read_clause, restricted, times_in, without_restrictions
from etd_sym.tex.tokens import ReadFailure, Token, spell


class LostPattern(ReadFailure):
    """It is not known which notation a definition was to give, so a later formula may be read by another."""


def chains_of(tokens: Sequence[Token], environment: Environment, has_premises: bool = False) -> Formula:
    formula = cut(tokens, environment.letters, has_premises)
    if formula.chains:
        return formula
    if any(holds(aside.items, [r"\in"]) for aside in formula.asides):
        raise _start(tokens).failure("membership cannot be checked; write inequalities, or give a kind after a colon")
    raise _start(tokens).failure("the formula is empty, or holds only a remark or a condition")


def check_asides(
    asides: Iterable[Aside],
    chains: Iterable[Chain],
    environment: Environment,
    in_hypothesis: bool = False,
    bounds: Range | None = None,
) -> list[Symbol | Index]:
    """Raises unless all may be dropped. Gives what they range over. For an `assume`, `bounds` takes the symbols."""
    variables = []
    unequal = [item for chain in chains if holds(chain.signs, [r"\ne"]) for side in chain.sides for item in side]
    for aside in asides:
        if aside.place is Place.ON_A_BRACE:
            if said := said_of_a_part(aside, environment.letters):
                environment.warn(
                    aside.items[0], f'"{said}" on this brace is not checked; claim it in a step of its own'
                )
            continue
        if aside.place is Place.ON_A_SIGN and (mark := changing_mark(aside)):
            environment.warn(
                aside.items[0], f'"{mark}" on this sign is dropped as a label, and does not change the sign'
            )
        conditions = conditions_in(aside, environment.letters)
        for condition in filter(
            None,
            (
                without_restrictions(each, environment, bounds is not None) if aside.restricts else each
                for each in conditions
            ),
        ):
            ranging = check_restatement(condition, environment, in_hypothesis, bounds)
            states = [name for each in ranging if isinstance(each, Index) and (name := environment.name_of(each))]
            is_of_all = not condition.formulas or (states and not any(mentions(unequal, s.letter) for s in states))
            if unequal and condition.role is Role.EVERY and is_of_all:
                raise condition.owner.failure(
                    "`\\ne` asks for a difference in one entry; for all, write u(s) \\ne v(s)"
                )
            variables += ranging
    return variables


def read_draws(tokens: Sequence[Token], scope: Scope) -> None:
    """`s' \\sim P(\\cdot | s, a)`. Its indices are those of the place where the expectation stands."""
    environment, head = Environment.of(scope), _start(tokens)
    items = closed_up(nest(tokens))

    def read(sizes: Sizes) -> list[Draw]:
        parser = Parser(environment, sizes)
        draws = expectations.draws_in(parser, items, head) if holds(items, [r"\sim"]) else []
        if not draws:
            raise head.failure("a distribution is missing: write `draw s' \\sim P(\\cdot|s, a)`")
        for draw in draws:
            expectations.distribution(parser, draw.source, draw.names, head)
        return draws

    for draw in environment.with_sizes(read):
        scope.add_draw(draw)


def read_kind_assumption(tokens: Sequence[Token], kind: str, location: Location, scope: Scope) -> list[Relation]:
    """The relations of `assume G, H : stochastic matrix`."""
    environment = Environment.of(scope)
    relations = []
    for items in split(closed_up(nest(tokens)), ","):
        term = _term(items, _start(tokens), environment)
        wanted = parse_kind(kind, location, term.shape, scope)
        if not isinstance(wanted, Declared):
            raise ReadFailure(location, "an index or a set is declared, with `let` or `choose`, and not assumed")
        if wanted.kind.whole:
            raise ReadFailure(location, "a natural or a time is declared, with `let`, and not assumed")
        if wanted.over:
            relations += _distribution_over(term, wanted, items[0], environment)
            continue
        if wanted.is_policy and term.shape.sets == wanted.shape.sets and term.shape != wanted.shape:
            term = reshaped(term, wanted.shape)
        sizes = Sizes(environment.context.fixed_sizes)
        if len(wanted.shape.axes) != len(term.shape.axes) or not sizes.fit(wanted.shape.axes, term.shape.axes):
            raise items[0].failure(f"{quote(items)} is {sizes.describe(term.shape)}, and cannot be a `{kind}`")
        relations += relations_of_kind(term, wanted.kind)
    return relations


def _distribution_over(entry: Term, wanted: Declared, owner: Item, environment: Environment) -> list[Relation]:
    over = [environment.meaning_of(written) for written in wanted.over]
    indices = [index for index in free_indices(entry) if index in over and not index.chosen]
    if entry.shape != SCALAR or len(indices) != len(over) or wanted.kind.sign is None:
        raise owner.failure("a distribution is over indices of one entry, as in `q(s, a) : distribution over a`")
    total = entry
    for index in indices:
        bound = replace(index, bound=True)
        total = Reduce("sum", bound, substitute(total, {}, {index: bound}))
    return [Relation(entry, wanted.kind.sign, zero(SCALAR)), Relation(total, "=", ones(1))]


def read_limit(tokens: Sequence[Token], scope: Scope) -> Approach:
    """`\\epsilon \\to 0`. A variable that is not declared is a new real, known only to the claim that gets it."""
    _, variable, point = Environment.of(scope).limit(closed_up(nest(tokens)), _start(tokens))
    return variable, point


def read_definition(
    tokens: Sequence[Token], scope: Scope, listed: Sequence[Items] = (), clause: Sequence[Token] = ()
) -> list[tuple[Term, bool]]:
    """Add the names to the scope, and give each with whether it was written transposed.

    After a failure, the names that were not defined are marked as broken, lest an outer namesake stand in for them.
    """
    definitions: list[tuple[Term, bool]] = []
    tokens = [replace(token, text=r"\doteq") if token.text == r"\equiv" else token for token in tokens]
    try:
        ending = read_clause(clause, Environment.of(scope))
        listed = [*listed, *ending.listed]
        formula = chains_of(tokens, Environment.of(scope))
    except ReadFailure as failure:
        raise _after_breaking(failure, _left_side(tokens), listed, scope) from None
    try:
        formula, restrictions = restricted(formula, ending, Environment.of(scope))
        if formula.implications:
            raise formula.implications[0].failure("a consequence is not a definition; check it as a claim")
        for chain in formula.chains:
            asides = formula.asides if chain is formula.chains[-1] else []
            definitions.append(_define(chain, asides, listed, restrictions, scope))
        for written in listed:
            if not any(mentions(chain.sides[0], str(written[0])) for chain in formula.chains):
                raise written[0].failure(f"{quote(written)} stands after `for`, but not in the pattern")
    except ReadFailure as failure:
        raise _after_breaking(failure, formula.chains, listed, scope) from None
    return definitions


def _define(
    chain: Chain, asides: list[Aside], listed: Sequence[Items], restrictions: Sequence[Relation], scope: Scope
) -> tuple[Term, bool]:
    head = read_head(chain, listed, scope)
    environment = Environment.of(scope)
    if head.pattern and head.pattern.times:
        holes = [Relation(time, "=", time) for time in head.pattern.times.values()]
        is_timed = times_in(restrictions, environment)
        head = head._replace(
            domain=margins(bearing_on(holes, restrictions, head.start, environment) if is_timed else restrictions)
        )
    reading = read_body(head, chain, environment)
    if not head.domain and {*times_in(restrictions, environment)} & {*free_symbols(reading.term)} - {
        *(head.pattern.holes if head.pattern else ())
    }:
        raise head.start.failure("a condition can restrict only a time that is a hole of the definition")
    check_asides(asides, [], reading.environment)
    for notation in reading.notations:
        scope.add_notation(notation, whole_of(notation))
    if not reading.notations:
        scope.bind(head.name, reading.term, head.start.location)
    return reading.term, head.transposed


def _left_side(tokens: Sequence[Token]) -> list[Chain]:
    """What stands before the first sign of a definition that cannot be read as a whole."""
    signs = ("=", ":", r"\coloneqq", r"\doteq", r"\triangleq")
    with suppress(ReadFailure):
        return cut(list(takewhile(lambda token: token.text not in signs, tokens)), ()).chains
    return []


def _after_breaking(
    failure: ReadFailure, chains: Sequence[Chain], listed: Sequence[Items], scope: Scope
) -> ReadFailure:
    heads = []
    for chain in chains:
        with suppress(ReadFailure):
            heads.append(read_head(chain, listed, scope))
    for head in heads:
        if head.pattern and not head.locals:
            scope.add_notation(Notation(head.pattern, None, failure.location))
        else:
            scope.break_name(head.name, head.start.location)
    return LostPattern(failure.location, failure.message) if listed and len(heads) < max(len(chains), 1) else failure


def read_term(tokens: Sequence[Token], scope: Scope) -> Term:
    term = _term(closed_up(nest(tokens, [])), _start(tokens), Environment.of(scope))
    return Settlement(scope.context()).term(term, _start(tokens).location) if scope.runs() else term


def _term(items: Items, owner: Item, environment: Environment) -> Term:
    return environment.with_sizes(lambda sizes: Parser(environment, sizes).expression(items, owner).term)


def formula_tag(tokens: Sequence[Token]) -> str:
    """The formula's own number, from its first \\tag{4} or trailing \\quad (4); "" if it has none."""
    signs = [token.text for token in tokens]
    if r"\tag" in signs:
        after = [token for token in tokens[signs.index(r"\tag") + 1 :] if token.text != "$"]
        return spell(_argument(after[1:] if after and after[0].text == "*" else after)).strip("()")
    try:
        lines = split(nest(tokens, []), LINE_BREAK)
    except ReadFailure:
        return ""  # reading the formula itself reports it
    return next(filter(None, map(trailing_number, lines)), "")


def _argument(tokens: Sequence[Token]) -> Sequence[Token]:
    depth = 0
    for position, token in enumerate(tokens):
        depth += {"{": 1, "}": -1}.get(token.text, 0)
        if depth <= 0:
            return tokens[1:position] if position else tokens[:1]
    return []


def _start(tokens: Sequence[Token]) -> Item:
    """Something for an error to point at."""
    return Item(tokens[0].text, tokens[0].location) if tokens else Item("", Location("<text>", 1, 1))
