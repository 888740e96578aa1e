"""Expectations and probabilities over a run: which run, under which policy, and from where."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from etd_sym import terms as t
from etd_sym.terms import Apply, At, Index, Point, Term
from etd_sym.tex.names import Name
from etd_sym.tex.notation import fresh_indices
from etd_sym.tex.parser import entries, expectations, indicators, visits
from etd_sym.tex.parser.environment import Counter
from etd_sym.tex.parser.items import Cursor, Item, Items, holds, quote, show, split, texts
from etd_sym.tex.parser.vocabulary import EXPECTATIONS, SCRIPTS
from etd_sym.tex.patterns import bound_in, names_shown
from etd_sym.tex.runs import nodes
from etd_sym.tex.runs.evidence import Evidence
from etd_sym.tex.runs.nodes import WHOLE_RUN, Mean, Run, Start
from etd_sym.tex.runs.settling import settled_early
from etd_sym.tex.runs.times import ONE, ZERO, later
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_PROBABILITIES = (r"\Pr", r"\text{Pr}", r"\text{Prob}", r"\mathbb{P}", r"\mathbf{P}", r"\text{P}", "P", "p")
_HISTORIES = (r"\mathcal{F}", r"\mathcal{G}", r"\mathcal{H}", r"\mathscr{F}")
_BRACKETS = ("[", "(", r"\{")
_SEPARATORS = (",", ";", r"\atop")
_OTHER_EVENTS = (r"\ne", r"\in", r"\notin", "<", ">", r"\le", r"\ge")
_CONDITIONS = r"a run starts from `S_t = s`, `S_t = s, A_t = a` or `S_t \sim \mu`, at one time"
_CHANGING_POLICY = "the policy changes with `{}`, a time of the run; a run has one policy throughout"


class _Fixed(NamedTuple):
    """A visit is a member, or is drawn from a distribution. With no value, it is what it is in an outer expectation."""

    visit: At
    value: Term | None
    is_drawn: bool = False

    @property
    def sign(self) -> str:
        return r"\sim" if self.is_drawn else "="


@dataclass
class _Said:
    """What the scripts and the conditions say."""

    policies: list[Term] = field(default_factory=list)
    transitions: list[Term] = field(default_factory=list)
    fixed: list[_Fixed] = field(default_factory=list)
    at_first: list[Term] = field(default_factory=list)  # the s of E_s and the \mu of E_\mu
    drawn_at: list[At] = field(default_factory=list)  # the a_t of a_t \sim \pi, which is taken to hold at every time
    drawn_from: list[At] = field(default_factory=list)  # the A_t of A_{t:\infty} \sim \pi
    in_policies: set[Name] = field(default_factory=set)  # the names that they are written with


def read(parser: Parser, cursor: Cursor) -> Term | None:
    """None, with the cursor unmoved, unless one starts here."""
    head, environment = cursor.current, parser.environment
    if str(head) not in (*EXPECTATIONS, *_PROBABILITIES) or not environment.scope.runs():
        return None
    ahead = Cursor(cursor.items, head)
    ahead.position = cursor.position + 1
    scripts = ahead.take_scripts()
    bracket = ahead.take() if ahead.peek() in _BRACKETS else None
    body, *conditions = split(bracket.inside if bracket else [], r"\mid")
    above = [part for script in scripts for half in split(script.inside, r"\mid") for part in split(half, *_SEPARATORS)]
    behind = [part for each in conditions for pair in split(each, *_SEPARATORS) for part in _unpaired(pair)]
    is_marked = any(_is_of_a_run(parser, part) for part in (*above, *behind))
    if str(head) in _PROBABILITIES:
        sides = (side for event in _events(body) for side in split(event, "=", *_OTHER_EVENTS))
        if not holds(body, ["=", *_OTHER_EVENTS]) or not any(visits.sequence_of(parser, side) for side in sides):
            return None
    elif not is_marked and (expectations.starts(parser, head, scripts) or environment.look_up(head, scripts)):
        return None
    if "'" in texts(scripts) or len(conditions) > 1 or not all((*above, *behind)):
        raise head.failure(f"{quote([head, *scripts])} is not supported: {_CONDITIONS}")
    if bracket and bracket.text != "[" and ahead.peek() in SCRIPTS and str(head) in EXPECTATIONS:
        raise head.failure(f"it is not clear whether the expectation ends after {quote([bracket])}; use [ ]")
    said = _Said()
    for part in _without_the_whole_run(parser, above):
        _note(parser, said, part, is_in_a_script=True)
    for part in behind:
        _note(parser, said, part, is_in_a_script=False)
    cursor.position = start = ahead.position
    was_in_a_run = parser.is_in_a_run
    parser.is_in_a_run = True
    try:
        if str(head) in _PROBABILITIES:
            integrand, shown = _event(parser, body, head)
        else:
            integrand = shown = (
                parser.expression(body, bracket) if bracket else parser.reach_of(head, [], cursor)
            ).term
    finally:
        parser.is_in_a_run = was_in_a_run
    _check_counters(parser, head, said, body if bracket else cursor.since(start))
    return _mean(parser, head, said, integrand, shown)


def _check_counters(parser: Parser, head: Item, said: _Said, body: Items) -> None:
    """A sum between two numbers is written out, so that only the text shows a policy to change with its time."""
    environment = parser.environment
    for name in said.in_policies & environment.naturals & names_shown(body):
        if name in bound_in(body) or isinstance(environment.meanings[name], Counter):
            raise head.failure(_CHANGING_POLICY.format(name))


def _unpaired(part: list[Item]) -> list[list[Item]]:
    """(s_0, a_0) = (s, a) is two conditions."""
    sides = [entries.members_of_a_tuple(side) for side in split(part, "=")]
    if [len(side) for side in sides] != [2, 2]:
        return [part]
    return [[*left, part[1], *right] for left, right in zip(*sides, strict=True)]


def _is_of_a_run(parser: Parser, part: Items) -> bool:
    subject, *_ = sides = split(part, "=", r"\sim")
    is_whole = show(subject) == WHOLE_RUN and parser.environment.meaning_of(subject) is None
    return is_whole or any(visits.sequence_of(parser, side) for side in (sides if holds(part, "=") else [subject]))


def _without_the_whole_run(parser: Parser, parts: list[list[Item]]) -> list[list[Item]]:
    """The list s_0, a_0, ... is another name for it."""
    dots = next((at for at, part in enumerate(parts) if part[0].text == r"\dots"), 0)
    listed = [visits.read(parser, part) for part in parts[:dots]]
    if not dots or not all(listed) or not listed[0] or listed[0].positions != (ZERO,) or len(listed) < 2:
        return parts
    return [[Item(WHOLE_RUN, parts[dots][0].location), *parts[dots][1:]], *parts[dots + 1 :]]


def _note(parser: Parser, said: _Said, part: Items, is_in_a_script: bool) -> None:
    subject, *sources = split(part, "=", r"\sim")
    if len(sources) > 1 or not all((subject, *sources)):
        raise part[0].failure(f"{quote(part)} is not supported: {_CONDITIONS}")
    if show(subject) == WHOLE_RUN and not holds(part, "=") and parser.environment.meaning_of(subject) is None:
        for each in (each for source in sources for each in entries.members_of_a_tuple(source)):
            _note_a_law(parser, said, each, may_start=each != sources[0])
    elif holds(part, [r"\sim"]) and (first := _first_of_all_actions(parser, subject)):
        said.drawn_from.append(first)
        _note_a_law(parser, said, sources[0], may_start=False)
    elif not (visit := visits.read(parser, subject)):
        if sources or not _note_a_state(parser, said, part, is_in_a_script):
            _note_a_law(parser, said, part, may_start=is_in_a_script)
    elif holds(part, "="):
        member = entries.member_of(parser, sources[0], visit.shape.rows)
        if member is None or nodes.visits(member):
            raise part[0].failure(f"{quote(part)} is not supported: {_CONDITIONS}")
        said.fixed.append(_Fixed(visit, member))
    elif sources:
        _note_a_draw(parser, said, visit, sources[0])
    elif is_in_a_script:
        raise part[0].failure(f"it is not clear what is given where {quote(part)} is drawn: {_CONDITIONS}")
    else:
        said.fixed.append(_Fixed(visit, None))


def _first_of_all_actions(parser: Parser, items: Items) -> At | None:
    """The A_t of A_{t:\\infty}."""
    if not visits.sequence_of(parser, items) or texts(items[-1].inside[-2:]) != [":", r"\infty"]:
        return None
    first = visits.read(parser, [*items[:-1], replace(items[-1], arguments=(items[-1].inside[:-2],))])
    return first if first and first.sequence == _run_of(parser, first).actions else None


def _note_a_state(parser: Parser, said: _Said, part: Items, is_in_a_script: bool) -> bool:
    if not isinstance(index := parser.environment.meaning_of(part), Index):
        return False
    if not is_in_a_script:
        raise part[0].failure(f"the condition {quote(part)} names no time: {_CONDITIONS}")
    said.at_first.append(Point(index, index.size))
    return True


def _note_a_law(parser: Parser, said: _Said, part: Items, may_start: bool) -> None:
    """A policy, the transitions, or the distribution of the first state."""
    runs = _runs(parser)
    if str(part[0]) in _HISTORIES and texts(part[1:]) == ["_"] and parser.environment.meaning_of(part) is None:
        raise part[0].failure(f"conditioning on a filtration, as on {quote(part)}, is not supported: {_CONDITIONS}")
    if not holds(part, ["=", r"\sim", *_OTHER_EVENTS]):
        term = parser.expression(part, part[0]).term
        shape = parser.sizes.shape(term)
        if any(term == run.transitions for run in runs):
            return said.transitions.append(term)
        for run in runs:
            if run.actions and shape == (run.states.shape.rows, run.actions.shape.rows):
                said.in_policies |= names_shown(part)
                return said.policies.append(term)
            if may_start and shape.axes == run.states.shape.axes:
                return said.at_first.append(term if shape.columns == 1 else t.Transpose(term))
    raise part[0].failure(f"{quote(part)} is no policy of a run, and no start: {_CONDITIONS}")


def _note_a_draw(parser: Parser, said: _Said, visit: At, source: Items) -> None:
    """The start, or what holds at every time: a_t \\sim \\pi(\\cdot | s_t) and s_{t+1} \\sim P(\\cdot | s_t, a_t)."""
    run, (time,) = _run_of(parser, visit), visit.positions
    is_an_action = visit.sequence == run.actions
    now = time if is_an_action else later(time, -1)
    given = [At(each, (now,)) for each in (run.states, None if is_an_action else run.actions) if each]
    places = entries.in_bracket(parser, source[-1]) if len(source) > 1 and source[-1].text == "(" else None
    is_at_now = places is not None and [each for each in places if not isinstance(each, entries.Dot)] in (
        given,
        [*given, visit],
    )
    law = None
    with suppress(ReadFailure), parser.attempt():
        law = parser.expression(source[:-1] if is_at_now else source, source[0]).term
    if isinstance(now, t.Symbol) and law and (is_an_action or law == run.transitions):
        said.drawn_at.append(visit)
        return _note_a_law(parser, said, source[:-1] if is_at_now else source, may_start=False)
    law = expectations.distribution(parser, source, [Name(show(source))], source[0]).term
    shape = parser.sizes.shape(law)
    if is_an_action or nodes.visits(law) or len(shape.axes) != 1 or not parser.sizes.fit(shape.axes, visit.shape.axes):
        raise source[0].failure(f"{quote(source)} is no distribution of a first state: {_CONDITIONS}")
    return said.fixed.append(_Fixed(visit, law if shape.columns == 1 else t.Transpose(law), is_drawn=True))


def _runs(parser: Parser) -> list[Run]:
    return list(dict.fromkeys(run for _, run in parser.environment.scope.runs().values()))


def _run_of(parser: Parser, visit: At) -> Run:
    return next(run for run in _runs(parser) if visit.sequence in (run.states, run.actions))


def _events(items: Items) -> list[list[Item]]:
    return split(items, ",", r"\wedge", r"\land")


def _event(parser: Parser, items: Items, head: Item) -> tuple[Term, Term]:
    """Its indicator, and a term that prints as it."""
    shown: list[_Fixed] = []
    for event in _events(items):
        sides = split(event, "=")
        visit = visits.read(parser, sides[0]) if len(sides) == 2 and all(sides) else None
        member = visit and entries.member_of(parser, sides[1], visit.shape.rows)
        if not visit or not member or nodes.visits(member) or not all(_go_together(visit, each) for each in shown):
            raise head.failure(
                f"the probability of {quote(items)} is not supported; an event is S_k = s, A_k = a, or both"
            )
        shown.append(_Fixed(visit, member))
    return indicators.of_condition(parser, items, head), _listed(shown)


def _go_together(visit: At, other: _Fixed) -> bool:
    return visit.positions == other.visit.positions and visit != other.visit


def _listed(parts: Sequence[_Fixed]) -> Term:
    """A term that prints as them."""
    numbers = count(1)
    forms = (f"#{next(numbers)}" + (f" {each.sign} #{next(numbers)}" if each.value else "") for each in parts)
    return Apply(", ".join(forms), tuple(term for each in parts for term in (each.visit, each.value) if term), ONE)


def _mean(parser: Parser, head: Item, said: _Said, integrand: Term, shown: Term) -> Term:
    environment, run = parser.environment, _the_run(parser, head, said, integrand)
    fixed = _condition(parser, head, said, run, integrand)
    policy = next(iter(said.policies), None)
    if (
        len({*said.policies}) > 1
        or (policy and not run.actions)
        or any(each != run.transitions for each in said.transitions)
    ):
        raise head.failure("an expectation has one run, with one policy if that run has actions")
    _check_draws(head, said, run, fixed, integrand)
    _check_names(parser, head, run, policy, (fixed[0].visit, integrand, *said.drawn_at, *said.drawn_from))
    parts = filter(None, (integrand, policy, *(each.value for each in fixed)))
    outer = fresh_indices([each.visit.shape.rows for each in fixed], [i for p in parts for i in t.free_indices(p)])
    members = [each.value or Point(index, index.size) for each, index in zip(fixed, outer, strict=True)]
    (time,), action = fixed[0].visit.positions, members[1] if members[1:] else None
    letter, opening, closing = (r"\Pr", "(", ")") if str(head) in _PROBABILITIES else (r"\mathbb{E}", "[", "]")
    name = rf"{letter}{'_{#3}' if policy else ''}{opening}#1 \mid #2{closing}"
    arguments = tuple(filter(None, (shown, _listed(fixed), policy)))
    mean = Mean.of(name, arguments, integrand, Start(run, policy, time, members[0], fixed[0].is_drawn, action))
    evidence = Evidence(environment.context.assumptions, tuple(environment.facts))
    term = settled_early(mean, evidence, environment.parameters)
    for (visit, value, _), index in zip(fixed, outer, strict=True):
        if value is None:
            term = Apply(name, arguments, t.Reduce("sum", index, t.Multiply(t.Entry(visit, (index,)), term)))
    return term


def _the_run(parser: Parser, head: Item, said: _Said, integrand: Term) -> Run:
    sequences = {visit.sequence for visit in [each.visit for each in said.fixed] or nodes.visits(integrand)}
    runs = [run for run in _runs(parser) if sequences <= {run.states, run.actions}]
    if len(runs) != 1:
        raise head.failure("it is not clear which run this is taken over; name its state in a condition")
    return runs[0]


def _condition(parser: Parser, head: Item, said: _Said, run: Run, integrand: Term) -> list[_Fixed]:
    """The state, and then the action if that is given."""
    fixed = said.fixed or _at_time_zero(parser, head, said, run, integrand)
    fixed = sorted(fixed, key=lambda each: each.visit.sequence != run.states)
    allowed = [At(each, fixed[0].visit.positions) for each in (run.states, run.actions) if each]
    is_mixed = bool(said.fixed and said.at_first) or (len(fixed) > 1 and any(each.is_drawn for each in fixed))
    if is_mixed or [each.visit for each in fixed] != allowed[: len(fixed)]:
        raise head.failure(f"this condition is not supported: {_CONDITIONS}")
    return fixed


def _at_time_zero(parser: Parser, head: Item, said: _Said, run: Run, integrand: Term) -> list[_Fixed]:
    holes = (each for each in parser.environment.parameters if not each.kind.sums and not each.kind.whole)
    if not nodes.visits(integrand) and {*holes}.isdisjoint(t.symbols_in(integrand)):
        raise head.failure(
            "this holds no state or action of a run; "
            "say what an index is drawn from, as in \\mathbb{E}_{s \\sim d}[v(s)]"
        )
    may_be_an_outer_state = said.drawn_at or parser.is_in_a_run
    firsts = said.at_first or ([run.first] if run.first and not may_be_an_outer_state else [])
    if not firsts:
        raise head.failure(f"this does not say where the run starts: {_CONDITIONS}, or is declared `from \\mu`")
    sequences = {each.shape.rows: each for each in (run.actions, run.states) if each}
    if not all(each.shape.rows in sequences for each in firsts):
        raise head.failure(f"this condition is not supported: {_CONDITIONS}")
    return [_Fixed(At(sequences[each.shape.rows], (ZERO,)), each, not isinstance(each, Point)) for each in firsts]


def _check_draws(head: Item, said: _Said, run: Run, fixed: list[_Fixed], integrand: Term) -> None:
    """That a policy which is named only for some actions is named for all that matter."""
    (start,), is_named_for_all = fixed[0].visit.positions, len(said.policies) > 1
    if any(each.positions != (later(start, len(fixed) - 1),) for each in said.drawn_from):
        raise head.failure("the policy has to hold from the first action that is not given; write \\mathbb{E}_\\pi")
    if run.actions and At(run.actions, (start,)) in said.drawn_at and not is_named_for_all:
        first_step = (fixed[0].visit, At(run.actions, (start,)), At(run.states, (later(start, 1),)))
        if len(fixed) > 1 or not {*nodes.visits(integrand)} <= {*first_step}:
            raise head.failure(
                "this has two readings: the policy may choose the first action, or all; write \\mathbb{E}_\\pi"
            )


def _times_shown(term: Term) -> set[str]:
    """Those of its visits, but for the times that a definition keeps to itself."""
    if isinstance(term, t.Position) or nodes.is_a_visit(term):
        return {each.name for each in t.free_symbols(term) if each.kind.whole}
    parts = term.arguments if isinstance(term, Apply) else () if isinstance(term, t.Defined) else t.children(term)
    return {name for part in parts for name in _times_shown(part)} if nodes.visits(term) else set()


def _check_names(parser: Parser, head: Item, run: Run, policy: Term | None, shown: tuple[Term, ...]) -> None:
    environment, times = parser.environment, {name for each in shown for name in _times_shown(each)}
    for each in t.free_symbols(policy) if policy else ():
        if each.kind.whole and each.name in times:
            raise head.failure(_CHANGING_POLICY.format(each.name))
    declared = t.symbols_in(*filter(None, (run.transitions, run.first)))
    for own in environment.hidden:
        if own in declared and own not in environment.parameters:
            raise head.failure(f"this has two readings: the run has the declared `{own.name}`, and here that is bound")
    for name, meaning in environment.meanings.items():
        if isinstance(meaning, Index) and meaning.bound and visits.stem_of(name) in environment.scope.runs():
            raise head.failure(f"this has two readings: `{name}` is an index here, and belongs to the run; rename one")
