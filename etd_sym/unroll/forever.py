"""Whether a course meets every assumption, law and kind, at every time. Witnesses and counterexamples rest on this.

The times of a law are split into cases. One with numbers alone is evaluated exactly. Any other is proved, by induction
on the order in which the rules make the terms: the newest term of the case is replaced by what its rule says, and the
laws may be assumed wherever all their terms are older.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial

from etd_sym import terms as t
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import NoValue, Undecided, every_state
from etd_sym.sample.budget import Budget
from etd_sym.sample.laws import laws_are_proved
from etd_sym.unroll.course import Course, Rule, Terms
from etd_sym.unroll.expansion import BeforeTheStart, Expander, combined, is_timed, times_of, with_deep_terms
from etd_sym.unroll.late import Late, Term, Unknowns
from etd_sym.unroll.linear import Times, cases, form, is_met, is_nonnegative, is_restriction, matched, number

_CASE_COST = 10


@with_deep_terms()
def is_allowed(course: Course, context: t.Context, budget: Budget) -> bool:
    terms = Terms(course)
    laws = [*laws_of(context), *course.invariants]
    return is_supported(context) and meets_assumptions(terms, context) and not first_breach(terms, laws, budget)


def is_supported(context: t.Context) -> bool:
    """No relation says that a term is whole, and a limit heeds no law on its variable."""
    kinds = [*(each.sequence.kind for each in context.sequences), *(each.kind for each in context.functions)]
    sides = [side for law in context.laws for side in law.sides]
    return not any(kind.whole for kind in kinds) and not any(isinstance(each, t.Limit) for each in t.subterms(*sides))


def laws_of(context: t.Context) -> list[t.Law]:
    """With those that each term of a sequence has a value, and is of its kind."""
    has_values = (
        t.Law(tuple(t.symbols_in(*each.positions)), (), t.HasValue(each, "=", each)) for each in context.sequences
    )
    return [*context.laws, *context.laws_of_kinds, *has_values]


def meets_assumptions(terms: Terms, context: t.Context) -> bool:
    course = terms.course
    naturals = [course.values[each].flat for each in context.symbols if each.kind.whole]
    if not all(len(value) == 1 and value[0].denominator == 1 and value[0] >= 0 for value in naturals):
        return False
    try:
        assumptions = tuple(terms.expander.relation(each, course.numbers) for each in context.assumptions)
        symbols = [each for each in context.symbols if not each.kind.whole]
        symbols += [each for each in map(terms.at, course.table) if isinstance(each, t.Symbol)]
        return ExactEvaluator(terms.assignment, t.Context(tuple(symbols), (), assumptions)).allows()
    except Undecided:
        return False


def first_breach(terms: Terms, laws: Sequence[t.Law], budget: Budget) -> t.Law | None:
    """A law that is not shown. Each is shown with the help of the others, so none counts unless all are."""
    for law in laws:
        try:
            if not all(holds for _, holds in cases(times_of(law), partial(_holds, terms, laws, budget, law))):
                return law
        except (Undecided, NoValue, BeforeTheStart):
            return law
    return None


def instance(law: t.Law, times: Times, expander: Expander) -> t.Law | None:
    """None where its restrictions leave it out. Raises `BeforeTheStart`."""
    if not all(is_met(each, times) for each in law.premises if is_restriction(each)):
        return None
    variables = tuple(each for each in law.variables if not each.kind.whole)
    premises = tuple(each for each in law.premises if not is_restriction(each))
    return t.Law(variables, premises, law.conclusion).map(partial(expander.term, times=times))


def holds_at_numbers(terms: Terms, law: t.Law, times: Times, budget: Budget) -> bool:
    plain = instance(law, times, terms.expander)
    if plain is None:
        return True
    budget.charge(_CASE_COST)
    if plain.variables or plain.premises:
        return laws_are_proved(terms.assignment, t.Context(laws=(plain,)), budget)
    return all(terms.evaluator.holds(plain.conclusion, at) for at in every_state(plain.sides, terms.course.sizes))


def _holds(terms: Terms, laws: Sequence[t.Law], budget: Budget, law: t.Law, case: Times) -> bool:
    times = {**terms.course.numbers, **case}
    if not any(each.slopes for each in case.values()):
        return holds_at_numbers(terms, law, times, budget)
    if not all(is_met(each, times) for each in law.premises if is_restriction(each)):
        return True
    budget.charge(_CASE_COST)
    unknowns = Unknowns(terms, budget)
    newest, plain = _with_its_rule(law, times, unknowns)
    if unknowns.proves(plain.conclusion, plain.premises):
        return True
    hypotheses = list(dict.fromkeys(_hypotheses(plain, laws, newest, unknowns))) if newest else []
    return bool(hypotheses) and unknowns.proves(plain.conclusion, [*plain.premises, *hypotheses])


def _with_its_rule(law: t.Law, times: Times, unknowns: Unknowns) -> tuple[Term | None, t.Law]:
    """The newest term of the case, and a plain law that implies the case."""

    def expanded(newest: Term | None, stand_in: t.Term | None, only_older: bool = False) -> t.Law:
        plain = instance(law, times, Late(unknowns, newest, stand_in, only_older, unfolds=True))
        assert plain
        return plain

    found = _newest(law, times, unknowns)
    if found is None:
        return None, expanded(None, None)
    newest, rule, its_times = found
    if rule.formula is not None:
        formula = Late(unknowns, newest, only_older=True, unfolds=True).term(rule.formula, its_times)
        return newest, expanded(newest, formula)
    if rule.law != law or any(its_times[each] != times[each] for each in times_of(law)):
        policy = unknowns.symbol("policy", [], newest.sequence.shape, t.Kind.DETERMINISTIC)
        return newest, expanded(newest, policy)
    tried = [expanded(newest, policy, only_older=True) for policy in unknowns.terms.policies(newest.sequence)]
    return newest, t.Law((), (), _one_holds(tried, unknowns.terms.course))


def _newest(law: t.Law, times: Times, unknowns: Unknowns) -> tuple[Term, Rule, Times] | None:
    """Among the terms that a rule makes from others. The induction is sound whichever of them this is."""
    newest: tuple[Term, Rule, Times] | None = None
    for each in outer_terms(law):
        term = Term(each.sequence, tuple(form(position, times) for position in each.positions))
        found = all(map(is_nonnegative, term.positions)) and unknowns.terms.course.rule_for(*term)
        if found and not found[0].is_closed and (found[0].law, found[0].target) == (law, each) and each.positions[1:]:
            return term, *found
        if found and not found[0].is_closed and not (newest and Late(unknowns, newest[0]).is_older(term)):
            newest = term, *found
    return newest


@lru_cache(maxsize=1024)
def outer_terms(law: t.Law) -> list[t.At]:
    """The terms of sequences that stand outside all sums and operators that are iterated."""

    def parts(term: t.Term) -> tuple[t.Term, ...]:
        if isinstance(term, t.Iterate):
            return (term.start,)
        return t.children(term) if is_timed(term) and not isinstance(term, t.Accumulate) else ()

    return [each for each in t.subterms(*law.sides, parts=parts) if isinstance(each, t.At)]


def _one_holds(laws: Sequence[t.Law], course: Course) -> t.Relation:
    """That all have a value, and the least of their violations is 0."""
    if any(law.variables or law.premises or law.conclusion.sign not in ("=", "<=", ">=") for law in laws):
        raise Undecided("a policy is chosen only for a plain equation or bound")
    worst = [
        combined(partial(t.call, "max"), [*map(_violation, _in_each_state(law.conclusion, course))]) for law in laws
    ]
    return t.Relation(combined(partial(t.call, "min"), worst), "<=", number(0))


def _violation(relation: t.Relation) -> t.Term:
    gap: t.Term = t.Subtract(*relation.sides[:: -1 if relation.sign == ">=" else 1])
    if relation.sign != "=":
        gap = t.call("max", gap, t.zero(gap.shape))
    if len(gap.shape.axes) > 1:
        gap = t.Multiply(t.call("abs", gap), t.Ones(gap.shape.columns))
    return t.Norm(gap, "inf")


def _hypotheses(goal: t.Law, laws: Sequence[t.Law], newest: Term, unknowns: Unknowns) -> Iterator[t.Relation]:
    """The instances of the laws that share a term with the goal, and have older terms alone."""
    course = unknowns.terms.course
    wanted = [unknowns.of_terms[each] for each in t.symbols_in(*goal.sides) if each in unknowns.of_terms]
    for term in wanted:
        with suppress(Undecided, NoValue, BeforeTheStart):
            yield from _by_its_rule(term, Late(unknowns, newest, only_older=True))
    for law in laws:
        if isinstance(law.conclusion, t.HasValue):
            continue
        for pattern, term in ((one, other) for one in outer_terms(law) for other in wanted):
            found = pattern.sequence == term.sequence and matched(
                pattern.positions, term.positions, times_of(law), course.numbers
            )
            if not found or not all(is_nonnegative(found[0][each]) for each in times_of(law)):
                continue
            with suppress(Undecided, NoValue, BeforeTheStart):
                plain = instance(law, found[0], Late(unknowns, newest, only_older=True))
                if plain and not plain.variables and not plain.premises:
                    yield from _in_each_state(plain.conclusion, course)


def _by_its_rule(term: Term, older: Late) -> Iterator[t.Relation]:
    """A rule that meets a bound with equality says more than the bound does."""
    found = older.course.rule_for(*term)
    if found and found[0].formula is not None and found[0].law.conclusion.sign != "=":
        yield t.Relation(older.at(*term), "=", older.term(found[0].formula, found[1]))


def _in_each_state(relation: t.Relation, course: Course) -> list[t.Relation]:
    return [
        t.Relation(t.substitute(relation.left, {}, at), relation.sign, t.substitute(relation.right, {}, at))
        for at in every_state(relation.sides, course.sizes)
    ]
