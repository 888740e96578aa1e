"""What can be said of one atom: its law, its sign, and a few consequences that most proofs need."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from etd_sym.kernel.atoms import apply, transposed, visible_slots
from etd_sym.kernel.polynomial import ONE, UNIT, Atom, Component, Index, Polynomial, Rejected, constant, delta, fresh
from etd_sym.kernel.statements import Translator, axes
from etd_sym.prove.core.algebra import (
    along,
    atoms_in,
    closure,
    factors_of,
    is_basic,
    is_number_like,
    is_scalar,
    leading,
    of_atom,
    operation_of,
    ranging,
)
from etd_sym.prove.core.equations import express
from etd_sym.prove.core.forms import Form
from etd_sym.prove.core.majorants import Majorant
from etd_sym.prove.core.proof import NoProof, Proof, add, by, conclusions, maybe, multiply, negate, rename, scale, total
from etd_sym.prove.core.task import LIGHT, Effort, Task
from etd_sym.prove.core.theory import Allowance, AtomFacts, KnownSign, Theory
from etd_sym.prove.tactics.inverses import inverse_facts, square_of_an_inverse_root
from etd_sym.prove.tactics.reductions import reduce_goal
from etd_sym.prove.tactics.spectra import eigenvalues_below
from etd_sym.terms import Context, Symbol, conditions_of_kind, sets_of


class LearningTheory(Theory):
    """Works out what it is asked by light attempts with the whole agenda."""

    def task(self, effort: Effort = LIGHT) -> Task:
        return Task(self, effort, reduce_goal, allowance=self.allowance or Allowance())

    def _attempt(self, sign: str, polynomial: Polynomial, forms: bool) -> Proof:
        return self.task(LIGHT if forms else replace(LIGHT, forms=False)).prove(sign, polynomial)

    def _learn(self, atom: Atom, about: AtomFacts) -> None:
        if learner := _LEARNERS.get(operation_of(atom)):
            maybe(learner, self, atom, about)
        if about.sign:
            about.facts.append(about.sign.proof)

    def _learn_at(self, atom: Atom, at: Mapping[Index, Index], about: AtomFacts) -> None:
        _learn_at_chosen_states(self, atom, at, about)


def assumed_in(context: Context, translator: Translator) -> tuple[list[Proof], list[Proof]]:
    """All hypotheses, and those of them that the author wrote as relations."""
    hypotheses = {each: by("assume", each.sign, each.polynomial) for each in translator.hypotheses(context)}
    written = []
    for assumption in context.assumptions:
        with suppress(Rejected, KeyError):
            written.append(hypotheses[translator.goals(assumption)[-1]])
    choices = [_one_choice(each, translator) for each in context.symbols if _chooses(each)]
    return [*hypotheses.values(), *choices, *(each for bound in written for each in _both_signs(bound))], written


def _both_signs(bound: Proof) -> list[Proof]:
    """|x| <= b as -b <= x <= b, for a number x beside vectors, where the bars themselves never show in a goal."""
    match [(term, number) for term, number in bound.polynomial.terms.items() if any(map(_is_a_size, term))]:
        case [((((atom, _),),), -1)] if bound.sign != "=" and is_scalar(bound.polynomial):
            sizes = Majorant.by_abs(atom.argument)
            return [add(bound, sizes.above), add(bound, sizes.below)]
    return []


def _is_a_size(component: Component) -> bool:
    return leading(component).atom.operation == "abs"


def _chooses(symbol: Symbol) -> bool:
    return symbol.kind.zero_or_one and symbol.kind.sums is not None and len(sets_of(symbol.shape.columns)) == 1


def _one_choice(policy: Symbol, translator: Translator) -> Proof:
    """A row of zeros and ones that sums to 1 has a single 1, so p(a) p(b) is p(a) where a = b, and else 0."""
    stated = (translator.goals(condition)[-1] for condition in conditions_of_kind(policy, policy.kind))
    sign, sums_to_one, idempotent = (by("assume", each.sign, each.polynomial) for each in stated)
    first = axes(policy.shape)[-1]
    second = fresh(first.size, ())
    third = fresh(first.size, [second])
    apart = multiply(sign, rename(sign, {first: second}), by("square", ONE - delta(first, second)))
    vanishes = add(scale(sums_to_one, -sign.polynomial), idempotent)
    rest = total(multiply(rename(apart, {second: third}), by("square", ONE - delta(second, third))), [third])
    exclusive = by("squeeze", apart, add(rest, vanishes))
    return add(exclusive, scale(idempotent, delta(first, second))).because("the policy's single action")


def _learn_at_chosen_states(theory: LearningTheory, atom: Atom, at: Mapping[Index, Index], about: AtomFacts) -> None:
    """Adds to what holds of all entries: where v(s) > 0 is assumed of one state s, 1/v has a law and a sign there."""
    operation, value = atom.operation, of_atom(atom).rename(at)
    # The rules speak of the atom that `apply` makes, which is another if two slots coincide or can be swapped.
    if operation in ("reciprocal", "sqrt", "abs") and apply(operation, atom.argument.rename(at)) == value:
        if operation == "abs":
            about.facts += _without_bars(theory, atom, at)
        elif about.law is None:
            maybe(_reciprocal if operation == "reciprocal" else _square_root, theory, atom, about, at)
    if about.sign is None or about.sign.proof.sign != ">":
        about.sign = _proved_sign(theory, value) or about.sign
    if about.sign is None:
        return
    sign, general = about.sign.proof, theory.about(atom).sign
    about.facts.append(sign)
    if general is None and sign.sign == ">":
        about.facts.append(multiply(sign, sign))  # it is the square that a norm contains
    for slot in at if general else ():
        about.facts += filter(None, [maybe(_point_mass, theory, atom, at, slot)])


def _point_mass(theory: LearningTheory, atom: Atom, at: Mapping[Index, Index], slot: Index) -> Proof:
    """Where entries have one sign and one of them is their sum, as at an absorbing state, the others are 0."""
    state = fresh(slot.size, ())
    other = fresh(slot.size, [state])
    entries = rename(theory.signed((atom, visible_slots(atom))).proof, {**at, slot: state})
    elsewhere = multiply(entries, by("square", ONE - delta(at[slot], state)))
    vanishes = theory.prove("=", -elsewhere.polynomial.total(state))
    rest = total(multiply(rename(elsewhere, {state: other}), by("square", ONE - delta(state, other))), [other])
    return by("squeeze", elsewhere, add(rest, vanishes))


def _assumed_sign(theory: LearningTheory, atom: Atom) -> KnownSign | None:
    found = []
    for hypothesis in theory.hypotheses:
        if hypothesis.sign != "=" and len(hypothesis.polynomial.terms) == 1:
            ((term, number),) = hypothesis.polynomial.terms.items()
            (first, indices), *others = factors_of(term) or [(UNIT, ())]
            if (
                first == atom
                and not others
                and abs(number) == 1
                and len(ranging(hypothesis.polynomial)) == len(indices)
            ):
                found.append(
                    KnownSign(rename(hypothesis, dict(zip(indices, visible_slots(atom), strict=True))), int(number))
                )
    return min(found, key=lambda signed: signed.proof.sign != ">", default=None)


def _proved_sign(theory: LearningTheory, polynomial: Polynomial) -> KnownSign | None:
    orientation = theory.orientation(polynomial)
    for sign in (">", ">="):
        if proof := maybe(theory.prove, sign, polynomial * constant(orientation)):
            return KnownSign(proof, orientation)
    return None


def _symbol(theory: LearningTheory, atom: Atom, about: AtomFacts) -> None:
    about.sign = _assumed_sign(theory, atom) or _proved_sign(theory, of_atom(atom)) or _sign_of_a_bound(theory, atom)


def _sign_of_a_bound(theory: LearningTheory, atom: Atom) -> KnownSign | None:
    """A number that is assumed to bound a norm is nonnegative. No side condition would bring in that norm."""
    value = of_atom(atom)
    for bound in theory.assumptions if not atom.slots else ():
        size = value - bound.polynomial
        is_a_bound = bound.sign != "=" and atom not in closure(size) and not all(map(is_basic, atoms_in(size)))
        if is_a_bound and (nonnegative := maybe(theory.prove, ">=", size)):
            return KnownSign(add(bound, nonnegative), 1)
    return None


def _step(theory: LearningTheory, atom: Atom, about: AtomFacts) -> None:
    idempotent, picks, strict = conclusions("step", atom.argument)
    about.sign = KnownSign(add(by("square", of_atom(atom)), negate(idempotent)), 1)
    at_most_one = add(by("square", ONE - of_atom(atom)), negate(idempotent))
    bounds = Majorant.by_abs(atom.argument)
    about.facts += [idempotent, at_most_one, picks, strict, add(bounds.below, picks), add(bounds.above, picks)]


def _name(theory: LearningTheory, atom: Atom, about: AtomFacts) -> None:
    definition = theory.definition(atom)
    about.facts.append(definition)
    about.sign = _assumed_sign(theory, atom)
    if about.sign is None and (body := _proved_sign(theory, atom.argument)):
        proof = add(body.proof, definition if body.orientation > 0 else negate(definition))
        about.sign = KnownSign(proof.because("sign", atom), body.orientation)
    if about.sign:
        about.facts += _line_sums(theory, atom)


def _reciprocal(theory: LearningTheory, atom: Atom, about: AtomFacts, at: Mapping[Index, Index] | None = None) -> None:
    argument = atom.argument.rename(at or {})
    positive, multiple = about.denominator = theory.positive_multiple(argument)
    nonzero = positive if multiple == argument else multiply(positive, positive)
    about.law = by("reciprocal", nonzero, argument)
    if atom.slots:
        about.facts.append(about.law)
    about.sign = _proved_sign(theory, of_atom(atom).rename(at or {}))


def _square_root(theory: LearningTheory, atom: Atom, about: AtomFacts, at: Mapping[Index, Index] | None = None) -> None:
    argument = atom.argument.rename(at or {})
    may_be_strict = at or is_scalar(argument)  # a norm seldom is, and trying costs a search
    for least in (each for each in atoms_in(argument) if operation_of(each) == "least" and len(argument.terms) == 1):
        may_be_strict = (sign := theory.about(least).sign) is not None and sign.proof.sign == ">"
    radicand = (maybe(theory.prove, ">", argument) if may_be_strict else None) or theory.prove(">=", argument)
    nonnegative, about.law = conclusions("square_root", radicand)
    if radicand.sign == ">":
        nonnegative = by("compare_squares", nonnegative, add(about.law, radicand), constant(0))
    assumed = _assumed_sign(theory, atom) if is_number_like(atom) else None
    about.sign = assumed if assumed and assumed.proof.sign == ">" else KnownSign(nonnegative, 1)
    if atom.slots:
        about.facts.append(about.law)


def _absolute_value(theory: LearningTheory, atom: Atom, about: AtomFacts) -> None:
    nonnegative, about.law = conclusions("absolute_value", atom.argument)
    about.sign = KnownSign(nonnegative, 1)
    bounds = Majorant.by_abs(atom.argument)
    about.facts += [bounds.above, bounds.below, about.law]
    about.facts += _without_bars(theory, atom, {})


def _without_bars(theory: LearningTheory, atom: Atom, at: Mapping[Index, Index]) -> list[Proof]:
    """|p| is p or -p, if p has a sign."""
    argument = atom.argument.rename(at)
    if (inner := _proved_sign(theory, argument)) is None:
        return []
    bounds, law = Majorant.by_abs(argument), conclusions("absolute_value", argument)[1]
    at_most = by("compare_squares", inner.proof, negate(law), of_atom(atom).rename(at))
    return [by("squeeze", bounds.above if inner.orientation > 0 else bounds.below, at_most)]


def _minimum(theory: LearningTheory, atom: Atom, about: AtomFacts) -> None:
    gap = conclusions("minimum", atom.argument, *along(atom))[0].because("extremum", atom)
    about.facts.append(gap)
    about.sign = _assumed_sign(theory, atom) or _proved_sign(theory, of_atom(atom))
    if about.sign is None:
        return
    size = about.sign.proof.polynomial
    if below_one := maybe(theory.prove, ">", ONE - size) or maybe(theory.prove, ">=", ONE - size):
        about.facts.append(below_one)
    # A maximum of nonnegative entries bounds their squares too.
    if about.sign.orientation < 0 and (entries := maybe(theory.prove, ">=", -atom.argument)):
        about.facts.append(multiply(gap, add(about.sign.proof, entries)))


def _place_of_minimum(theory: LearningTheory, atom: Atom, about: AtomFacts) -> None:
    _, nonnegative, *laws = conclusions("minimum", atom.argument, *along(atom))
    about.sign = KnownSign(nonnegative, 1)
    about.facts += laws


def _inverse(theory: LearningTheory, atom: Atom, about: AtomFacts) -> None:
    about.inverse_laws, more = inverse_facts(theory.task(), atom)
    about.facts += [*about.inverse_laws, *more]
    about.facts += filter(None, [maybe(square_of_an_inverse_root, theory.task(), atom)])
    about.sign = _assumed_sign(theory, atom) or _proved_sign(theory, of_atom(atom))
    if about.sign:
        about.facts += _line_sums(theory, atom)


def _least(theory: LearningTheory, atom: Atom, about: AtomFacts) -> None:
    about.sign = _assumed_sign(theory, atom)
    for root in (each for each in atoms_in(atom.argument) if operation_of(each) == "root"):
        if laws := [each for each in theory.about(root).facts if each.polynomial == of_atom(atom)]:
            about.sign = about.sign or KnownSign(laws[0], 1)
    # What is known to be at most 0 is the square of a norm, which is seldom known to be positive.
    if about.sign is None or (about.sign.proof.sign != ">" and about.sign.orientation > 0):
        about.sign = _proved_sign(theory, of_atom(atom)) or about.sign


def _lowest(theory: LearningTheory, atom: Atom, about: AtomFacts) -> None:
    unit, _, eigen = Form(atom.argument, along(atom)).attained()
    about.facts.append(unit)
    about.equations.append(eigen)


def _radius(theory: LearningTheory, atom: Atom, about: AtomFacts) -> None:
    about.sign = KnownSign(by("radius", atom.argument, *along(atom)), 1)
    about.facts += eigenvalues_below(theory, atom)


def _dominant(theory: LearningTheory, atom: Atom, about: AtomFacts) -> None:
    about.facts += conclusions("radius", atom.argument, *along(atom))[1:]


def _matrix_root(theory: LearningTheory, atom: Atom, about: AtomFacts) -> None:
    matrix, indices = atom.argument, along(atom)
    symmetric = theory.prove("=", matrix - transposed(matrix, *indices))
    semidefinite = theory.prove(">=", apply("least", matrix, *indices))
    laws = conclusions("matrix_root", symmetric, semidefinite, matrix, *indices)
    about.facts += [law.because("the laws of a matrix's root") for law in laws]


def _line_sums(theory: LearningTheory, atom: Atom) -> list[Proof]:
    """Where all rows or all columns of a matrix have one sum, as those of a discounted resolvent do."""
    facts = []
    is_a_matrix = len(atom.slots) == 2 or len(atom.slots) == len(along(atom)) > 0
    for line in (atom.slots[: len(atom.slots) // 2], atom.slots[len(atom.slots) // 2 :]) if is_a_matrix else ():
        sums = of_atom(atom).total(*line)
        values = theory.generic.value(sums)
        if values.size > 1 and np.allclose(values, values.flat[0], rtol=1e-9, atol=0):
            try:
                divisor, (value,) = express(theory.task(), sums, [ONE])
                facts.append(theory.prove("=", divisor * sums - value).because("sums", atom))
            except NoProof:
                continue
    return facts


_LEARNERS: dict[str, Callable[[LearningTheory, Atom, AtomFacts], None]] = {
    "symbol": _symbol,
    "call": _symbol,
    "step": _step,
    "name": _name,
    "reciprocal": _reciprocal,
    "sqrt": _square_root,
    "abs": _absolute_value,
    "min": _minimum,
    "argmin": _place_of_minimum,
    "inverse": _inverse,
    "least": _least,
    "lowest": _lowest,
    "radius": _radius,
    "real": _dominant,
    "imaginary": _dominant,
    "root": _matrix_root,
}
