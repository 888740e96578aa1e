"""Claims from which a goal follows, and which an induction may prove where it fails on the goal itself."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce

from etd_sym import terms as t
from etd_sym.kernel.statements import atom_of
from etd_sym.prove.core.algebra import closure
from etd_sym.prove.lemmas.material import product
from etd_sym.prove.timing.freezing import Reduction, put_in
from etd_sym.prove.timing.knowledge import Known
from etd_sym.prove.timing.quantities import Quantities, Quantity, as_table
from etd_sym.prove.timing.sums import Guess, Sum

_ONE = t.ones(1)


def without_denominators(quantities: Quantities, goal: t.Relation) -> t.Relation:
    """Such as 1/(t + 1) before a sum, which would change with each step."""
    sums = [each for each in quantities.within(*goal.sides) if _is_a_sum(quantities.of[each])]
    summands = [each for side in goal.sides for _, each in _summands(side)]
    before_a_sum = (
        each for summand in summands if set(sums) & set(t.symbols_in(summand)) for each in _factors(summand)
    )
    reciprocals = (each.right for each in before_a_sum if isinstance(each, t.Divide) and t.has_time(each))
    if (divisor := next(reciprocals, None)) is None or isinstance(goal, t.Attains | t.HasValue):
        return goal

    def times(summand: t.Term) -> t.Term:
        own = _factors(summand)
        if (reciprocal := t.Divide(_ONE, divisor)) not in own:
            return t.Multiply(divisor, summand)
        own.remove(reciprocal)
        return product(own or [_ONE])

    def cleared(side: t.Term) -> t.Term:
        return reduce(t.Add, (times(each) if is_added else t.Negate(times(each)) for is_added, each in _summands(side)))

    return goal.map(cleared)


def _summands(term: t.Term, is_added: bool = True) -> list[tuple[bool, t.Term]]:
    match term:
        case t.Defined(_, body) | t.Apply(_, _, body) if t.has_time(body):
            return _summands(body, is_added)
        case t.Add(left, right) | t.Subtract(left, right):
            return [*_summands(left, is_added), *_summands(right, is_added == isinstance(term, t.Add))]
        case t.Negate(operand):
            return _summands(operand, not is_added)
    return [(is_added, term)]


def _factors(term: t.Term) -> list[t.Term]:
    """In their order, with a reciprocal for each factor of a divisor."""
    match term:
        case t.Defined(_, body) | t.Apply(_, _, body) if t.has_time(body):
            return _factors(body)
        case t.Multiply(left, right) if t.SCALAR in (left.shape, right.shape):
            return [each for side in (left, right) for each in _factors(side)]
        case t.Divide(left, right):
            return [*(t.Divide(_ONE, each) for each in _factors(right)), *(_factors(left) if left != _ONE else [])]
    return [term]


def one_step_bounds(goal: t.Relation, hypothesis: Known, reduction: Reduction) -> Iterator[t.Relation]:
    """For a rate, x(k + 1) <= c x(k) + e. It has no power of c, so the lemmas about one step fit it."""
    table = reduction.quantities
    following, before = reduction.relation(goal), reduction.relation(hypothesis.relation)
    if goal.sign not in ("<=", ">=") or isinstance(goal, t.Attains):
        return
    powers = [each for each in table.within(*before.sides) if isinstance(table.of[each].node, t.Raised)]
    scalar = [each for each in powers if each.shape == t.SCALAR]
    for rate in dict.fromkeys(table.of[each].arguments[1] for each in scalar):
        for own, other in ((0, 1), (1, 0)):
            now, bound, then, old = (each.sides[place] for each in (following, before) for place in (own, other))
            rest = t.Subtract(bound, t.Multiply(rate, old))
            gap = table.translator(rest)
            if not set(scalar).isdisjoint(t.symbols_in(now)) or set(map(atom_of, scalar)) & set(closure(gap)):
                continue
            left_over = _without_what_cancels(table, t.Relation(rest, "=", t.zero(rest.shape))).left
            new = t.Add(t.Multiply(rate, then), left_over) if gap else t.Multiply(rate, then)
            yield t.Relation(new, goal.sign, now) if own else t.Relation(now, goal.sign, new)


def rates(table: Quantities, goal: t.Relation) -> Iterator[t.Relation]:
    """Where a bound is a power times a distance at the start, that the distance itself shrinks at this rate."""
    parts = t.subterms(*goal.sides)
    powers = [table.of[each] for each in table.within(*goal.sides) if isinstance(table.of[each].node, t.Raised)]
    rising = (each for each in powers if each.node.shape == t.SCALAR and not isinstance(each.arguments[1], t.Power))
    found = dict.fromkeys((each.arguments[1], time) for each in rising for time in t.symbols_in(each.count))
    for distance in (each for each in parts if isinstance(each, t.Norm | t.Function | t.Call) and goal.sign != "="):
        terms = {each: table.of[each] for each in table.within(distance)}
        if terms and all(isinstance(q.node, t.At) and not t.symbols_in(*q.arguments) for q in terms.values()):
            for rate, time in found:
                moved = {each: table.term(q.with_count(t.Add(q.count, time))) for each, q in terms.items()}
                if (later := put_in(distance, moved)) not in parts:
                    share = table.frozen(t.Raised(table.written(rate), time))
                    yield t.Relation(later, "<=", t.Multiply(share, distance))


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
        yield _without_what_cancels(reduction.quantities, weakened(t.Relation(left, goal.sign, right)))


def weakened(relation: t.Relation) -> t.Relation:
    weak: dict[t.Sign, t.Sign] = {"<": "<=", ">": ">="}
    return t.Relation(relation.left, weak.get(relation.sign, relation.sign), relation.right)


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

        # Else that is the induction on a time, which has been tried.
        if len(times := t.symbols_in(whole)) != 1 or times[0] in table.symbols_under(*cut(length).sides):
            yield Guess(cut(length), whole, "")
        if goal.sign == "=":
            continue
        now, start = (
            t.Subtract(*cut(length).sides),
            put_in(t.Subtract(*goal.sides), {s: t.zero(s.shape) for s in growing}),
        )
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
