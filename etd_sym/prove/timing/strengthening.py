"""Claims from which a goal follows, and which an induction may prove where it fails on the goal itself."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from etd_sym import terms as t
from etd_sym.kernel.statements import atom_of
from etd_sym.prove.core.algebra import closure
from etd_sym.prove.lemmas.material import factors, product
from etd_sym.prove.timing.freezing import Reduction, put_in
from etd_sym.prove.timing.knowledge import Known
from etd_sym.prove.timing.quantities import Quantities, Quantity, as_table
from etd_sym.prove.timing.sums import Guess, Sum

_ONE = t.ones(1)


def without_common_factors(quantities: Quantities, goal: t.Relation) -> t.Relation:
    """Such as 1/(t + 1) before two sums, which would change with each step."""
    (left, left_chain), (right, right_chain) = (_factors(side) for side in goal.sides)
    common = [each for each in left if each in right and isinstance(each, t.Divide) and t.has_time(each)]
    if not common or isinstance(goal, t.Attains | t.HasValue):
        return goal
    for each in common[:1]:
        left.remove(each)
        right.remove(each)
    return t.Relation(product([*left, *left_chain] or [_ONE]), goal.sign, product([*right, *right_chain] or [_ONE]))


def _factors(term: t.Term) -> tuple[list[t.Term], list[t.Term]]:
    while isinstance(term, t.Defined | t.Apply):
        term = term.body
    return ([], [term]) if any(isinstance(each, t.Negate) for each in (term, *t.children(term))) else factors(term)


def remainders(goal: t.Relation, hypothesis: Known, reduction: Reduction) -> Iterator[t.Relation]:
    """What an induction's step must show beyond its hypothesis: that the gap between the sides does not shrink."""
    if goal.sign == "!=":
        return
    following = reduction.relation(goal)
    if any(fact is hypothesis for _, _, fact in reduction.solved):
        yield _without_what_cancels(reduction.quantities, following)
    else:
        before = reduction.relation(hypothesis.relation)
        left, right = (t.Subtract(*pair) for pair in zip(following.sides, before.sides, strict=True))
        weak: dict[t.Sign, t.Sign] = {"<": "<=", ">": ">="}
        yield _without_what_cancels(reduction.quantities, t.Relation(left, weak.get(goal.sign, goal.sign), right))


def _without_what_cancels(quantities: Quantities, relation: t.Relation) -> t.Relation:
    left = closure(quantities.translator.goals(relation)[-1].polynomial)
    gone = {each: t.zero(each.shape) for each in quantities.within(*relation.sides) if atom_of(each) not in left}
    return relation.map(lambda side: put_in(side, gone))


def stronger_claims(reduction: Reduction, goal: t.Relation, as_a_sum: Callable[[Quantity], Sum]) -> Iterator[Guess]:
    """The goal with its sums cut short and all else as it is.

    Where the sums use up a gap that is there at the start, the claim says how much of it is left on the way: a share
    that shrinks geometrically, as in the bound 1/(1 - gamma), or evenly, as in a bound on each summand.
    """
    table, goal = reduction.quantities, reduction.relation(goal)
    sums = {each: as_a_sum(table.of[each]) for each in table.within(*goal.sides) if _is_a_sum(table.of[each])}
    inner = {each for own in sums.values() for each in table.within(own.summand)}
    counts = dict.fromkeys(table.form(own.quantity.count) for own in sums.values())
    for count in counts if goal.sign != "!=" and not isinstance(goal, t.Attains) else ():
        growing = {
            each: own for each, own in sums.items() if table.form(own.quantity.count) == count and each not in inner
        }
        if not growing:
            continue
        first = next(iter(growing.values()))
        length, whole = first.length, first.quantity.count

        def cut(number: t.Term, growing: dict[t.Symbol, Sum] = growing) -> t.Relation:
            values = {
                each: as_table(own.up_to(number), own.quantity.indices, each.shape) for each, own in growing.items()
            }
            return t.Relation(*(put_in(goal.left, values), goal.sign, put_in(goal.right, values)))

        yield Guess(cut(length), whole, "")
        if goal.sign == "=":
            continue
        now, start = (t.Subtract(*cut(each).sides) for each in (length, t.zero(t.SCALAR)))
        sign: t.Sign = "<=" if goal.sign in ("<", "<=") else ">="
        for ratio in dict.fromkeys(filter(None, (own.ratio(own.summand) for own in growing.values()))):
            share = table.frozen(t.Raised(table.written(ratio), length))
            yield Guess(t.Relation(now, sign, t.Multiply(share, start)), whole, "a geometric bound")
        # Before the first summand there is nothing to share out, and the claim must still say something.
        parts = t.Function("max", (whole, _ONE))
        even = t.Relation(t.Multiply(parts, now), sign, t.Multiply(t.Subtract(parts, length), start))
        yield Guess(even, whole, "a bound on each summand")


def _is_a_sum(quantity: Quantity) -> bool:
    return isinstance(quantity.node, t.Accumulate) and quantity.node.operation == "sum"
