"""From exact values to a counterexample as users see it."""

from flint import arb

from etd_sym.checking.results import Counterexample, Value
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.formatting import format_value, latex_value
from etd_sym.evaluate.walk import NoValue, Undecided
from etd_sym.numbers.surds import Real, Surd
from etd_sym.terms import SCALAR, Assignment, Index, Limit, Step, Symbol, Term, free_indices, subterms, symbols_in


def describe(step: Step, assignment: Assignment) -> Counterexample:
    evaluator = ExactEvaluator(assignment, step.context)

    def written(term: Term) -> tuple[Value, str] | tuple[None, None]:
        try:
            value = evaluator.value(term)
        except (NoValue, Undecided):
            return None, None
        decimal = _in_decimals(value[0][0]) if term.shape == SCALAR else ""
        return format_value(value, term.shape), latex_value(value, term.shape) + decimal

    sides = step.relation.sides
    tending = {term.variable for term in subterms(*sides) if isinstance(term, Limit)}
    used = {*symbols_in(*sides), *free_indices(sides[0]), *free_indices(sides[1])}
    values: dict[str, Value | int] = {}
    typeset, relevant = {}, []
    # Of two namesakes the later is in scope. The earlier is shown, under a mark, only if a definition still uses it.
    declarations: list[Symbol | Index] = [*step.context.symbols, *step.context.states]
    for declared in reversed(declarations):
        name = declared.name
        if declared in tending or (name in values and declared not in used):
            continue
        while name in values:
            name += r"\text{ (outer)}"
        if isinstance(declared, Term):
            value = evaluator.value(declared)
            values[name], typeset[name] = format_value(value, declared.shape), latex_value(value, declared.shape)
        else:
            values[name], typeset[name] = assignment.states[declared], str(assignment.states[declared])
        if declared in used:
            relevant.append(name)
    (lhs, left_latex), (rhs, right_latex) = map(written, sides)
    in_order = dict(reversed(values.items()))
    return Counterexample(in_order, lhs, rhs, tuple(reversed(relevant)), typeset, (left_latex, right_latex))


def _in_decimals(number: Real) -> str:
    """Lets a reader compare two sides that hold roots or awkward fractions."""
    ball = _enclosure(number)
    if (not isinstance(number, Surd) and number.q <= 10) or ball.rel_accuracy_bits() < 24:
        return ""
    digits, _, exponent = ball.str(5, radius=False).partition("e")
    return rf" \approx {digits}" + (exponent and rf" \times 10^{{{int(exponent)}}}")


def _enclosure(number: Real) -> arb:
    if not isinstance(number, Surd):
        return arb(number)
    return _enclosure(number.rest) + _enclosure(number.coefficient) * _enclosure(number.root.radicand).sqrt()
