"""A goal about an operator norm or a quadratic form, as one about any vector: |A| <= c becomes |Ax| <= c|x|.

All that is known of vectors then applies. The proof is taken at the vector where the norm is attained.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

from etd_sym import terms as t
from etd_sym.kernel.atoms import Substitution, apply
from etd_sym.kernel.polynomial import ONE, Atom, Polynomial
from etd_sym.kernel.statements import Statement, Translator, atom_of, axes
from etd_sym.prove.core.algebra import atoms_in, closure, quotient
from etd_sym.prove.core.forms import Form
from etd_sym.prove.core.proof import UNITY, NoProof, Proof, add, by, conclusions, maybe, multiply, negate, scale, total
from etd_sym.prove.core.rewriting import Rewriting, without_denominators
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.setting import Opened, Setting
from etd_sym.prove.tactics.knowledge import LearningTheory
from etd_sym.prove.tactics.spectra import AT_THE_EXTREME
from etd_sym.prove.tactics.vectors import gains_from


@dataclass(frozen=True)
class Extreme:
    """A `quantity` that is the extreme `value` among the vectors of `size` 1. It is the `node`, or a root of that."""

    quantity: t.Term
    node: t.Spectral
    translator: Translator

    @cached_property
    def vector(self) -> t.Symbol:
        return t.Symbol("x", t.Shape(self.node.operand.shape.columns, 1), serial=-50)

    @cached_property
    def value(self) -> t.Term:
        if isinstance(self.quantity, t.Builtin):
            return t.Norm(t.Multiply(self.quantity.arguments[0], self.vector), "2", self.node.weight)
        return t.Multiply(t.Transpose(self.vector), t.Multiply(self.node.operand, self.vector))

    @cached_property
    def size(self) -> t.Term:
        norm = t.Norm(self.vector, "2", self.node.weight)
        return norm if isinstance(self.quantity, t.Builtin) else t.Power(norm, 2)

    @cached_property
    def atom(self) -> Atom:
        return atoms_in(self.translator(self.quantity))[0]

    @cached_property
    def _form(self) -> Form:
        return Form.of(atoms_in(self.translator(self.node))[0])

    def _at_columns(self, column: t.Term) -> Polynomial:
        return self.translator(column).rename(dict(zip(axes(column.shape), self._form.columns, strict=True)))

    @cached_property
    def _stretch(self) -> Polynomial:
        weight = self.node.weight
        return ONE if weight is None else apply("reciprocal", apply("sqrt", self._at_columns(weight)))

    @cached_property
    def at_the_extreme(self) -> dict[Atom, Polynomial]:
        atom, attained = atom_of(self.vector), self._stretch * self._form.lowest
        return {atom: attained.rename(dict(zip(self._form.columns, atom.slots, strict=True)))}

    def there(self, term: t.Term) -> Polynomial:
        return Substitution(self.at_the_extreme, {})(self.translator(term))

    def is_not_zero(self, theory: Theory) -> Proof:
        unit, columns = self._form.attained()[0], self._form.columns
        stretch = theory.prove(">", self._stretch * self._stretch)
        return by("positive_sum", stretch, by("square", self._form.lowest), add(unit, UNITY), *columns)

    def equations(self, theory: Theory) -> tuple[Proof, Proof]:
        """At the extreme, value - quantity = 0 and size - 1 = 0."""
        (unit, attained, _), weight = self._form.attained(), self.node.weight
        if weight is not None:
            evened = theory.prove("=", self._at_columns(weight) * self._stretch * self._stretch - ONE)
            unit = add(unit, total(scale(evened, self._form.lowest * self._form.lowest), self._form.columns))
        length = t.Norm(self.vector, "2", weight)
        size = self._root(length, unit)
        size = add(size, theory.prove("=", apply("sqrt", ONE) - ONE))
        if not isinstance(self.value, t.Norm):
            return attained, scale(size, self.there(length) + ONE)
        return self._root(self.value, self._of_the_radicand(attained)), size

    def _of_the_radicand(self, attained: Proof) -> Proof:
        return attained if self.atom.argument == self._form.least else negate(attained)

    def _root(self, norm: t.Norm, equation: Proof) -> Proof:
        """From the weighted sum of squares minus p being 0, that the norm is the root of p."""
        vector, own = self.there(norm.operand), axes(norm.operand.shape)
        weight = ONE if norm.weight is None else self.translator(norm.weight)
        written = self.translator(norm.operand)
        if apply("name", written) != written:  # the kernel keeps it under a name
            folded = apply("name", vector)
            equation = add(equation, total(scale(by("definition", vector), weight * (folded + vector)), own))
        return by("congruence", equation, "sqrt", atoms_in(self.there(norm))[0].argument)

    def radicand(self, theory: Theory) -> Proof:
        """That of a norm is not negative."""
        assert isinstance(self.value, t.Norm)
        weight = UNITY if self.node.weight is None else theory.prove(">=", self.translator(self.node.weight))
        squares = total(multiply(weight, by("square", self.there(self.value.operand))), axes(self.value.operand.shape))
        return add(squares, negate(self._of_the_radicand(self._form.attained()[1]))).because("sign", self.atom)


def extremes_in(translator: Translator, *terms: t.Term) -> list[Extreme]:
    """The norms first."""
    norms, forms = [], []
    for term in t.subterms(*terms):
        match term:
            case _ if t.free_indices(term):
                continue
            case t.Builtin(body=t.Function("sqrt", (t.Spectral() as node,) | (t.Negate(t.Spectral() as node),))):
                norms.append(Extreme(term, node, translator))
            case t.Spectral("form" | "eigenvalue", _, None):
                forms.append(Extreme(term, term, translator))
    return norms + [each for each in forms if all(each.node != norm.node for norm in norms)]


def signs_of_norms(setting: Setting, theory: Theory) -> list[Proof]:
    """The search would have to find each in a square that is multiplied out. Their assumed bounds come along."""
    relations = (setting.step.relation, *setting.material.assumptions)
    found = extremes_in(setting.translator, *(side for each in relations for side in each.sides))
    signs = []
    for norm in (each for each in found if isinstance(each.value, t.Norm)):
        if radicand := maybe(norm.radicand, theory):
            signs += [
                radicand,
                *filter(None, (maybe(_squared, theory, each, norm, radicand) for each in theory.assumptions)),
            ]
    return signs


def _squared(theory: Theory, bound: Proof, norm: Extreme, radicand: Proof) -> Proof:
    """a |A| <= b as a^2 |A|^2 <= b^2, in which form it bounds the quadratic form of A'A."""
    coefficients = _in_powers(bound.polynomial, norm.atom)
    if len(coefficients) != 2 or bound.sign == "=":
        raise NoProof
    nonnegative, law = conclusions("square_root", radicand)
    lesser = multiply(theory.prove(">=", -coefficients[1]), nonnegative)
    return add(multiply(bound, add(bound, lesser, lesser)), scale(law, coefficients[1] * coefficients[1])).because(
        "squaring"
    )


def openings(setting: Setting, theory: LearningTheory, goal: Statement) -> Iterator[tuple[Setting, Statement]]:
    """One for each quantity whose extreme is the worst case of the goal."""
    extremes = extremes_in(setting.translator, *setting.step.relation.sides) if goal.sign != "=" else []
    for extreme in extremes:
        cleared = Rewriting.of(goal.polynomial)
        if extreme.atom not in atoms_in(goal.polynomial) and extreme.atom in closure(goal.polynomial):
            cleared = without_denominators(theory, goal.polynomial)
        is_least = extreme.atom.argument != -extreme.translator(extreme.node)
        is_the_worst = gains_from(theory, cleared.result, extreme.atom) == (1 if is_least else -1)
        if is_the_worst and extreme.atom in atoms_in(cleared.result):
            yield _opened(setting, theory, goal.sign, cleared, extreme)


def _in_powers(polynomial: Polynomial, atom: Atom) -> list[Polynomial]:
    factor, coefficients = (atom, ()), []
    while polynomial:
        higher = quotient(polynomial, factor)
        coefficients.append(polynomial - higher * Polynomial([(((factor,),), 1)]))
        polynomial = higher
    return coefficients


def _opened(
    setting: Setting, theory: LearningTheory, sign: str, goal: Rewriting, extreme: Extreme
) -> tuple[Setting, Statement]:
    """Each term is brought to one degree in the vector."""
    coefficients = _in_powers(goal.result, extreme.atom)
    translator, degree, vector = setting.translator, len(coefficients) - 1, extreme.vector
    rows = [[extreme.value] * power + [extreme.size] * (degree - power) for power in range(degree + 1)]
    general = Polynomial(
        term
        for c, row in zip(coefficients, rows, strict=True)
        for term in prod(map(translator, row), start=c).terms.items()
    )
    nonzero = translator(t.Inner(vector, vector))

    def back(proof: Proof) -> Proof:
        special = by("instantiate", proof, [list(pair) for pair in extreme.at_the_extreme.items()], [])
        if Statement(">", nonzero) in proof.fact.assumptions:
            special = by("discharge", special, extreme.is_not_zero(theory))
        equations = dict(zip((extreme.value, extreme.size), extreme.equations(theory), strict=True))
        changes = []
        for coefficient, row in zip(coefficients, rows, strict=True):
            factors = list(map(extreme.there, row))
            for place, term in enumerate(row):
                changes.append(scale(equations[term], prod(factors[:place] + factors[place + 1 :], start=-coefficient)))
                factors[place] -= equations[term].polynomial
        return goal.backward(add(special, add(*changes).because(AT_THE_EXTREME)))

    def put_in(term: t.Term) -> t.Term:
        return extreme.value if term == extreme.quantity else t.map_children(term, put_in)

    step, context = setting.step, setting.step.context
    positive = t.Relation(extreme.size, ">", t.zero(t.SCALAR))
    context = replace(context, symbols=(*context.symbols, vector), assumptions=(*context.assumptions, positive))
    step = replace(step, relation=step.relation.map(put_in), context=context)
    own = theory.knowing(by("assume", ">", nonzero)) if sign == ">" else theory
    return Setting(step, own, translator, back, Opened(extreme.atom, vector)), Statement(sign, general)
