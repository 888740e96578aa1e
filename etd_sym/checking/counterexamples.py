"""From exact values to a counterexample as users see it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count
from typing import NamedTuple

from flint import fmpq

from etd_sym.checking import sequences, tables
from etd_sym.checking.results import Counterexample, ShowingVector, Value, Written
from etd_sym.checking.vectors import showing_vector
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.formatting import enclosure, format_value, latex_decimals, latex_value
from etd_sym.evaluate.walk import NoValue, Undecided
from etd_sym.numbers.algebraic import Algebraic
from etd_sym.numbers.surds import Real
from etd_sym.sample.sizes import facts_of, has_tables, relevant_context
from etd_sym.sample.trials import Coefficients
from etd_sym.terms import (
    SCALAR,
    STATES,
    Apply,
    Assignment,
    Builtin,
    Call,
    Context,
    Defined,
    Index,
    Limit,
    Relation,
    SizeOf,
    Spectral,
    Step,
    Symbol,
    Term,
    free_indices,
    free_symbols,
    has_time,
    place_in_a_tuple,
    sizes_in,
    subterms,
    symbols_in,
)
from etd_sym.terms.matrices import as_ordered
from etd_sym.tex.printing import latex
from etd_sym.unroll.course import Course, Terms, grounded
from etd_sym.unroll.expansion import with_deep_terms

Declared = Symbol | Index | Call

_OUTER = r"\text{ (outer)}"


class _Side(NamedTuple):
    value: Value | None = None
    latex: str | None = None
    text: str | None = None


def describe(step: Step, assignment: Assignment) -> Counterexample:
    used = _used(step)
    if not isinstance(assignment, Course):
        return _described(step, used, step.context.symbols, step.relation, ExactEvaluator(assignment, step.context))
    with with_deep_terms():
        terms = Terms(assignment)
        plain = grounded(step, terms)
        own = {each: sequences.listed_terms(each.sequence, terms) for each in step.context.sequences}
        bearing = [each for each in own if each.sequence in used]
        used.update(*(own[each] for each in bearing))
        symbols = (*step.context.symbols, *chain(*own.values()))
        evaluator = ExactEvaluator(
            replace(terms.assignment, values={**assignment.values, **terms.values}), plain.context
        )
        found = _described(step, used, symbols, plain.relation, evaluator)
        rest = {latex(each): sequences.continuation(each, assignment) for each in own}
    return replace(
        found,
        continuation={name: each.text for name, each in rest.items()},
        _sequence_of={symbol.name: latex(each) for each, listed in own.items() for symbol in listed},
        _relevant_continuation=tuple(rest[latex(each)] for each in bearing),
    )


def _described(
    step: Step, used: set[Declared], symbols: Sequence[Symbol], relation: Relation, evaluator: ExactEvaluator
) -> Counterexample:
    assignment = evaluator.assignment
    sizes = assignment.sizes
    values: dict[str, Value | int] = {_size_name(name): sizes[name] for name in _sizes_to_show(step)}
    typeset, relevant = {name: str(size) for name, size in values.items()}, list(values)
    rows: dict[str, tuple[Written, ...]] = {}
    for name, declared in _named(step, symbols, used).items():
        if isinstance(declared, Index):
            values[name], typeset[name] = assignment.states[declared], str(assignment.states[declared])
        elif isinstance(declared, Symbol) and declared.kind.whole:
            values[name] = int(assignment.values[declared].flat[0])
            typeset[name] = str(values[name])
        elif isinstance(declared, Call):
            values[name] = tables.formula(declared, evaluator).text
            rows[name] = (tables.function_row(declared, evaluator),)
        elif tables.has_rows(declared):
            values[name] = tables.table_value(declared, evaluator.value(declared), sizes)
            rows[name] = tables.table_rows(declared, evaluator.value(declared), sizes)
        else:
            value = evaluator.value(declared)
            values[name], typeset[name] = format_value(value, declared.shape), latex_value(value, declared.shape)
        if name in rows and name.endswith(_OUTER):
            rows[name] = tuple(Written(f"{row.text} (outer)", row.latex + _OUTER) for row in rows[name])
        if declared in used:
            relevant.append(name)
    written = as_ordered(relation) or relation
    left, right = (_side(side, evaluator) for side in (written.left, written.right))
    return Counterexample(
        values,
        left.value,
        right.value,
        tuple(relevant),
        typeset,
        (left.latex, right.latex),
        rows,
        (left.text, right.text),
        _vector=_vector(step, relation, evaluator) if left.value and right.value else None,
    )


def _vector(step: Step, relation: Relation, evaluator: ExactEvaluator) -> ShowingVector | None:
    if not any(isinstance(term, Builtin | Spectral) for term in subterms(*relation.sides)):
        return None
    named = (term for term in subterms(*step.relation.sides) if isinstance(term, Defined | Apply | Call))
    taken = {each.name for each in (*step.context.symbols, *step.context.states, *named)}
    taken |= {each.sequence.name for each in step.context.sequences}
    taken = {name.partition("(")[0].removesuffix("_{#1}") for name in taken}
    names = (letter + "'" * primes for primes in count() for letter in ("x", "z", "y", "u", r"\xi"))
    name = next(name for name in names if name not in taken)
    if not (found := showing_vector(relation, evaluator, name)):
        return None
    vector, quotient = (_side(term, found.evaluator) for term in (found.vector, found.quotient))
    if not (vector.value and vector.latex and quotient.value and quotient.latex):
        return None
    typeset = vector.latex, quotient.latex
    return ShowingVector(name, vector.value, latex(found.quotient), quotient.value, typeset, vector.text)


def _used(step: Step) -> set[Declared]:
    """An optimal value or a greedy policy means nothing without its MDP, so there the assumptions lead on."""
    sides = step.relation.sides
    used: set[Declared] = {*symbols_in(*sides), *free_indices(sides[0]), *free_indices(sides[1])}
    if has_tables(step.context) or has_time(*sides):
        bearing = relevant_context(step)
        used.update(
            bearing.symbols, bearing.states, symbols_in(*(side for fact in facts_of(bearing) for side in fact.sides))
        )
    used -= {
        each
        for each in step.context.times
        if all(each not in free_symbols(side) for side in sides)
        and not any(each in symbols_in(*fact.sides) for fact in step.premises)
    }
    return used | {function for function in step.context.functions if Coefficients.of(function).offset in used}


def _sizes_to_show(step: Step) -> list[str]:
    if not has_tables(step.context):  # the values of symbols show their own sizes
        shown = sizes_in(SizeOf(STATES), *symbols_in(*step.relation.sides))
        return [name for name in sizes_in(*step.relation.sides) if name not in shown]
    bearing = relevant_context(step)
    facts = (side for fact in facts_of(bearing) if symbols_in(*fact.sides) for side in fact.sides)
    return sorted(sizes_in(*step.relation.sides, *facts), key=place_in_a_tuple)


def _size_name(name: str) -> str:
    return r"|\mathcal{S}|" if name == STATES else latex(SizeOf(name))


def _named(step: Step, symbols: Sequence[Symbol], used: set[Declared]) -> dict[str, Declared]:
    """Of two namesakes the later is in scope. The earlier is shown, marked, only if a definition still uses it."""
    context = step.context
    hidden = {term.variable for term in subterms(*step.relation.sides) if isinstance(term, Limit)}
    for offset, slopes, bends in map(Coefficients.of, context.functions):
        hidden.update([offset], slopes, bends)
    declarations: list[Declared] = [*symbols, *context.functions, *context.states]
    named: dict[str, Declared] = {}
    for declared in reversed(declarations):
        name = _name(declared, context)
        if declared in hidden or (name in named and declared not in used):
            continue
        while name in named:
            name += _OUTER
        named[name] = declared
    return dict(reversed(named.items()))


def _name(declared: Declared, context: Context) -> str:
    if isinstance(declared, Call):
        return latex(declared)
    if isinstance(declared, Symbol) and declared.entry:
        shares_it = any(each.name == declared.name and each.entry != declared.entry for each in context.symbols)
        return tables.with_dots(declared) if shares_it else declared.name
    return declared.name


def _side(term: Term, evaluator: ExactEvaluator) -> _Side:
    try:
        value = evaluator.value(term)
    except (NoValue, Undecided):
        return _Side()
    shape, sizes = term.shape, evaluator.assignment.sizes
    if tables.is_over_tuples(shape):
        written = tables.written_side(value, shape, sizes)
        return _Side(tables.side_value(value, shape, sizes), written.latex, written.text)
    decimal = _in_decimals(value[0][0]) if shape == SCALAR else ""
    return _Side(format_value(value, shape), latex_value(value, shape) + decimal)


def _in_decimals(number: Real) -> str:
    """Lets a reader compare two sides that hold roots or awkward fractions."""
    if isinstance(number, Algebraic) or (isinstance(number, fmpq) and number.q <= 10):
        return ""
    ball = enclosure(number)
    return rf" \approx {latex_decimals(ball, 5)}" if ball.rel_accuracy_bits() >= 24 else ""
