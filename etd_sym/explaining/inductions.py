"""Lines for a step with time: each induction as its base and its step, and what is shown on the way before its use."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.explaining.argument import Argument
from etd_sym.explaining.explanation import Place, Remark
from etd_sym.explaining.lines import Line
from etd_sym.explaining.moments import Moment, as_relation, is_implied, parts_of
from etd_sym.explaining.printing import for_every
from etd_sym.explaining.unfolding import Unfolding, name_of
from etd_sym.kernel.polynomial import Atom
from etd_sym.kernel.statements import atom_of
from etd_sym.prove.core.algebra import symbols_of
from etd_sym.prove.method import listed
from etd_sym.prove.timing.guards import is_linear
from etd_sym.prove.timing.knowledge import HYPOTHESIS, Cases, Direct, Induction, Known, Shown
from etd_sym.prove.timing.steps import Derivation
from etd_sym.tex.linear import Linear, linear_form, margins
from etd_sym.tex.printing import latex

_LETTERS = ("n", "m", "j", "l", "p", "q", r"\ell")


def lines_over_time(
    step: t.Step, derivation: Derivation, argument_for: Callable[[t.Step], Argument | None]
) -> list[Line]:
    naturals = {each: Linear.of(each) for each in step.context.symbols if each.kind.whole}
    start = Moment(step, derivation.quantities, naturals, tuple(margins(step.context.assumptions)))
    narrator = _Narrator(argument_for)
    narrator.tell(derivation.shown, start, Place())
    return narrator.lines


class _Course(NamedTuple):
    """How an induction is told: its `time` starts from `first`. In the step, the claim is the hypothesis."""

    time: t.Symbol
    first: Linear
    rises: bool
    anywhere: Moment
    base: Moment
    step: Moment


class _Narrator:
    def __init__(self, argument_for: Callable[[t.Step], Argument | None]):
        self.lines: list[Line] = []
        self._argument_for = argument_for
        self._remarks: list[Remark] = []  # that wait for the next line

    def tell(self, shown: Shown, moment: Moment, place: Place, is_auxiliary: bool = False) -> None:
        """The last line has the relation, or ends a chain that gives it."""
        match shown.way:
            case Induction() as induction:
                self._induction(shown, induction, moment, place, is_auxiliary)
            case Cases() as cases:
                self._cases(shown, cases, moment, place, is_auxiliary)
            case Direct() as direct:
                self._direct(shown, direct, moment, place)
            case None:
                self._add(Line(moment.relation(shown.relation), "the conditions, which no time meets"), place)

    def _add(self, line: Line, place: Place) -> None:
        self.lines.append(line._replace(place=place._replace(remarks=tuple(self._remarks))))
        self._remarks.clear()

    def _say(self, place: Place, words: str, formula: str = "") -> None:
        self._remarks.append(Remark(place.depth, words, formula))

    def _direct(self, shown: Shown, direct: Direct, moment: Moment, place: Place) -> None:
        numbers: dict[Known, int] = {}
        facts = list(dict.fromkeys((*direct.solved, *direct.used)))
        for fact in facts:
            if fact.shown.way and moment.text(fact.relation) == moment.text(shown.relation):
                self.tell(fact.shown, moment, place)
                return
        if supposed := [moment.text(each.relation) for each in facts if each.words == HYPOTHESIS]:
            said = {directive for block in place.blocks for directive in block}
            earlier = tuple(each for text in supposed if (each := f"assume {text}") not in said)
            place = place._replace(blocks=(*place.blocks, earlier)) if earlier else place
        for fact in (each for each in facts if each.shown.way):
            if _is_routine(fact):
                reason = fact.words or "induction on the number of terms"
                self._add(Line(moment.relation(fact.relation), reason), place)
            else:
                self.tell(fact.shown, moment, place, is_auxiliary=True)
            numbers[fact] = len(self.lines)
        names = {fact: f"({numbers[fact]})" if fact in numbers else name_of(fact, moment) for fact in facts}
        assumed = {names[fact] for fact in facts if fact.is_assumed}
        for line in Unfolding(direct, moment, names, self._argument_for).lines(shown.relation, len(self.lines)):
            is_quoted = line.reason == f"${latex(line.relation)}$" and line.reason in assumed
            self._add(line._replace(reason="an assumption") if is_quoted else line, place)

    def _cases(self, shown: Shown, cases: Cases, moment: Moment, place: Place, is_auxiliary: bool) -> None:
        length = moment.form(cases.length)
        if is_auxiliary:
            self._say(place, "First an auxiliary claim, in two cases:", moment.text(shown.relation))
        for guard, part in ((length, cases.nonnegative), (length * -1 - 1, cases.negative)):
            condition = latex(as_relation(guard))
            self._say(place, f"Where ${condition}$:")
            self.tell(part, moment.assuming(guard), _inside(place, [f"assume {condition}"]))
        self._add(Line(moment.relation(shown.relation), "the two cases"), place)

    def _induction(self, shown: Shown, induction: Induction, moment: Moment, place: Place, is_auxiliary: bool) -> None:
        course = _by_the_authors_time(shown, induction, moment) or _by_a_new_letter(induction, moment)
        time, name = Linear.of(course.time), latex(course.time)
        title = f"{'induction' if course.rises else 'backward induction'} on ${name}$"
        claim = course.anywhere.relation(induction.claim)
        target = moment.form(induction.target)
        if is_auxiliary or course.time not in target.slopes:
            opening = (
                "First an auxiliary claim, by" if is_auxiliary else "It is a case of a more general claim, shown by"
            )
            limits = _conditions(course.anywhere, course.time, moment)
            self._say(place, f"{opening} {title}. For every ${name}${_with(limits)}:", latex(claim))
        else:
            self._say(place, f"By {title}.")

        at_first = _with_what_it_needs(course.base, induction.base)
        limits = _conditions(at_first, course.time, moment)
        self._say(place, f"Base, at ${name} = {latex(course.first.term)}${_with(limits)}:")
        self.tell(induction.base, at_first, _inside(place, [f"assume {each}" for each in limits]))

        later = _with_what_it_needs(course.step, induction.step)
        limits = _conditions(later, course.time, moment)
        before, after = (latex(each.term) for each in ((time, time + 1) if course.rises else (time + 1, time)))
        hypothesis = later.relation(induction.claim)
        words = f"Step, from ${before}$ to ${after}${_with(limits)}. The hypothesis{for_every(hypothesis)}:"
        self._say(place, words, latex(hypothesis))
        supposed = [f"assume {each}" for each in (*limits, latex(hypothesis))]
        self.tell(induction.step, later, _inside(place, [f"let {name} : natural", *supposed]))

        at = f", at ${name} = {latex(target.term)}$" * (course.time not in target.slopes)
        self._add(Line(moment.relation(shown.relation), title + at), place)


def _inside(place: Place, directives: Sequence[str]) -> Place:
    return Place(place.depth + 1, (), (*place.blocks, tuple(directives)) if directives else place.blocks)


def _with(conditions: Sequence[str]) -> str:
    return f" with {listed([f'${each}$' for each in conditions])}" if conditions else ""


def _is_routine(fact: Known) -> bool:
    """A law of sums or products, which the search proves anew for each and a reader takes for granted."""
    way = fact.shown.way
    way = way.nonnegative.way if isinstance(way, Cases) else way
    return not fact.is_the_idea and isinstance(way, Induction) and way.time is None


def _by_the_authors_time(shown: Shown, induction: Induction, moment: Moment) -> _Course | None:
    """The search counts up to a target, such as H - h. A time in that may run itself, if nothing else is said of it."""
    target, table = moment.form(induction.target), moment.table
    sides = [
        side for part in (induction.base, induction.step) for each in parts_of(part) for side in each.relation.sides
    ]
    spoken_of = {*map(atom_of, table.symbols_under(*induction.claim.sides, *sides)), *_in_assumptions(shown)}
    taken = {each for own, form in moment.values.items() if atom_of(own) in spoken_of for each in form.slopes}
    free = [each for each, slope in target.slopes.items() if abs(slope) == 1 and each not in taken]
    for time in sorted(free, key=lambda each: not (induction.time and induction.time.name == each.name)):
        now, rises = Linear.of(time), target.slope(time) == 1
        first = now - target * target.slope(time)
        if not moment.implies(first):
            continue
        varied = {own for own, form in moment.values.items() if time in form.slopes}
        anywhere = replace(moment, varied=moment.varied | varied).counting(induction.variable, target).assuming(target)
        if rises:
            step = anywhere.moved(time, now + 1).counting(induction.variable, target).assuming(target)
        else:
            step = anywhere.counting(induction.variable, target - 1).assuming(target - 1)
        return _Course(time, first, rises, anywhere, anywhere.moved(time, first), step)
    return None


def _by_a_new_letter(induction: Induction, moment: Moment) -> _Course:
    step = moment.step
    said = " ".join(
        [latex(step.relation), *(each.text for each in step.directives), *map(str, t.sizes_in(*step.context.symbols))]
    )
    taken = {
        *re.findall(r"\\[A-Za-z]+|(?<![A-Za-z])[A-Za-z](?![A-Za-z])", said),
        *(s.name for form in moment.values.values() for s in form.slopes),
    }
    names = (letter + "'" * primes for primes in range(len(taken) + 1) for letter in _LETTERS)
    time = t.Symbol(next(name for name in names if name not in taken), kind=t.Kind.NATURAL)
    now, target = Linear.of(time), moment.form(induction.target)
    varied = frozenset(each for each in moment.table.symbols_under(induction.target) if each.kind.whole)
    anywhere = replace(moment, varied=moment.varied | varied).counting(induction.variable, now).assuming(target - now)
    later = anywhere.assuming(target - now - 1)
    return _Course(time, Linear(), True, anywhere, anywhere.moved(time, Linear()), later)


def _in_assumptions(shown: Shown) -> Iterator[Atom]:
    """The symbols that its proof assumes something of, beyond linear bounds."""
    fact = shown.proofs[-1].fact
    yield from (
        atom for each in fact.assumptions if not is_linear(each.polynomial) for atom in symbols_of(each.polynomial)
    )
    for schema in fact.schemas:
        atoms = (atom for each in (*schema.premises, schema.conclusion) for atom in symbols_of(each.polynomial))
        yield from (atom for atom in atoms if atom not in schema.variables)


def _with_what_it_needs(moment: Moment, part: Shown) -> Moment:
    """Such as a second lower bound on the time, under which alone the claim is made."""
    linear = (each for each in part.proofs[-1].fact.assumptions if each.sign == ">=" and is_linear(each.polynomial))
    forms = filter(None, (linear_form(moment.term(moment.table.linear(each.polynomial))) for each in linear))
    return moment.assuming(
        *sorted((each for each in forms if not moment.implies(each)), key=lambda each: latex(each.term))
    )


def _conditions(moment: Moment, time: t.Symbol, outside: Moment) -> list[str]:
    """Its guards, but for those that follow from the others, or from what is known outside of other times."""
    given = [each for each in outside.guards if time not in each.slopes]
    kept = list(moment.guards)
    for guard in moment.guards:
        kept.remove(guard)
        kept += [guard] * (not is_implied(guard, [*given, *kept]))
    return [latex(as_relation(each)) for each in kept]
