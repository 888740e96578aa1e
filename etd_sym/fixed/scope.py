"""Which assumptions and sizes bear on a step. Leaving an assumption out can never make a proof wrong."""

from collections.abc import Iterable

from etd_sym.terms import (
    Context,
    Index,
    Limit,
    Relation,
    Step,
    Symbol,
    Term,
    chosen_indices,
    connected,
    sizes_in,
    subterms,
    symbols_in,
)


def has_fixed_sizes(step: Step) -> bool:
    """Whether the step, as written, has no size that is left open."""
    return not open_sizes(step, ())


def is_told_all(context: Context) -> bool:
    """An attempt leaves the laws out, and most of what it means to be a function, so its values may not be allowed."""
    return not context.laws and not context.functions


def open_sizes(step: Step, assumptions: Iterable[Relation]) -> list[str]:
    fixed = step.context.fixed_sizes
    return [size for size in sizes_in(*sides_of(step, assumptions)) if size not in fixed]


def sides_of(step: Step, assumptions: Iterable[Relation]) -> list[Term]:
    """The terms that an attempt may evaluate. A limit reads every assumption on its variable, selected or not."""
    terms = [side for relation in (step.relation, *assumptions) for side in relation.sides]
    variables = {term.variable for term in subterms(*terms) if isinstance(term, Limit)}
    for assumption in step.context.assumptions:
        if variables.intersection(symbols_in(*assumption.sides)):
            terms += assumption.sides
    return terms


def selections(step: Step) -> list[list[Relation]]:
    """The sets of assumptions to try, the smallest first. The last has all that are connected to the step."""
    linked = _connected(step, step.context.assumptions)
    sizes, symbols = set(open_sizes(step, ())), set(symbols_in(*step.relation.sides))
    same_sizes = _connected(step, [one for one in linked if set(open_sizes(step, [one])) <= sizes])
    same_symbols = [one for one in same_sizes if set(symbols_in(*one.sides)) <= symbols]
    first = same_symbols if sizes else same_sizes
    return [linked] if first == linked else [first, linked]


def _connected(step: Step, assumptions: Iterable[Relation]) -> list[Relation]:
    """Those that share a symbol or a chosen state with the step, at any remove, and those only about sizes reached."""

    def reached_by(selected: list[Relation]) -> list[Symbol | Index | str]:
        terms = sides_of(step, selected)
        return [*symbols_in(*terms), *chosen_indices(*terms), *sizes_in(*terms)]

    def names(assumption: Relation) -> list[Symbol | Index | str]:
        return [*(symbols_in(*assumption.sides) or sizes_in(*assumption.sides)), *chosen_indices(*assumption.sides)]

    return connected(dict.fromkeys(assumptions), reached_by([]), names, lambda assumption: reached_by([assumption]))
