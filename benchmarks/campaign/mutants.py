"""Small changes to a step that keep it well shaped."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from random import Random

from etd_sym import terms as t
from etd_sym.terms import Kind, Relation, Step, Term
from etd_sym.terms.claims import Sign

OTHER_SIGNS: dict[Sign, tuple[Sign, ...]] = {
    "=": ("<=", ">=", "<", "!="),
    "<=": ("<", "<", "=", ">="),
    ">=": (">", ">", "=", "<="),
    "<": ("<=", ">", "!="),
    ">": (">=", "<", "!="),
    "!=": ("=", "<", ">"),
}
WEAKER_SIGNS: dict[Sign, tuple[Sign, ...]] = {"=": ("<=", ">="), "<": ("<=", "!="), ">": (">=", "!=")}
WEAKER_KINDS = {
    Kind.POSITIVE: (Kind.NONNEGATIVE, Kind.ANY),
    Kind.NONNEGATIVE: (Kind.ANY,),
    Kind.DISTRIBUTION: (Kind.NONNEGATIVE, Kind.ANY),
    Kind.POSITIVE_DISTRIBUTION: (Kind.DISTRIBUTION, Kind.POSITIVE),
    Kind.STOCHASTIC: (Kind.SUBSTOCHASTIC, Kind.NONNEGATIVE),
    Kind.SUBSTOCHASTIC: (Kind.NONNEGATIVE, Kind.ANY),
    Kind.FULL_ROW_RANK: (Kind.ANY,),
    Kind.FULL_COLUMN_RANK: (Kind.ANY,),
}
NEARLY_ONE = (Fraction(999, 1000), Fraction(1001, 1000))

Variants = Callable[[Term, Step], Iterator[Term]]


def mutate(step: Step, rng: Random) -> tuple[str, Step]:
    """The family of the change, and the mutant. Each family that applies is as likely as the others."""
    for family in rng.sample(FAMILIES, len(FAMILIES)):
        if family in TERM_FAMILIES:
            mutant = _with_one_variant(step, TERM_FAMILIES[family], rng)
        else:
            mutants = list(STEP_FAMILIES[family](step))
            mutant = rng.choice(mutants) if mutants else None
        if mutant:
            return family, mutant
    raise ValueError(f"{step.id} has no mutant")


def _with_one_variant(step: Step, variants: Variants, rng: Random) -> Step | None:
    options = [
        (place, old, new)
        for place, side in enumerate(step.relation.sides)
        for old in t.subterms(side)
        for new in variants(old, step)
        if new != old
    ]
    if not options:
        return None
    place, old, new = rng.choice(options)
    sides = list(step.relation.sides)
    sides[place] = _replaced(sides[place], old, new)
    return replace(step, relation=Relation(sides[0], step.relation.sign, sides[1]))


def _replaced(term: Term, old: Term, new: Term) -> Term:
    done = {old: new}
    for part in t.subterms(term):
        if part not in done:
            done[part] = t.map_children(part, done.__getitem__)
    return done[term]


def _signs(term: Term, step: Step) -> Iterator[Term]:
    match term:
        case t.Add(left, right):
            yield t.Subtract(left, right)
        case t.Subtract(left, right):
            yield from (t.Add(left, right), t.Subtract(right, left))
        case t.Negate(operand) | t.Function("abs", (operand,)):
            yield operand
        case t.Function("min" | "max" as name):
            yield replace(term, name="max" if name == "min" else "min")
        case t.Reduce("min" | "max" as operation):
            yield replace(term, operation="max" if operation == "min" else "min")
        case t.Multiply():
            yield t.Negate(term)


def _transposes(term: Term, step: Step) -> Iterator[Term]:
    if term.shape.axes and term.shape.rows == term.shape.columns and not isinstance(term, t.Identity | t.Diag):
        yield t.Transpose(term)
        if isinstance(term, t.Multiply) and term.left.shape == term.right.shape:
            yield t.Multiply(term.right, term.left)
    if isinstance(term, t.Entry) and term.operand.shape.rows == term.operand.shape.columns:
        yield t.Entry(term.operand, term.indices[::-1])


def _norms(term: Term, step: Step) -> Iterator[Term]:
    if isinstance(term, t.Norm):
        yield from (t.Norm(term.operand, order) for order in ("1", "2", "inf"))
    if isinstance(term, t.Inner) or (isinstance(term, t.Norm) and term.order == "2"):
        axes = t.children(term)[0].shape.axes
        weights = [symbol for symbol in step.context.symbols if axes and symbol.shape.axes == axes]
        yield from (replace(term, weight=weight) for weight in (None, *weights))


def _constants(term: Term, step: Step) -> Iterator[Term]:
    match term:
        case t.Number(value):
            yield from (t.Number(other) for other in (value + 1, value / 2, value + Fraction(1, 1000)))
        case t.Power(base, exponent):
            yield from (t.Power(base, other) for other in (exponent - 1, exponent + 1))
        case t.Function("sqrt", (operand,)):
            yield operand
        case t.Series(start=start):
            yield replace(term, start=start + 1)
    if term in step.relation.sides:
        yield from (t.Multiply(t.Number(factor), term) for factor in NEARLY_ONE)


def _relations(step: Step) -> Iterator[Step]:
    for sign in OTHER_SIGNS[step.relation.sign]:
        yield replace(step, relation=replace(step.relation, sign=sign))


def _hypotheses(step: Step) -> Iterator[Step]:
    assumptions, symbols = step.context.assumptions, set(t.symbols_in(*step.relation.sides))
    for place, assumption in enumerate(assumptions):
        if symbols.isdisjoint(t.symbols_in(*assumption.sides)):
            continue
        weaker = [(replace(assumption, sign=sign),) for sign in WEAKER_SIGNS.get(assumption.sign, ())]
        for instead in ((), *weaker):
            changed = (*assumptions[:place], *instead, *assumptions[place + 1 :])
            yield replace(step, context=replace(step.context, assumptions=changed))


def _kinds(step: Step) -> Iterator[Step]:
    for symbol in t.symbols_in(*step.relation.sides):
        for kind in WEAKER_KINDS.get(symbol.kind, ()):
            yield _redeclared(step, symbol, replace(symbol, kind=kind))


def _choices(step: Step) -> Iterator[Step]:
    """A state becomes a chosen one, or a chosen state another. Or an assumption is kept at one state only."""
    context = step.context
    for state in context.states:
        if not state.chosen:
            chosen = replace(state, chosen=True)
            states = tuple(chosen if each == state else each for each in context.states)
            assumptions = tuple(_moved(each, state, chosen) for each in context.assumptions)
            yield replace(
                step,
                relation=_moved(step.relation, state, chosen),
                context=t.Context(context.symbols, states, assumptions),
            )
    for state in t.chosen_indices(*step.relation.sides):
        others = (other for other in context.states if other != state and other.size == state.size)
        yield from (replace(step, relation=_moved(step.relation, state, other)) for other in others)
    for place, assumption in enumerate(context.assumptions):
        if axes := assumption.left.shape.axes:
            state = t.Index("z", axes[0], serial=len(context.states), chosen=True)
            at = (state,) * len(axes)
            if len(set(axes)) == 1 and set(t.symbols_in(*assumption.sides)).intersection(
                t.symbols_in(*step.relation.sides)
            ):
                entry = Relation(t.Entry(assumption.left, at), assumption.sign, t.Entry(assumption.right, at))
                assumptions = (*context.assumptions[:place], entry, *context.assumptions[place + 1 :])
                yield replace(step, context=t.Context(context.symbols, (*context.states, state), assumptions))


def _moved(relation: Relation, old: t.Index, new: t.Index) -> Relation:
    left, right = (t.substitute(side, {}, {old: new}) for side in relation.sides)
    return Relation(left, relation.sign, right)


def _redeclared(step: Step, old: t.Symbol, new: t.Symbol) -> Step:
    def changed(relation: Relation) -> Relation:
        return Relation(_replaced(relation.left, old, new), relation.sign, _replaced(relation.right, old, new))

    symbols = tuple(new if symbol == old else symbol for symbol in step.context.symbols)
    context = replace(step.context, symbols=symbols, assumptions=tuple(map(changed, step.context.assumptions)))
    return replace(step, relation=changed(step.relation), context=context)


TERM_FAMILIES: dict[str, Variants] = {"sign": _signs, "transpose": _transposes, "norm": _norms, "constant": _constants}
STEP_FAMILIES = {"relation": _relations, "hypothesis": _hypotheses, "kind": _kinds, "choice": _choices}
FAMILIES = (*TERM_FAMILIES, *STEP_FAMILIES)
