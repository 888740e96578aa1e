"""Laws, lemmas and earlier steps as rules, and their instances at the quantities that a goal has."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache

from etd_sym import terms as t
from etd_sym.kernel.polynomial import Atom, Index, Polynomial, constant
from etd_sym.kernel.statements import Schema, atom_of, axes, state
from etd_sym.prove.core.equals import among, in_a_fixed_order
from etd_sym.prove.core.proof import Proof, by, maybe, rename
from etd_sym.prove.timing.guards import Guards, is_linear, slope
from etd_sym.prove.timing.knowledge import Known, Rule, Shown
from etd_sym.prove.timing.quantities import Quantities, Values


def of_law(quantities: Quantities, law: t.Law, is_assumed: bool = True) -> Rule | None:
    if not (schemas := quantities.translator.schemas(law)):
        return None
    return Rule(
        law.variables,
        (*_kinds(law.variables), *map(quantities.relation, law.premises)),
        quantities.relation(law.conclusion),
        lambda values: [specialised(schema, values) for schema in schemas],
        is_assumed=is_assumed,
    )


def specialised(schema: Schema, values: dict[Atom, Polynomial]) -> Proof:
    statements = (*in_a_fixed_order(schema.premises), schema.conclusion)
    return by("specialise", _listed(values), *([each.sign, each.polynomial] for each in statements))


def of_a_proved(
    quantities: Quantities, statement: t.Law, prove: Callable[[], Proof], renaming: Values | None = None
) -> Rule:
    """Its variables may be renamed, so that they are none of the step's own symbols."""
    names = renaming or {}
    variables = tuple(each for variable in statement.variables for each in t.symbols_in(names.get(variable, variable)))
    atoms = {atom_of(new): atom_of(old) for old, new in zip(statement.variables, variables, strict=True)}
    renamed = statement.map(lambda side: t.substitute(side, names)) if names else statement

    def at(values: dict[Atom, Polynomial]) -> list[Proof]:
        return [by("instantiate", prove(), _listed({atoms[atom]: value for atom, value in values.items()}), [])]

    premises = (*_kinds(variables), *map(quantities.relation, renamed.premises))
    return Rule(variables, premises, quantities.relation(renamed.conclusion), at)


def _kinds(symbols: Sequence[t.Symbol]) -> list[t.Relation]:
    return [each for symbol in symbols for each in t.conditions_of_kind(symbol, symbol.kind)]


def _listed(values: dict[Atom, Polynomial]) -> list[list]:
    return [list(pair) for pair in sorted(values.items())]


def as_parameters(indices: Sequence[Index]) -> dict[Index, Index]:
    """The kernel lets a value depend on an index only under such a name."""
    return {index: Index(False, f"parameter {index.name}", index.size) for index in indices}


def instance(
    quantities: Quantities, rule: Rule, values: Values, guards: Guards, show: Callable[[t.Relation], Shown | None]
) -> Known | None:
    """None unless the premises hold. `show` is for those that are no linear inequalities between times."""
    premises = [quantities.relation(premise, values) for premise in rule.premises]
    stated = {premise: quantities.statement(premise) for premise in premises}
    linear = {premise: each for premise, each in stated.items() if is_linear(each.polynomial)}
    if not all(maybe(guards.prove, each) for each in linear.values()):
        return None
    reasons: list[Proof] = []
    for premise in (each for each in stated if each not in linear):
        if (shown := show(premise)) is None:
            return None
        reasons += shown.proofs
    relation = quantities.relation(rule.conclusion, values)

    def shown_now() -> Shown:
        parameters = as_parameters([state(index) for index in t.ranging_indices(*values.values())])
        actual = {
            atom_of(variable): quantities.actual(value).rename(
                parameters | dict(zip(axes(variable.shape), atom_of(variable).slots, strict=True))
            )
            for variable, value in values.items()
        }
        placed = [rename(each, parameters) for each in reasons]
        back = {new: old for old, new in parameters.items()}
        return Shown(relation, [rename(_discharged(guards.settled(each), placed), back) for each in rule.at(actual)])

    return Known(relation, shown_now, rule.words, rule.is_assumed, rule.is_assumed, rule.step_id)


def _discharged(proof: Proof, reasons: Sequence[Proof]) -> Proof:
    """An earlier step also assumes what the two have in common, and that stays."""
    for assumption in in_a_fixed_order(proof.fact.assumptions) if reasons else ():
        if reason := maybe(among, reasons, assumption):
            proof = by("discharge", proof, reason)
    return proof


class Matcher:
    """Finds values of a rule's variables at which some of its quantities are among those that are present."""

    def __init__(self, quantities: Quantities, rule: Rule):
        self._quantities, self._rule = quantities, rule
        self._fitted = cache(self._fit)

    def patterns(self, *terms: t.Term) -> list[t.Symbol]:
        """Not the power that stands for negative exponents, which nearly always is I."""
        table, found = self._quantities, []
        for symbol in table.within(*terms):
            quantity = table.of[symbol]
            is_down = isinstance(quantity.node, t.Raised) and _is_an_inverse(quantity.arguments[1])
            if not is_down and not set(self._rule.variables).isdisjoint(table.symbols_under(symbol)):
                found.append(symbol)
        return found

    def values(self, present: Sequence[t.Symbol], first: Sequence[t.Symbol], guesses: Sequence[t.Term]) -> list[Values]:
        """One of the `first` patterns must be present. A time that no quantity gives takes each of the guesses."""
        rule = self._rule
        patterns = self.patterns(*(side for each in (rule.conclusion, *rule.premises) for side in each.sides))
        found: dict[tuple[t.Term, ...], Values] = {}
        waiting: list[Values] = [{}]
        for values in waiting:
            if len(values) < len(rule.variables):
                wider = [each for own in (patterns if values else first) for each in self._wider(own, present, values)]
                if not wider and (unset := next(each for each in rule.variables if each not in values)).kind.whole:
                    wider = [{**values, unset: guess} for guess in guesses]
                waiting += [each for each in wider if each not in waiting]
            else:
                found.setdefault(tuple(values[each] for each in rule.variables), values)
        return list(found.values())

    def _wider(self, pattern: t.Symbol, present: Sequence[t.Symbol], values: Values) -> Iterator[Values]:
        for symbol in present:
            if (wider := self._fitted(pattern, symbol, tuple(values.items()))) and len(wider) > len(values):
                yield wider

    def _fit(self, pattern: t.Symbol, symbol: t.Symbol, values: tuple[tuple[t.Symbol, t.Term], ...]) -> Values | None:
        wider = dict(values)
        return wider if self._fits(pattern, symbol, wider) else None

    def _fits(self, pattern: t.Term, term: t.Term, values: dict[t.Symbol, t.Term]) -> bool:
        table = self._quantities
        unset = [each for each in table.symbols_under(pattern) if each in self._rule.variables and each not in values]
        if pattern.shape != term.shape and pattern not in table.of:
            return False
        if pattern in table.of and term in table.of:
            own, other = table.of[t.symbols_in(pattern)[0]], table.of[t.symbols_in(term)[0]]
            pairs = zip(own.arguments, other.arguments, strict=False)
            return table.head(own) == table.head(other) and all(self._fits(*pair, values) for pair in pairs)
        if not unset:
            return table.actual(table.frozen(pattern, values)) == table.actual(term)
        if is_linear(table.form(pattern)):
            return self._solves(pattern, term, unset, values)
        if isinstance(pattern, t.Symbol):
            values[pattern] = term
            return pattern in unset
        if isinstance(term, t.Defined | t.Apply) and type(pattern) is not type(term):
            return self._fits(pattern, term.body, values)
        parts = t.children(pattern), t.children(term)
        is_alike = type(pattern) is type(term) and len(parts[0]) == len(parts[1])
        return is_alike and all(self._fits(*pair, values) for pair in zip(*parts, strict=True))

    def _solves(self, pattern: t.Term, term: t.Term, unset: list[t.Symbol], values: dict[t.Symbol, t.Term]) -> bool:
        table, (variable, *others) = self._quantities, unset
        rate = slope(table.form(pattern), atom_of(variable))
        if others or not rate or not is_linear(table.form(term)):
            return False
        rest = table.form(table.frozen(pattern, {**values, variable: t.zero(t.SCALAR)}))
        value = (table.form(term) - rest) * constant(1 / rate)
        values[variable] = table.linear(value)
        return all(Fraction(each).denominator == 1 for each in value.terms.values())


def _is_an_inverse(term: t.Term) -> bool:
    return isinstance(term, t.Power) and term.exponent == -1
