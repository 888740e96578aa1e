"""Moves values until the laws hold at all probes. Whether they hold everywhere is left to `laws`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import permutations
from operator import mul, neg

from etd_sym.evaluate.walk import NoValue, Undecided
from etd_sym.sample.budget import evaluation_cost
from etd_sym.sample.dependence import Dependence, dependence, depends_on, symbols_of
from etd_sym.sample.domains import domain_of
from etd_sym.sample.linearising import numbers_of
from etd_sym.sample.probes import Breach, Probing
from etd_sym.sample.roots import stationary_point
from etd_sym.sample.simpler import rounded
from etd_sym.sample.solving import AssumptionSolver
from etd_sym.sample.styles import Style, resolve
from etd_sym.sample.trials import (
    Coefficients,
    as_steep_as,
    distances,
    plain_trials,
    touching,
    varied_trials,
    with_gradient,
)
from etd_sym.sample.values import Sizes, Values
from etd_sym.terms import SCALAR, Array, Context, Index, Law, Norm, Power, Relation, Symbol, substitute, zero

_ROUNDS = 3  # mending a law may break an assumption, and the other way round
_CUTS = 4  # instances of a law, each where it failed worst, that one symbol is solved for
_DESCENTS = 8
_MANY_LAWS = 3
_MOST_IN_A_QUADRATIC = 8
_DENOMINATORS = (2, 12, 100)  # to round to, as a minimiser is met exactly or not at all
_CHANCE_OF_KEEPING_FUNCTIONS = 0.25  # and trying the other symbols first


class LawSolver(AssumptionSolver):
    """Its values meet the assumptions exactly, and the laws as far as floats can tell."""

    def solve(self, sizes: Sizes, start: Values, style: Style = Style.SIMPLEST) -> Values | None:
        values = super().solve(sizes, start, style)
        for _ in range(_ROUNDS):
            if values is None or not self.context.laws:
                return values
            mended = _Mender(self, sizes, resolve(style, self.rng)).mended(values)
            if mended is None or mended is values:
                return mended
            values = super().solve(sizes, mended, style)
            if values == mended:
                return values
        return None


class _Mender:
    def __init__(self, solver: AssumptionSolver, sizes: Sizes, style: Style):
        self.context, self.rng, self.budget = solver.context, solver.rng, solver.budget
        self.sizes, self.style = sizes, style

    def mended(self, values: Values) -> Values | None:
        """The very same values, if they break no law."""
        laws = self.context.laws
        for place, law in enumerate(laws):
            if self._probe(law, values).passes:
                continue
            for candidate in self._candidates(law, values):
                changed = {symbol for symbol, value in candidate.items() if value != values[symbol]}
                touched = [each for each in laws[place::-1] if not changed.isdisjoint(symbols_of(each))]
                if touched and all(self._probe(each, candidate).passes for each in touched):
                    values = candidate
                    break
                if not self.budget:
                    return None
            else:
                return None
        return values

    def _probe(self, law: Law, values: Values) -> Probing:
        return Probing(law, self.sizes, values, self.budget)

    def _candidates(self, law: Law, values: Values) -> Iterator[Values]:
        free = [each for each in symbols_of(law) if each in self.context.symbols]
        functions = [each for each in self.context.functions if Coefficients.of(each).offset in free]
        offsets = [Coefficients.of(each).offset for each in functions]
        others = [each for each in symbols_of(law) if each.kind.axes and each not in offsets]
        movable = [each for each in others if each in free]
        self.rng.shuffle(movable)
        others_first = self.style is not Style.GENERIC and self.rng.random() < _CHANCE_OF_KEEPING_FUNCTIONS
        if others_first:
            yield from self._moving(movable, law, values)
        curvatures = [values[each].flat[0] for each in others if each.shape == SCALAR]
        for pair in permutations(functions, 2):
            for curvature in (None, *self.rng.sample(curvatures, len(curvatures))):
                if changes := with_gradient(*pair, values, curvature):
                    yield values | changes
        for function, model in permutations(functions[::-1], 2):
            if changes := as_steep_as(function, model, values):
                if self.style is not Style.GENERIC:
                    yield from (values | each for each in touching(function, model, values, self.rng))
                yield from self._moving([*movable, Coefficients.of(function).offset], law, values | changes)
        yield from (values | changes for function in functions for changes in distances(function, values))
        if law.conclusion.sign == "=":
            yield from self._through_origin([*movable, *offsets], law, values)
        # Each function by itself, and then all at once. One that many laws bind, as a metric, would end up constant.
        bound = Counter(symbol for each in self.context.laws for symbol in symbols_of(each))
        alone = sorted(functions, key=lambda each: bound[Coefficients.of(each).offset] > _MANY_LAWS)
        for group in [[each] for each in alone] + [functions] * (len(functions) > 1):
            trials = (varied_trials(each, values, others, self.style, self.rng) for each in group)
            yield from (_joined(values, changes) for changes in zip(*trials, strict=False))
        plain = [
            _joined(values, changes)
            for changes in zip(*(plain_trials(each, values, others) for each in functions), strict=True)
        ]
        # Constants meet most laws and refute little, so they come last.
        yield from plain[:-2]
        if not others_first:
            yield from self._moving(movable, law, values)
        for candidate in plain[::2]:
            yield from (moved for offset in offsets for moved in self._cut(offset, law, candidate))
        yield from plain[-2:]
        for candidate in plain[-1:]:
            yield from self._moving(movable, law, candidate)

    def _moving(self, symbols: Sequence[Symbol], law: Law, values: Values) -> Iterator[Values]:
        for symbol in symbols:
            variable = next((each for each in law.variables if each.shape == symbol.shape), None)
            if variable is not None and symbol.kind.axes and len(law.variables) == 1:
                yield from self._least_squares(symbol, variable, law, values)
                yield from self._descend(symbol, variable, law, values)
            if symbol.kind.is_free and symbol.shape.rows == symbol.shape.columns != 1:
                yield from (values | {symbol: each} for each in _definite(values[symbol]))
            yield from self._cut(symbol, law, values)

    def _through_origin(self, symbols: Sequence[Symbol], law: Law, values: Values) -> Iterator[Values]:
        """An identity between affine maps takes two symbols: one for the constant, and one for the slope."""
        if law.premises or not all(each.kind.is_free for each in law.variables):
            return
        at_origin = law.conclusion.map(
            lambda side: substitute(side, {each: zero(each.shape) for each in law.variables})
        )
        for constant, slope in permutations(symbols, 2):
            if len(constant.shape.axes) < len(slope.shape.axes):
                solver = AssumptionSolver(Context((constant,), (), (at_origin,)), self.rng, self.budget)
                if solved := solver.solve(self.sizes, values, self.style):
                    yield from self._cut(slope, law, solved)

    def _least_squares(self, symbol: Symbol, variable: Symbol, law: Law, values: Values) -> Iterator[Values]:
        """The exact minimiser, where the law says that the symbol is one, of a quadratic or of the root of one."""
        if not variable.kind.is_free or dependence(law.conclusion, variable) is not Dependence.CURVED:
            return
        side = next(each for each in law.conclusion.sides[::-1] if depends_on(each, variable))
        objective = Power(side, 2) if isinstance(side, Norm) else side
        cost = evaluation_cost((objective,), self.sizes)

        def at(point: Sequence[Fraction]) -> Fraction:
            self.budget.spend(cost)
            return sum(
                numbers_of(objective, self.sizes, values | {variable: values[symbol].with_flat(point)}), Fraction(0)
            )

        with suppress(NoValue, Undecided):
            if len(values[symbol].flat) <= _MOST_IN_A_QUADRATIC:
                point = values[symbol].with_flat(stationary_point(at, len(values[symbol].flat)))
                yield values | {symbol: domain_of(symbol.kind).project(point)}

    def _descend(self, symbol: Symbol, variable: Symbol, law: Law, values: Values) -> Iterator[Values]:
        """Where the law says that no value of the variable beats the symbol, it takes the place of one that does."""
        domain, least = domain_of(symbol.kind), float("inf")
        for _ in range(_DESCENTS):
            probing = self._probe(law, values)
            if probing.passes:
                break
            if probing.excess >= least:
                return
            least = probing.excess
            values = values | {symbol: domain.project(probing.worst().values[variable])}
        yield from (values | {symbol: domain.project(rounded(values[symbol], each))} for each in _DENOMINATORS)

    def _cut(self, symbol: Symbol, law: Law, values: Values) -> Iterator[Values]:
        """Solves for the symbol, with the instances that failed as further assumptions."""
        if dependence(law.conclusion, symbol) is not Dependence.AFFINE:
            return
        assumptions = [each for each in self.context.assumptions if symbols_of(each) == (symbol,)]
        constants: Values = {}
        for number in range(_CUTS):
            probing = self._probe(law, values)
            if probing.passes:
                break
            breach = probing.worst()
            assumptions.append(_instance(law, number, _members_in_premises(law, breach)))
            constants |= {_constant(variable, number): value for variable, value in breach.values.items()}
            solver = AssumptionSolver(Context((symbol,), (), tuple(assumptions)), self.rng, self.budget)
            if (solved := solver.solve(self.sizes, values | constants, self.style)) is None:
                return
            values = values | {symbol: solved[symbol]}
        yield values


def _joined(values: Values, changes: Sequence[Values]) -> Values:
    return values | {symbol: value for some in changes for symbol, value in some.items()}


def _definite(square: Array) -> Iterator[Array]:
    """Matrices whose quadratic form has one sign: a Gram matrix, with the skew part of the given one and without."""
    rows = square.rows
    gram = Array.tabulate(square.shape, lambda i, j: sum(map(mul, rows[i], rows[j])))
    skewed = Array.tabulate(square.shape, lambda i, j: gram.rows[i][j] + rows[i][j] - rows[j][i])
    for matrix in (skewed, gram):
        yield from (matrix, matrix.map(neg))


def _constant(variable: Symbol, number: int) -> Symbol:
    return replace(variable, name=f"{variable.name} at probe {number}")


def _members_in_premises(law: Law, breach: Breach) -> tuple[tuple[Index, int], ...]:
    return tuple(breach.states.items()) if law.premises else ()


@lru_cache(maxsize=256)
def _instance(law: Law, number: int, members: tuple[tuple[Index, int], ...]) -> Relation:
    constants = {variable: _constant(variable, number) for variable in law.variables}
    return law.conclusion.map(lambda side: substitute(side, constants, dict(members)))
