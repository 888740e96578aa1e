"""Runs a certificate's rules and holds the result against a step.

A certificate is untrusted JSON (docs/certificates.md). It supplies only rule names and their arguments, which are
built anew through the kernel's own constructors. What is to be shown and what may be assumed come from the step.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from etd_sym.kernel.atoms import check_shape, keeps, slots_for, symbol, visible_slots
from etd_sym.kernel.polynomial import DELTA, UNIT, Atom, Factor, Index, Polynomial, Rejected, monomial, require
from etd_sym.kernel.rules import Fact, infer
from etd_sym.kernel.statements import Condition, Statement, Translator
from etd_sym.terms import Step

_DAMAGE = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


class Replayer:
    """Certificates have many lines in common, so one replayer remembers what the pure functions below gave it."""

    def __init__(self) -> None:
        self._translator = Translator()
        remembered = lru_cache(maxsize=10_000)
        self._infer, self._atom, factor = remembered(infer), remembered(Atom), remembered(_factor)
        self._monomial = remembered(lambda *factors: monomial([factor(*each) for each in factors]))

    def replay(self, step: Step, certificate: Any) -> None:
        """Returns if the step holds, and has a value, at all sizes and all allowed values. Else raises `Rejected`."""
        try:
            facts = self.facts(certificate)
        except _DAMAGE as error:
            raise Rejected(f"the certificate is damaged ({type(error).__name__}: {error})") from None
        context = step.context
        given = {*self._translator.hypotheses(context), *self._translator.of_blocks(step)}
        given |= {Statement(">=", hypothesis.polynomial) for hypothesis in given}
        laws = {schema for law in (*context.laws, *context.laws_of_kinds) for schema in self._translator.schemas(law)}
        laws |= {schema for fact in facts for schema in fact.schemas if schema.is_definition}
        goals = [Condition(frozenset(), goal) for goal in self._translator.goals(step.relation)]
        for goal in (*reversed(goals), *self._translator.conditions(*step.relation.sides)):
            what = "the step's relation" if goal is goals[-1] else "that the step's formulas have a value"
            proofs = [fact for fact in facts if fact.statement.implies(goal.need)]
            require(proofs, f"the certificate does not show {what}")
            require(
                any(fact.assumptions - goal.guards <= given and fact.schemas <= laws for fact in proofs),
                f"the certificate shows {what} only under a hypothesis that the file does not make",
            )

    def facts(self, certificate: Any) -> list[Fact]:
        """What each line concludes."""
        reader = _ArgumentReader(self._monomial, self._atom)
        for description in certificate["atoms"]:
            reader.add_atom(description)
        facts: list[Fact] = []
        for position, (rule, premises, arguments, conclusion) in enumerate(certificate["lines"]):
            try:
                facts.append(self._infer(rule, tuple(facts[p] for p in premises), reader.value(arguments))[conclusion])
            except Rejected as error:
                raise Rejected(f"line {position} of the certificate ({rule!r}) fails: {error}") from None
        return facts


class _ArgumentReader:
    def __init__(self, make_monomial: Callable[..., Any], make_atom: Callable[..., Atom]):
        self.make_monomial, self.make_atom = make_monomial, make_atom
        self.atoms = [DELTA, UNIT]

    def add_atom(self, description: Any) -> None:
        operation, sizes, content = description
        sizes = [str(size) for size in sizes]
        if operation == "symbol":
            self.atoms.append(symbol(str(content), sizes))
            return
        argument, slots = self._polynomial(content), slots_for(sizes)
        check_shape(operation, slots[len(slots) - len(keeps(operation)) :])
        require(set(argument.free) <= set(slots), "an atom has an index that is not among its slots")
        self.atoms.append(self.make_atom(operation, argument, slots))

    def value(self, data: Any) -> Any:
        match data:
            case str():
                return data
            case list():
                return tuple(map(self.value, data))
            case {"polynomial": terms}:
                return self._polynomial(terms)
            case {"index": text}:
                index = _index(text)
                require(not index.bound, "a rule is given a bound index")
                return index
            case {"atom": position}:
                return self.atoms[position]
        raise Rejected("an argument is of no known kind")

    def _polynomial(self, terms: Any) -> Polynomial:
        read = []
        for top, bottom, factors in terms:
            require(type(top) is type(bottom) is int, "a coefficient is not a ratio of whole numbers")
            term = self.make_monomial(*[(self.atoms[position], *texts) for position, *texts in factors])
            read.append((term, top if bottom == 1 else Fraction(top, bottom)))
        return Polynomial(read)


def _factor(atom: Atom, *texts: str) -> Factor:
    indices = tuple(map(_index, texts))
    sizes = [index.size for index in indices]
    if atom in (DELTA, UNIT):
        require(sizes == [sizes[0]] * (2 if atom == DELTA else 1), "a factor has the wrong indices")
    else:
        require(sizes == [slot.size for slot in visible_slots(atom)], "a factor has the wrong indices")
    return atom, indices


def _index(text: str) -> Index:
    """From "size|name", with "#" before a bound one."""
    size, name = text.removeprefix("#").split("|", 1)
    return Index(text.startswith("#"), name, size)
