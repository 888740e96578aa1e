"""Lines for a part of a proof about time that takes no induction: put in what is known, and argue as without time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from etd_sym import terms as t
from etd_sym.explaining.argument import Argument, Citation
from etd_sym.explaining.extraction import Extractor
from etd_sym.explaining.inequalities import lines_of
from etd_sym.explaining.lines import Line, by_algebra, chain, citations_of, look_alike
from etd_sym.explaining.moments import Moment
from etd_sym.explaining.printing import can_be_read
from etd_sym.explaining.wording import Wording
from etd_sym.explaining.writing import Unwritable
from etd_sym.kernel.polynomial import Polynomial, Rejected
from etd_sym.prove.method import listed
from etd_sym.prove.timing.freezing import Reduction, put_in
from etd_sym.prove.timing.knowledge import HYPOTHESIS, Direct, Known, Leaf
from etd_sym.terms.matrices import Ordered, as_ordered
from etd_sym.tex.printing import latex

MAX_LINES = 10  # for one base or one step; past this they hide the induction
MAX_QUOTED = 32  # characters of an equation that is put in, which its line shows anyway

# A line with such a reason must come straight after the one that it is drawn from.
_FROM_THE_ABOVE = re.compile("the above|moving|taking|rearranging|multiplying|putting|both sides|the two")

_Link = tuple[t.Sign, t.Term, str, tuple[Citation, ...]]
_Stage = tuple[t.Term, str]


def name_of(fact: Known, moment: Moment) -> str:
    """An assumption is quoted at the times where it is used."""
    return fact.words or f"${moment.text(fact.relation)}$"


class Unfolding(Wording):
    """`names` say how to cite each fact of the part."""

    def __init__(
        self,
        direct: Direct,
        moment: Moment,
        names: Mapping[Known, str],
        argument_for: Callable[[t.Step], Argument | None],
    ):
        self._direct, self._moment, self._names, self._argument_for = direct, moment, names, argument_for
        self._table = moment.table
        self._reduction = Reduction(self._table, direct.solved)
        self._facts = {self._gap(self._reduction.relation(each.relation)): each for each in direct.used}

    # The wording of the step without time.

    def letters(self) -> set[str]:
        return {each.name for form in self._moment.values.values() for each in form.slopes}

    def shown(self, term: t.Term) -> t.Term:
        return self._moment.term(term)

    def name(self, assumption: t.Relation) -> str | None:
        context = self._moment.step.context
        kinds = (each for own in context.symbols for each in t.conditions_of_kind(own, own.kind))
        if assumption in context.assumptions or assumption in kinds:
            return None
        fact = self._facts.get(self._gap(assumption))
        return self._names[fact] if fact else f"${self._moment.text(assumption)}$"

    def authors(self, context: t.Context) -> t.Context:
        own = self._moment.step.context
        symbols = tuple(each for each in context.symbols if each in own.symbols)
        return replace(
            context, symbols=symbols, assumptions=tuple(a for a in context.assumptions if a in own.assumptions)
        )

    def _gap(self, relation: t.Relation) -> Polynomial:
        reals: dict[t.Symbol, t.Term] = {each: replace(each, kind=t.Kind.ANY) for each in self._moment.values}
        return self._table.translator.goals(relation.map(lambda side: put_in(side, reals)))[-1].polynomial

    # Lines.

    def lines(self, goal: t.Relation, lines_before: int) -> list[Line]:
        """A fact that no reason names is stated before them."""
        direct = self._direct
        ends = _as_written(direct.reduced) if direct.leaf else (None, None)
        left, right = (self._stages(side, end) for side, end in zip(_as_written(goal), ends, strict=True))
        middle = self._of_a_leaf(direct.leaf) if direct.leaf else []
        reasons = " ".join([*(reason for _, reason in (*left, *right)), *(line.reason for line in middle)])
        unsaid = [
            Line(self._moment.relation(each.relation), each.words or "an assumption")
            for each in dict.fromkeys((*direct.solved, *direct.used))
            if (each.is_assumed or each.step_id or each.words == HYPOTHESIS)
            and (self._reason(each) if each in direct.solved else self._names[each]) not in reasons
        ]
        return [*unsaid, *self._joined(goal, left, middle, right, lines_before + len(unsaid))]

    def _joined(
        self, goal: t.Relation, left: list[_Stage], middle: list[Line], right: list[_Stage], lines_before: int
    ) -> list[Line]:
        """One chain from side to side, where the argument in the middle is one. Else each side is rewritten first."""
        direct, whole = self._direct, self._moment.relation(goal)
        start, end = left[-1][0], right[-1][0]
        ordered = as_ordered(goal)
        if direct.leaf:
            if goal.sign == "=" and all(each.continues for each in middle[1:]) and _leads(middle, end, start, "="):
                stages = _backwards([(end, ""), *((each.relation.right, each.reason) for each in middle)])
                middle = [
                    new._replace(cites=old.cites)
                    for new, old in zip(chain(start, _links(stages)), reversed(middle), strict=True)
                ]
        elif ordered:
            middle = [Line(Ordered(start, ordered.sign, end).relation, "algebra")] * (not look_alike(start, end))
        else:
            middle = [] if look_alike(start, end) else [Line(t.Relation(start, "=", end), by_algebra(start, end))]
        if not left[1:] and not right[1:]:
            reason = by_algebra(start, end) + ": the sides are equal" * (whole.sign != "=" and not ordered)
            return _numbered(middle, lines_before) if direct.leaf else [Line(whole, reason)]
        first = max((place for place, line in enumerate(middle) if not line.continues), default=0)
        leans_on_the_above = any(_FROM_THE_ABOVE.search(each.reason) for each in middle[first : first + 1])
        if (
            type(goal) is t.Relation
            and not ordered
            and _leads(middle[first:], start, end, goal.sign)
            and not (leans_on_the_above and left[1:])
        ):
            links = [(each.relation.sign, each.relation.right, each.reason, each.cites) for each in middle[first:]]
            *inner, (sign, _, reason, cites) = _links(left) + links + _links(_backwards(right))
            last = (sign if inner else goal.sign, whole.right, reason, cites)
            return _numbered([*middle[:first], *chain(whole.left, [*inner, last])], lines_before)
        written = _as_written(whole)
        sides = [*chain(written[0], _links(left)), *chain(written[1], _links(right))]
        numbers = [f"({lines_before + place})" for place in (*range(1, len(sides) + 1), len(sides) + len(middle))]
        why = listed(list(dict.fromkeys(numbers)))
        return [*sides, *_numbered(middle, lines_before + len(sides)), Line(whole, why)]

    def _stages(self, side: t.Term, end: t.Term | None) -> list[_Stage]:
        """The side, and what it becomes by the recursions and the assumptions, and then by all that is known."""
        stages = [(self.shown(side), "")]

        def lead_to(term: t.Term, reasons: Iterable[str]) -> None:
            if latex(shown := self.shown(term)) != latex(stages[-1][0]):
                stages.append((shown, listed(list(dict.fromkeys(filter(None, reasons))) or ["algebra"])))

        routine = [each for each in self._direct.solved if each.words != HYPOTHESIS and not each.shown.way]
        for facts in (routine, self._direct.solved):
            side, used = self._put_in(side, facts)
            lead_to(side, map(self._reason, used))
        # The search may have put in more than its proof needs.
        if end is not None:
            lead_to(end, ["what is known of its terms"] * (self._table.translator(side) != self._table.translator(end)))
        return stages

    def _put_in(self, side: t.Term, facts: Sequence[Known]) -> tuple[t.Term, list[Known]]:
        solutions = [each for each in self._solutions() if each[2] in facts]
        used: list[Known] = []
        for _ in solutions:
            for symbol, value, fact in solutions:
                if symbol in t.symbols_in(side):
                    side = put_in(side, {symbol: value})
                    used.append(fact)
        return side, used

    def _solutions(self) -> Iterator[tuple[t.Symbol, t.Term, Known]]:
        """Each as its fact has it, so that a line does one thing."""
        for solution in self._reduction.solved:
            alone = Reduction(self._table, [solution[2]]).solved
            yield alone[0] if alone and alone[0][0] == solution[0] else solution

    def _reason(self, fact: Known) -> str:
        """For putting in an equation."""
        left, right = self._moment.relation(fact.relation).sides
        nodes = [self._table.of[each].node for each in self._table.within(fact.relation.left)]
        if fact.words or fact.shown.way:
            return self._names[fact]
        if fact.is_assumed or not nodes:
            declared = self._moment.step.context.sequences
            own = (each for node in nodes for each in declared if getattr(node, "sequence", None) == each.sequence)
            about = next((f"the assumption on ${latex(each)}$" for each in own), "an assumption")
            return about if len(self._names[fact]) > MAX_QUOTED else self._names[fact]
        match nodes[0]:
            case t.Accumulate(operation):
                is_empty = not self._table.within(fact.relation.right)
                return f"the empty {operation}" if is_empty else f"splitting the last term off a {operation}"
            case t.Raised():
                return "" if latex(left) == latex(right) else "the laws of powers"
            case t.Iterate():
                return "the meaning of an iterate"
        return self._names[fact]

    def _of_a_leaf(self, leaf: Leaf) -> list[Line]:
        used = self._direct.used
        lines = [Line(leaf.step.relation, listed([self._names[each] for each in used] or ["the assumptions"]))]
        with suppress(Rejected):
            extractor = Extractor(leaf.step, self._table.translator, leaf.theory, self._argument_for, self)
            argument = extractor.argument(leaf.proofs[-1])
            lines = [Line(argument.relation, extractor.words(leaf.proofs[-1]), cites=citations_of(*argument.facts))]
            with suppress(Unwritable):
                found = lines_of(extractor, argument)
                lines = (
                    found if len(found) <= MAX_LINES and all(can_be_read(each.relation) for each in found) else lines
                )
        return [each._replace(relation=self._moment.relation(each.relation)) for each in lines]


def _as_written(relation: t.Relation) -> tuple[t.Term, t.Term]:
    """Its sides, which in the semidefinite order are the two matrices."""
    ordered = as_ordered(relation)
    return (ordered.left, ordered.right) if ordered else relation.sides


def _numbered(lines: Sequence[Line], before: int) -> list[Line]:
    """A line that cites another by its number counts from the first of its own kind."""
    return [
        each._replace(reason=re.sub(r"^line (\d+)$", lambda own: f"line {int(own[1]) + before}", each.reason))
        for each in lines
    ]


def _links(stages: Sequence[_Stage]) -> list[_Link]:
    return [("=", term, reason, ()) for term, reason in stages[1:]]


def _backwards(stages: Sequence[_Stage]) -> list[_Stage]:
    terms, reasons = zip(*reversed(stages), strict=True)
    return list(zip(terms, ("", *reasons), strict=False))


def _leads(lines: Sequence[Line], start: t.Term, end: t.Term, sign: t.Sign) -> bool:
    """Whether the chain goes from the one to the other, and gives that sign."""
    if not lines:
        return True
    signs = {line.relation.sign for line in lines}
    is_plain = all(type(line.relation) is t.Relation for line in lines)
    are_its_ends = latex(lines[0].relation.left) == latex(start) and latex(lines[-1].relation.right) == latex(end)
    return is_plain and are_its_ends and signs <= {"=", sign}
