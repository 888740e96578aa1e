"""The directives that make an explanation a proof file: declarations, definitions, and the steps that it cites."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby

from etd_sym import terms as t
from etd_sym.shipped import CHAPTERS, PROOFS
from etd_sym.tex.document import read_text
from etd_sym.tex.linear import margins
from etd_sym.tex.printing import latex, latex_sides

_MEMBERS: dict[t.Size, str] = {t.STATES: "state", t.ACTIONS: "action"}


class Preamble:
    """For vectors and matrices. It declares only what the relations need.

    Cited claims stand before the lines, each block in its own scope.
    """

    def __init__(self, definitions: Sequence[t.Definition]):
        self._operators = [each.name for each in definitions if isinstance(each.name, t.Apply)]
        self.directives: list[str] = []
        self._declared: set[object] = set()

    def write(self, cited: Sequence[t.Claim], context: t.Context, relations: Sequence[t.Relation]) -> list[str]:
        blocks = [(claim.steps[0].context, claim) for claim in cited]
        contexts = [*(own for own, _ in blocks), context]
        shared = t.Context(
            *(_common([getattr(each, part) for each in contexts]) for part in ("symbols", "states", "assumptions"))
        )
        everything = [*relations, *(each for _, claim in blocks for each in _relations_of(claim))]
        everything += [assumption for each in contexts for assumption in each.assumptions]
        self._declare(shared, everything)
        groups = [(own, [claim for _, claim in group]) for own, group in groupby(blocks, lambda block: block[0])]
        for number, (own, claims) in enumerate(groups, 1):
            is_apart = own != shared and not (own == context and number == len(groups))
            outside = set(self._declared)
            self.directives += ["begin"] * is_apart
            self._declare(own, [each for claim in claims for each in _relations_of(claim)])
            for claim in claims:
                self.directives += _restated(claim, [each.id for each in cited])
            if is_apart:
                self.directives.append("end")
                self._declared = outside
        self._declare(context, relations)
        return self.directives

    def _declare(self, context: t.Context, relations: Iterable[t.Relation]) -> None:
        sides = [side for relation in (*relations, *context.assumptions) for side in relation.sides]
        terms = t.subterms(*sides)
        for symbol in context.symbols:
            if symbol in terms:
                self._once(symbol, f"let {latex(symbol)} : {_kind(symbol)}")
        for index in dict.fromkeys(index for side in sides for index in t.free_indices(side)):
            if not index.chosen or index in context.states:
                self._once(index, f"{'choose' if index.chosen else 'let'} {latex(t.Symbol(index.name))} : state")
        for term in terms:
            defined = self._definition_of(term) if isinstance(term, t.Defined | t.Apply) else None
            if defined and all(each in self._declared for each in _needs(defined)):
                self._once(defined, f"define {latex(defined)} = {latex(defined.body)}")
        for assumption in context.assumptions:
            self._once(assumption, f"assume {latex(assumption)}")

    def _definition_of(self, term: t.Defined | t.Apply) -> t.Defined | t.Apply | None:
        if isinstance(term, t.Defined):
            return term
        named = [
            each for each in self._operators if each.name == term.name and len(each.arguments) == len(term.arguments)
        ]
        return next((each for each in named if set(_needs(each)) <= set(t.symbols_in(term.body))), None)

    def _once(self, key: object, directive: str) -> None:
        if key not in self._declared:
            self._declared.add(key)
            self.directives.append(directive)


def replayed(cited: Sequence[t.Claim], step: t.Step, relations: Sequence[t.Relation]) -> list[str]:
    """The author's own directives, since no term says how a pattern was declared. Blocks are left open."""
    directives: list[str] = []
    in_force: list[str] = []
    for claim in (*cited, None):
        own = claim.steps[0] if claim else step
        wanted = [*_stated(own), *_local(own, _relations_of(claim) if claim else relations, is_cited=bool(claim))]
        shared = len(_common([tuple(in_force), tuple(wanted)]))
        while len(in_force) > shared:
            directives.append("end")
            del in_force[max(place for place, each in enumerate(in_force) if each == "begin") :]
        directives += wanted[len(in_force) :]
        in_force = wanted
        directives += _restated(claim, [each.id for each in cited]) if claim else []
    return directives


def _stated(step: t.Step) -> list[str]:
    texts = [each.text for each in step.directives]
    for name in CHAPTERS if "begin" in texts else ():
        if texts[: len(chapter := _of_a_chapter(name))] == chapter:
            return [f"use {name}", *texts[len(chapter) :]]
    return texts


@cache
def _of_a_chapter(name: str) -> list[str]:
    claims = read_text(f"% etd: use {name}\n% etd: claim loaded : 0 = 0", folder=PROOFS).claims
    return [each.text for step in claims[-1].steps for each in step.directives]


def _local(step: t.Step, relations: Iterable[t.Relation], is_cited: bool) -> list[str]:
    """A block with the formula's own premises, and with the indices that only the lines have.

    What is assumed of a time holds at every time, so each becomes one natural. But a claim that is cited at other times
    keeps its own.
    """
    premises = [each for each in step.premises if not (is_cited and each in _restrictions(step))]
    given = {each for directive in step.directives for each in directive.gives}
    sides = [side for relation in (*relations, *premises) for side in relation.sides]
    indices = {index.name: index for side in sides for index in t.free_indices(side) if index not in given}
    directives = [
        f"{'choose' if index.chosen else 'let'} {latex(t.Symbol(index.name))} : {_MEMBERS.get(index.size, index.size)}"
        for index in indices.values()
    ]
    fixed = [side for each in premises for side in each.sides] if is_cited else sides
    free = {each for side in fixed for each in t.free_symbols(side)}
    directives += [f"let {latex(each)} : natural" for each in step.context.times if each in free]
    directives += [f"assume {latex(premise)}" for premise in premises]
    return ["begin", *directives] if directives else []


def _restrictions(step: t.Step) -> list[t.Relation]:
    """Its premises, if they only restrict its times."""
    times = set(step.context.times)
    is_all = all(margins([each]) and times & set(t.symbols_in(*each.sides)) for each in step.premises)
    return list(step.premises) if is_all else []


def _restated(claim: t.Claim, known: Sequence[str]) -> list[str]:
    parts = (
        f" {latex_sides(step.relation).sign} {latex_sides(step.relation).right}"
        if step.continues and position
        else rf", \qquad {latex(step.relation)}"
        for position, step in enumerate(claim.steps)
    )
    directives = [f"claim {claim.id} : " + "".join(parts).removeprefix(r", \qquad ").strip()]
    if restrictions := _restrictions(claim.steps[0]):
        directives[0] += " for " + ", ".join(map(latex, restrictions))
    for name in (name for name in claim.hints if name in known[: known.index(claim.id)]):
        own = (binding for binding in claim.bindings if binding.lemma == name)
        values = [
            ", ".join(f"{latex(each.symbol)} = {latex(each.value)}" for each in line)
            for _, line in groupby(own, lambda each: each.instance)
        ]
        directives += [f"by {name} with {each}" for each in values] or [f"by {name}"]
    return directives


def claims_behind(
    steps: Iterable[t.Step], claims: Sequence[t.Claim], uses: Callable[[t.Step], Iterable[t.Step]]
) -> list[t.Claim]:
    """Those of these steps, and of the steps that their proofs cite in turn, in the author's order."""
    owner = {id(step): claim for claim in claims for step in claim.steps}
    found: set[int] = set()
    waiting = list(steps)
    for step in waiting:
        if id(step) in owner and id(claim := owner[id(step)]) not in found:
            found.add(id(claim))
            waiting += [cited for own in claim.steps for cited in uses(own)]
    return [claim for claim in claims if id(claim) in found]


def _relations_of(claim: t.Claim) -> list[t.Relation]:
    given = (t.Relation(each.value, "=", each.value) for each in claim.bindings)
    return [*(step.relation for step in claim.steps), *given]


def _needs(defined: t.Defined | t.Apply) -> Iterator[object]:
    parameters = defined.arguments if isinstance(defined, t.Apply) else ()
    yield from (symbol for symbol in t.symbols_in(defined.body) if symbol not in parameters)
    yield from t.chosen_indices(defined.body)


def _common(rows: Sequence[tuple]) -> tuple:
    """The longest start that they share."""
    length = next((n for n, column in enumerate(zip(*rows, strict=False)) if len(set(column)) > 1), min(map(len, rows)))
    return rows[0][:length]


def _kind(symbol: t.Symbol) -> str:
    shape = symbol.shape
    sizes = () if shape == t.SCALAR else (shape.rows,) if shape.columns == 1 else tuple(shape)
    axes = len(sizes) if len(sizes) in symbol.kind.axes else min(symbol.kind.axes)
    sizes = tuple(shape)[:axes]
    return symbol.kind.phrase(axes) + ("" if set(sizes) <= {t.STATES} else f"({', '.join(map(str, sizes))})")
