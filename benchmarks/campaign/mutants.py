"""Small changes to a step that keep it well shaped."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations
from random import Random

from benchmarks.campaign.matrices import blocks, measures, other_orders, remade, roots
from etd_sym import terms as t
from etd_sym.terms import Kind, Law, Relation, Step, Term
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
STRONGER_SIGNS: dict[Sign, tuple[Sign, ...]] = {"<=": ("<", "="), ">=": (">", "=")}
WEAKER_KINDS = {
    Kind.POSITIVE: (Kind.NONNEGATIVE, Kind.ANY),
    Kind.NONNEGATIVE: (Kind.ANY,),
    Kind.DISTRIBUTION: (Kind.NONNEGATIVE, Kind.ANY),
    Kind.POSITIVE_DISTRIBUTION: (Kind.DISTRIBUTION, Kind.POSITIVE),
    Kind.STOCHASTIC: (Kind.SUBSTOCHASTIC, Kind.NONNEGATIVE),
    Kind.POSITIVE_STOCHASTIC: (Kind.STOCHASTIC, Kind.POSITIVE),
    Kind.DETERMINISTIC: (Kind.STOCHASTIC,),
    Kind.SUBSTOCHASTIC: (Kind.NONNEGATIVE, Kind.ANY),
    Kind.FULL_ROW_RANK: (Kind.ANY,),
    Kind.FULL_COLUMN_RANK: (Kind.ANY,),
    # Some of these are not weaker, but are mistaken for the first.
    Kind.POSITIVE_DEFINITE: (Kind.POSITIVE_SEMIDEFINITE, Kind.SYMMETRIC, Kind.INVERTIBLE, Kind.POSITIVE),
    Kind.POSITIVE_SEMIDEFINITE: (Kind.SYMMETRIC, Kind.NONNEGATIVE, Kind.DIAGONAL),
    Kind.SYMMETRIC: (Kind.ANY, Kind.INVERTIBLE),
    Kind.DIAGONAL: (Kind.SYMMETRIC, Kind.ANY),
    Kind.POSITIVE_DIAGONAL: (Kind.DIAGONAL, Kind.POSITIVE_DEFINITE),
    Kind.INVERTIBLE: (Kind.ANY, Kind.SYMMETRIC),
}
NEARLY_ONE = (Fraction(999, 1000), Fraction(1001, 1000))

TIME_FIELDS = {
    t.At: ("positions",),
    t.Position: ("operand",),
    t.Raised: ("exponent",),
    t.Iterate: ("count",),
    t.Accumulate: ("lower", "upper"),
}
"""These have to stay linear and whole, so only `_times` changes them."""

Variants = Callable[[Term, Step], Iterator[Term]]


def mutate(step: Step, rng: Random, first: Sequence[str] = ()) -> tuple[str, Step]:
    """The family of the change, and the mutant. Each family that applies is as likely, but for those to try `first`."""
    for family in (*rng.sample(first, len(first)), *rng.sample(FAMILIES, len(FAMILIES))):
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
        for old in _written(side)
        for new in variants(old, step)
        if new != old
    ]
    if not options:
        return None
    place, old, new = rng.choice(options)
    sides = list(step.relation.sides)
    sides[place] = _replaced(sides[place], old, new, step.context.functions)
    return replace(step, relation=Relation(sides[0], step.relation.sign, sides[1]))


def _written(*terms: Term) -> list[Term]:
    return t.subterms(*terms, parts=_parts)


def _parts(term: Term) -> tuple[Term, ...]:
    if isinstance(term, t.Timed):
        return tuple(_timeless_parts(term).values())
    return term.arguments if isinstance(term, t.Call | t.Builtin) else t.children(term)


def _timeless_parts(term: t.Timed) -> dict[str, Term]:
    return {name: getattr(term, name) for name in ("base", "body", "start") if hasattr(term, name)}


def _symbols_in(*terms: Term) -> list[t.Symbol]:
    return [term for term in _written(*terms) if isinstance(term, t.Symbol)]


def _declared(step: Step) -> list[t.Symbol]:
    """The author's symbols, which the coefficients of trial formulas are not."""
    coefficients = {s for call in step.context.functions for s in t.symbols_in(call.trial) if s not in call.arguments}
    return [symbol for symbol in step.context.symbols if symbol not in coefficients]


def _replaced(term: Term, old: Term, new: Term, functions: Sequence[t.Call]) -> Term:
    """A call is made anew from its function, since two trial formulas for one function would refute what is true."""
    done, declared = {old: new}, {(function.name, function.serial): function for function in functions}
    for part in (part for part in _written(term) if part != old):
        if isinstance(part, t.Call):
            function = declared[part.name, part.serial]
            arguments = (
                each.operand if isinstance(each, t.Position) else each for each in map(done.get, part.arguments)
            )
            done[part] = t.substitute(function, dict(zip(t.symbols_in(*function.arguments), arguments, strict=True)))
        elif isinstance(part, t.Builtin):
            done[part] = remade(part, [done[each] for each in part.arguments])
        elif isinstance(part, t.Timed):
            done[part] = replace(part, **{name: done[each] for name, each in _timeless_parts(part).items()})
        else:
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
        case t.Function("step", (operand,)):
            yield t.Subtract(t.ones(1), t.call("step", t.Negate(operand)))  # 1 at 0
        case t.Multiply():
            yield t.Negate(term)


def _reductions(term: Term, step: Step) -> Iterator[Term]:
    """Another of sum, minimum and maximum, or two of them in the other order."""
    if isinstance(term, t.Reduce):
        yield from (t.Reduce(operation, term.index, term.body) for operation in ("sum", "min", "max"))
        if isinstance(term.body, t.Reduce) and term.body.operation != term.operation:
            yield replace(term.body, body=replace(term, body=term.body.body))


def _times(term: Term, step: Step) -> Iterator[Term]:
    """A position, an exponent, a count or a bound is off by one, or is another. Or a sum is a product."""
    one, naturals = t.ones(1), [each for each in t.symbols_in(*step.relation.sides) if each in step.context.symbols]
    others = [t.zero(t.SCALAR), *(each for each in naturals if each.kind.whole)]
    for name in TIME_FIELDS.get(type(term), ()):
        old = getattr(term, name)
        time, *rest = old if isinstance(old, tuple) else (old,)
        for new in (t.Add(time, one), t.Subtract(time, one), t.Negate(time), *others):
            yield replace(term, **{name: (new, *rest) if isinstance(old, tuple) else new})
    if isinstance(term, t.Accumulate) and term.shape == t.SCALAR:
        yield replace(term, operation="product" if term.operation == "sum" else "sum")


def _symbols(term: Term, step: Step) -> Iterator[Term]:
    """One policy for another, and likewise any symbol."""
    if isinstance(term, t.Symbol) and term in step.context.symbols:
        yield from (other for other in _declared(step) if other.shape == term.shape)


def _indices(term: Term, step: Step) -> Iterator[Term]:
    """Two indices of an entry change places, or one becomes a declared one."""
    if isinstance(term, t.Entry):
        sets, indices = term.operand.shape.sets, dict(enumerate(term.indices))
        changes = [{i: indices[j], j: indices[i]} for i, j in combinations(indices, 2) if sets[i] == sets[j]]
        changes += [{i: state} for i in indices for state in step.context.states if state.size == sets[i]]
        yield from (t.Entry(term.operand, tuple((indices | change).values())) for change in changes)


def _transposes(term: Term, step: Step) -> Iterator[Term]:
    if term.shape.axes and term.shape.rows == term.shape.columns and not isinstance(term, t.Identity | t.Diag):
        yield t.Transpose(term)
        if isinstance(term, t.Multiply) and term.left.shape == term.right.shape:
            yield t.Multiply(term.right, term.left)


def _norms(term: Term, step: Step) -> Iterator[Term]:
    if isinstance(term, t.Norm):
        yield from (t.Norm(term.operand, order) for order in ("1", "2", "inf"))
    if isinstance(term, t.Inner) or (isinstance(term, t.Norm) and term.order == "2"):
        axes = t.children(term)[0].shape.axes
        weights = [symbol for symbol in _declared(step) if axes and symbol.shape.axes == axes]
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
        yield replace(step, relation=_with_sign(step.relation, sign))


def _hypotheses(step: Step) -> Iterator[Step]:
    assumptions, symbols = step.context.assumptions, set(t.symbols_in(*step.relation.sides))
    for place, assumption in enumerate(assumptions):
        if symbols.isdisjoint(t.symbols_in(*assumption.sides)):
            continue
        weaker = [(_with_sign(assumption, sign),) for sign in WEAKER_SIGNS.get(assumption.sign, ())]
        for instead in ((), *weaker):
            yield _assuming(step, place, *instead)


def _arg_maxima(step: Step) -> Iterator[Step]:
    """An arg max is dropped, or is missed by up to 1, or is taken of the negative."""
    for place, assumption in enumerate(step.context.assumptions):
        if not isinstance(assumption, t.Attains) or not isinstance(best := assumption.right, t.Reduce):
            continue
        if _choosers(assumption.chooser) & _choosers(*step.relation.sides):
            gap = t.call("abs", t.Subtract(*assumption.sides))
            opposite = replace(best, operation="min" if best.operation == "max" else "max")
            for instead in ((), (Relation(gap, "<=", t.ones(1)),), (replace(assumption, right=opposite),)):
                yield _assuming(step, place, *instead)


def _choosers(*terms: Term) -> set[t.Symbol | t.Index]:
    return {*_symbols_in(*terms), *t.chosen_indices(*terms)}


def _laws(step: Step) -> Iterator[Step]:
    laws = step.context.laws
    for place, law in enumerate(laws):
        for instead in ((), *((weaker,) for weaker in _weaker_laws(law, step))):
            yield replace(step, context=replace(step.context, laws=(*laws[:place], *instead, *laws[place + 1 :])))


def _weaker_laws(law: Law, step: Step) -> Iterator[Law]:
    """It concludes less, or asks more, or holds for fewer values, or for the declared namesake of a variable alone."""
    conclusion = law.conclusion
    for sign in WEAKER_SIGNS.get(conclusion.sign, ()):
        yield replace(law, conclusion=_with_sign(conclusion, sign))
    yield replace(law, conclusion=Relation(conclusion.left, conclusion.sign, t.Add(conclusion.right, conclusion.right)))
    for place, premise in enumerate(law.premises):
        for sign in STRONGER_SIGNS.get(premise.sign, ()):
            yield replace(law, premises=(*law.premises[:place], _with_sign(premise, sign), *law.premises[place + 1 :]))
    for time in (each for each in law.variables if each.kind.whole):
        for bound in (Relation(time, ">=", t.ones(1)), Relation(time, "<=", t.Number(Fraction(2)))):
            yield replace(law, premises=(*law.premises, bound))
    for variable in (each for each in law.variables if not each.kind.whole):
        others = tuple(each for each in law.variables if each != variable)
        narrower = replace(variable, kind=Kind.DETERMINISTIC if variable.kind is Kind.STOCHASTIC else Kind.NONNEGATIVE)
        if variable.kind in WEAKER_KINDS[narrower.kind]:
            yield replace(law, variables=(*others, narrower)).map(partial(t.substitute, symbols={variable: narrower}))
        for namesake in (each for each in step.context.symbols if replace(each, serial=variable.serial) == variable):
            yield replace(law, variables=others).map(partial(t.substitute, symbols={variable: namesake}))


def _kinds(step: Step) -> Iterator[Step]:
    for symbol in _symbols_in(*step.relation.sides):
        for kind in WEAKER_KINDS.get(symbol.kind, ()):
            yield _redeclared(step, symbol, replace(symbol, kind=kind))
    for sequence in (each.sequence for each in step.context.sequences):
        for kind in WEAKER_KINDS.get(sequence.kind, ()) if sequence in t.symbols_in(*step.relation.sides) else ():
            change = partial(t.substitute, symbols={sequence: replace(sequence, kind=kind)})
            weaker = everywhere(step, change)
            yield replace(weaker, context=replace(weaker.context, sequences=tuple(map(change, step.context.sequences))))


def _symmetries(step: Step) -> Iterator[Step]:
    """A definite matrix keeps the sign of its form, and need no longer be symmetric."""
    for symbol in (each for each in _symbols_in(*step.relation.sides) if each.kind.definite):
        free = replace(symbol, kind=Kind.ANY)
        *_, definite = t.conditions_of_kind(free, symbol.kind)
        yield _assuming(_redeclared(step, symbol, free), len(step.context.assumptions), definite)


def _orders(step: Step) -> Iterator[Step]:
    yield from (replace(step, relation=other) for other in other_orders(step.relation))
    for place, assumption in enumerate(step.context.assumptions):
        yield from (_assuming(step, place, other) for other in other_orders(assumption))


def _choices(step: Step) -> Iterator[Step]:
    """A state becomes a chosen one, or a chosen state another. Or an assumption is kept at one state only."""
    context = step.context
    for state in context.states:
        if not state.chosen:
            chosen = replace(state, chosen=True)
            states = tuple(chosen if each == state else each for each in context.states)
            moved = everywhere(step, partial(t.substitute, symbols={}, indices={state: chosen}))
            yield replace(moved, context=replace(moved.context, states=states))
    for state in t.chosen_indices(*step.relation.sides):
        for other in (other for other in context.states if other != state and other.size == state.size):
            yield replace(step, relation=step.relation.map(partial(t.substitute, symbols={}, indices={state: other})))
    symbols = set(t.symbols_in(*step.relation.sides))
    for place, assumption in enumerate(context.assumptions):
        sets, ranging = assumption.left.shape.sets, t.ranging_indices(*assumption.sides)
        sizes = dict.fromkeys([*sets, *(index.size for index in ranging)])
        if sizes and not symbols.isdisjoint(t.symbols_in(*assumption.sides)):
            at = {size: t.Index("z", size, serial=len(context.states) + n, chosen=True) for n, size in enumerate(sizes)}
            there = assumption.map(partial(t.substitute, symbols={}, indices={each: at[each.size] for each in ranging}))
            if sets:
                there = there.map(partial(t.Entry, indices=tuple(at[size] for size in sets)))
            weaker = _assuming(step, place, there)
            yield replace(weaker, context=replace(weaker.context, states=(*context.states, *at.values())))


def _with_sign(relation: Relation, sign: Sign) -> Relation:
    """A plain relation, whatever it was."""
    return Relation(relation.left, sign, relation.right)


def _assuming(step: Step, place: int, *instead: Relation) -> Step:
    assumptions = (*step.context.assumptions[:place], *instead, *step.context.assumptions[place + 1 :])
    return replace(step, context=replace(step.context, assumptions=assumptions))


def everywhere(step: Step, change: Callable[[Term], Term]) -> Step:
    assumptions = tuple(each.map(change) for each in step.context.assumptions)
    context = replace(step.context, assumptions=assumptions, laws=tuple(law.map(change) for law in step.context.laws))
    return replace(step, relation=step.relation.map(change), context=context)


def _redeclared(step: Step, old: t.Symbol, new: t.Symbol) -> Step:
    symbols = tuple(new if symbol == old else symbol for symbol in step.context.symbols)
    changed = everywhere(step, partial(_replaced, old=old, new=new, functions=step.context.functions))
    # A function's parameters keep their kinds, as the variables of its laws do.
    return replace(changed, context=replace(changed.context, symbols=symbols))


TERM_FAMILIES: dict[str, Variants] = {
    "sign": _signs,
    "reduction": _reductions,
    "symbol": _symbols,
    "index": _indices,
    "transpose": _transposes,
    "norm": _norms,
    "constant": _constants,
    "time": _times,
    "measure": measures,
    "root": roots,
    "block": blocks,
}
STEP_FAMILIES = {
    "relation": _relations,
    "hypothesis": _hypotheses,
    "arg max": _arg_maxima,
    "law": _laws,
    "kind": _kinds,
    "choice": _choices,
    "symmetry": _symmetries,
    "order": _orders,
}
MATRIX_FAMILIES = ("measure", "root", "block", "symmetry", "order")
"""These are tried only where they are asked for."""
FAMILIES = tuple(family for family in (*TERM_FAMILIES, *STEP_FAMILIES) if family not in MATRIX_FAMILIES)
