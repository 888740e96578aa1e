"""Reading formulas. Every token is understood, is known to be layout, or raises a `ReadFailure`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import pairwise, takewhile

from etd_sym.terms import Limit, Location, Relation, Symbol, Term, symbols_in
from etd_sym.tex.names import as_name, name_of
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.definitions import read_body, read_head
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.expressions import Parser
from etd_sym.tex.parser.items import Item, quote, split, texts, without_marks
from etd_sym.tex.parser.lines import Chain, Formula, cut
from etd_sym.tex.parser.nesting import nest
from etd_sym.tex.parser.quantifiers import check_restatement
from etd_sym.tex.parser.remarks import trailing_number
from etd_sym.tex.parser.sizes import Sizes, with_sizes
from etd_sym.tex.parser.vocabulary import LINE_BREAK, REFUSED, SIGNS
from etd_sym.tex.scope import Scope
from etd_sym.tex.tokens import ReadFailure, Token, spell, tokenize

Approach = tuple[Symbol, Fraction]
"""A variable and the number that it tends to."""


@dataclass(frozen=True)
class Link:
    """One relation sign. `continues` says that its left side ended the link before it."""

    relation: Relation
    location: Location
    continues: bool


def read_chains(tokens: Sequence[Token], scope: Scope, limit: Approach | None = None) -> list[Link]:
    """The links of a claim. With `limit`, `a \\approx b` says that a tends to b."""
    environment = Environment.of(scope)
    if limit is not None:
        environment = environment.binding(name_of(tokenize(limit[0].name)), limit[0])
    formula = _cut(tokens, environment)
    for quantifier in formula.quantifiers:
        check_restatement(quantifier, environment)
    if limit is not None and not any(r"\approx" in texts(chain.signs) for chain in formula.chains):
        raise _start(tokens).failure("the claim names a limit with `as`, but has no \\approx for it to apply to")
    return _links(formula, environment, limit)


def read_assumptions(tokens: Sequence[Token], scope: Scope) -> list[Relation]:
    """The relations of a hypothesis, which unlike a claim cannot be cut at \\Rightarrow or hold for every vector."""
    environment = Environment.of(scope)
    formula = _cut(tokens, environment)
    if formula.implications:
        raise formula.implications[0].failure("an implication cannot be assumed; assume relations that all hold")
    for quantifier in formula.quantifiers:
        check_restatement(quantifier, environment, states_only=True)
    return [link.relation for link in _links(formula, environment, None)]


def read_limit(tokens: Sequence[Token], scope: Scope) -> Approach:
    """`\\epsilon \\to 0`. A variable that is not declared is a new real, known only to the claim that gets it."""
    _, variable, point = Environment.of(scope).limit(without_marks(nest(tokens)), _start(tokens))
    return variable, point


def read_definition(tokens: Sequence[Token], scope: Scope) -> list[tuple[Term, bool]]:
    """Add the names to the scope, and give each with whether it was written transposed.

    After a failure, the names that were not defined are marked as broken, lest an outer namesake stand in for them.
    """
    definitions: list[tuple[Term, bool]] = []
    try:
        formula = _cut(tokens, Environment.of(scope))
    except ReadFailure:
        _break_names(_left_side(tokens), scope)
        raise
    try:
        if formula.implications:
            raise formula.implications[0].failure("a consequence is not a definition; check it as a claim")
        for chain in formula.chains:
            quantifiers = formula.quantifiers if chain is formula.chains[-1] else []
            definitions.append(_define(chain, quantifiers, scope))
    except ReadFailure:
        _break_names(formula.chains[len(definitions) :], scope)
        raise
    return definitions


def _define(chain: Chain, quantifiers: list[list[Item]], scope: Scope) -> tuple[Term, bool]:
    head = read_head(chain)
    reading = read_body(head, chain, Environment.of(scope))
    for quantifier in quantifiers:
        check_restatement(quantifier, reading.environment)
    scope.bind(head.name, reading.term, head.start.location)
    return reading.term, head.transposed


def _left_side(tokens: Sequence[Token]) -> list[Chain]:
    """What stands before the first sign of a definition that cannot be read as a whole."""
    signs = ("=", ":", r"\coloneqq", r"\doteq", r"\triangleq")
    with suppress(ReadFailure):
        return cut(nest(list(takewhile(lambda token: token.text not in signs, tokens))), ()).chains
    return []


def _break_names(chains: Sequence[Chain], scope: Scope) -> None:
    for chain in chains:
        with suppress(ReadFailure):
            head = read_head(chain)
            scope.break_name(head.name, head.start.location)


def read_term(tokens: Sequence[Token], scope: Scope) -> Term:
    environment = Environment.of(scope)
    items = without_marks(nest(tokens))
    return with_sizes(
        environment.context.fixed_sizes, lambda sizes: Parser(environment, sizes).expression(items, _start(tokens)).term
    )


def formula_tag(tokens: Sequence[Token]) -> str:
    """The formula's own number, from its first \\tag{4} or trailing \\quad (4); "" if it has none."""
    signs = [token.text for token in tokens]
    if r"\tag" in signs:
        after = [token for token in tokens[signs.index(r"\tag") + 1 :] if token.text != "$"]
        return spell(_argument(after[1:] if after and after[0].text == "*" else after)).strip("()")
    try:
        lines = split(nest(tokens), LINE_BREAK)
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


def _cut(tokens: Sequence[Token], environment: Environment) -> Formula:
    formula = cut(nest(tokens), {name.letter for name in environment.meanings})
    if not formula.chains:
        raise _start(tokens).failure("the formula is empty")
    return formula


def _links(formula: Formula, environment: Environment, limit: Approach | None) -> list[Link]:
    for first, second in pairwise(formula.chains):
        _check_shared_bounds(first, second)
    fixed = environment.context.fixed_sizes
    return [
        link for chain in formula.chains for link in with_sizes(fixed, partial(_read_chain, chain, environment, limit))
    ]


def _check_shared_bounds(first: Chain, second: Chain) -> None:
    """`0 \\le a, b \\le 1` usually bounds both names on both sides."""
    signs = set(texts([*first.signs, *second.signs]))
    if len(first.signs) != 1 or len(second.signs) != 1 or not (signs <= {"<", r"\le"} or signs <= {">", r"\ge"}):
        return
    (low, left), (right, high) = first.sides, second.sides
    are_numbers = all(bound and bound[-1].is_number and len(bound) <= 2 for bound in (low, high))
    if are_numbers and as_name(left) and as_name(right) and as_name(left) != as_name(right):
        raise right[0].failure(
            f"are {quote(left)} and {quote(right)} both between {quote(low)} and {quote(high)}? "
            "That has two readings; give each name a chain of its own, or start each chain with its name"
        )


def _read_chain(chain: Chain, environment: Environment, limit: Approach | None, sizes: Sizes) -> list[Link]:
    parser = Parser(environment, sizes)
    if not chain.signs:
        items = chain.sides[0]
        refused = next((item for item in items if item.text in REFUSED), None)
        if refused is not None:
            raise refused.failure(f"`{refused.text}`: {REFUSED[refused.text]}")
        raise items[0].failure(
            f"{quote(items)} has no relation sign; a comma outside brackets starts a new chain, "
            "so write `a \\ge 0, b \\ge 0` for `a, b \\ge 0`"
        )
    owners = [chain.signs[0], *chain.signs]
    sides = [parser.expression(side, owner) for side, owner in zip(chain.sides, owners, strict=True)]
    return [
        Link(_relation(parser, sides[number], sign, sides[number + 1], limit), sign.location, continues=number > 0)
        for number, sign in enumerate(chain.signs)
    ]


def _relation(parser: Parser, first: Part, sign: Item, second: Part, limit: Approach | None) -> Relation:
    left, right = parser.build.alike(first, sign, second)
    if sign.text != r"\approx":
        return Relation(left, SIGNS.get(sign.text, "="), right)
    if limit is None:
        raise sign.failure(
            "`\\approx` has no exact meaning; name the limit, as in `% etd: check ID as \\epsilon \\to 0`"
        )
    variable, point = limit
    if variable in symbols_in(right):
        raise second.failure(
            f'`\\approx` is read as "tends to", so {quote(second.items)} must not depend on `{variable.name}`; '
            "claim that the difference tends to 0, or the ratio to 1"
        )
    return Relation(Limit(variable, point, left), "=", right)
