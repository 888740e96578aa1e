"""The assumptions that an author may have left out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.repairing.emptiness import written_parts
from etd_sym.tex.linear import linear_form
from etd_sym.tex.printing import latex
from etd_sym.tex.rereading import Source

MOST_SUBJECTS = 10

_SIGNS = (r"# \ge 0", "# > 0", r"# \le 0")
_RANGES = (*_SIGNS, r"# \le 1", r"0 \le # \le 1", r"-1 \le # \le 1", r"# \ne 0")
_OF_A_NUMBER = (*_RANGES, "# < 1", r"# \ge 1", r"# \ne 1", r"0 \le # < 1", "0 < # < 1", "-1 < # < 1")
_OF_AN_ARRAY = tuple(form.replace("1", r"\mathbf{1}") for form in _RANGES)
_OF_A_SQUARE = (
    r"# = (#)^\top",
    r"# \succeq 0",
    r"# \succ 0",
    r"\rho(#) < 1",
    "(#)^{-1} # = I",
    r"# \mathbf{1} = \mathbf{1}",
    r"# \ge 0",
)


class Assumption(NamedTuple):
    """One that `restricts` a time is a premise of the claim, since an `assume` would speak of every time."""

    text: str
    restricts: bool = False

    @property
    def words(self) -> str:
        return f"{'restrict it to' if self.restricts else 'assume'} ${self.text}$"

    def added_to(self, step: t.Step, source: Source) -> tuple[t.Step, list[t.Relation]]:
        """The step under it, and what it says at the step's own times. Raises `ReadFailure`."""
        context = step.context
        if self.restricts:
            premise, _ = source.relation(self.text)
            context = replace(context, assumptions=(*context.assumptions, premise))
            return replace(step, context=context, premises=(*step.premises, premise)), [premise]
        added = source.hypotheses(self.text)
        plain = [each for each in added if isinstance(each, t.Relation)]
        laws = [each for each in added if isinstance(each, t.Law)]
        outer = context.assumptions[: len(context.assumptions) - len(step.premises)]
        context = replace(context, assumptions=(*outer, *plain, *step.premises), laws=(*context.laws, *laws))
        times = {each.name: each for each in context.times}  # a law has namesakes of its own
        own = {each: times[each.name] for law in laws for each in law.variables}
        now = [law.conclusion.map(lambda side: t.substitute(side, own)) for law in laws]
        return replace(step, context=context), [*plain, *now]


def assumptions_for(step: t.Step) -> Iterator[Assumption]:
    """On the symbols of the step, those that it shows first; and last on its denominators."""
    parts = t.subterms(*step.relation.sides)
    shown = written_parts(step.relation)
    declared = set(step.context.symbols)
    symbols = list(dict.fromkeys(each for each in (*shown, *parts) if each in declared))[:MOST_SUBJECTS]
    naturals = [each for each in symbols if isinstance(each, t.Symbol) and each.kind.whole]
    symbols, times = [each for each in symbols if each not in naturals], step.context.times
    # No number bounds them from above, since that would leave only the first cases.
    yield from (Assumption(rf"{latex(each)} \ge {least}", each in times) for each in naturals for least in (1, 2))
    for a, b in permutations(naturals, 2):
        yield from (Assumption(f"{latex(a)} {sign} {latex(b)}", a in times or b in times) for sign in (r"\le", "<"))
    terms = [each for each in step.context.sequences if each.sequence in parts]
    for subject in (*symbols, *terms):
        yield from map(Assumption, _of_one(subject))
    for one, other in permutations(symbols, 2):
        yield from map(Assumption, _of_two(one, other))
    yield from that_it_has_a_value(shown, step.context)
    yield from (Assumption(f"{latex(part)} > 0") for part in shown if isinstance(part, t.Defined))


def that_it_has_a_value(parts: Iterable[t.Term], context: t.Context) -> Iterator[Assumption]:
    """Of the denominators and the radicands among these parts."""
    for part in parts:
        match part:
            case t.Divide(_, subject) | t.Power(subject, -1) if subject.shape == t.SCALAR:
                signs = [">", r"\ne"]
            case t.Function("sqrt", (subject,)):
                signs = [r"\ge"]
            case _:
                continue
        symbols = set(t.symbols_in(subject))
        # After `for`, only linear inequalities can stand.
        restricts = not symbols.isdisjoint(context.times) and linear_form(subject) is not None
        signs = signs[:1] if restricts else signs
        yield from (Assumption(f"{latex(subject)} {sign} 0", restricts) for sign in signs if symbols)


def _of_one(subject: t.Term) -> Iterator[str]:
    shape, name = subject.shape, latex(subject)
    forms: tuple[str, ...] = _OF_AN_ARRAY
    if shape == t.SCALAR:
        forms = _OF_A_NUMBER
    elif shape.rows == shape.columns:
        forms = (*_OF_A_SQUARE, *(_OF_AN_ARRAY if getattr(subject, "entry", "") else ()))
    base = name if "^" not in name and "'" not in name else f"({name})"
    return (form.replace("(#)^", f"{base}^").replace("#", name) for form in forms)


def _of_two(one: t.Term, other: t.Term) -> Iterator[str]:
    if one.shape == other.shape and len(one.shape.axes) < 2:
        yield latex(t.Relation(one, "<=", other))
    if one.shape == other.shape and one.shape.rows == one.shape.columns != 1:
        yield latex(t.Relation(t.Multiply(one, other), "=", t.Multiply(other, one)))
    is_a_distribution = isinstance(one, t.Symbol) and one.kind.sums is not None and len(one.shape.axes) == 1
    if is_a_distribution and other.shape == (one.shape.axes[0],) * 2:
        row = one if one.shape.rows == 1 else t.Transpose(one)
        yield latex(t.Relation(t.Multiply(row, other), "=", row))
