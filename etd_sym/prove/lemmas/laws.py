"""Assumptions with `for all`: at the arguments that the unknown functions have in the step, and as lemmas."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, product

from etd_sym import terms as t
from etd_sym.kernel.polynomial import Atom, Polynomial, Rejected
from etd_sym.kernel.statements import Statement, Translator, atom_of
from etd_sym.prove.core.lemma import LAW, Lemma
from etd_sym.prove.core.proof import NoProof, Proof, maybe
from etd_sym.prove.core.task import Task
from etd_sym.prove.lemmas.instances import instance
from etd_sym.prove.lemmas.material import Material, places_of_arguments

MAX_TRIED = 64  # ways to give the variables of one law their values
MAX_INSTANCES = 16


def as_lemmas(step: t.Step, translator: Translator) -> list[Lemma]:
    lemmas = []
    for law in step.context.laws:
        for schema in translator.schemas(law)[-1:]:
            own = t.Step(LAW, law.conclusion, t.Context(law.variables, (), law.premises), step.location)
            claim = t.Claim(LAW, (own,), step.location, note=LAW)
            premises = sorted(schema.premises, key=lambda each: (each.sign, sorted(each.polynomial.terms.items())))
            lemmas.append(Lemma(claim, own, True, schema.conclusion, premises, _unproved, schema))
    return lemmas


def _unproved() -> Proof:
    raise NoProof


def at_their_arguments(task: Task, material: Material, law: Lemma) -> Iterator[Proof]:
    """The instances whose premises are easy to prove."""
    known = {each.statement for each in task.theory.hypotheses}

    def easy(premise: Statement) -> Proof:
        raise NoProof

    for binding in islice(_bindings(material, law), MAX_TRIED):
        with suppress(Rejected):
            fact = instance(task, law, binding, {}, easy)
            statement = Statement(fact.sign, fact.polynomial)
            if fact.polynomial and statement not in known and _says_something(task, statement):
                known.add(statement)
                yield from filter(None, [maybe(fact.proof)])


def _says_something(task: Task, statement: Statement) -> bool:
    """A contraction says nothing of two equal arguments."""
    return statement.sign == "=" or not task.theory.seems_zero(statement.polynomial)


def _bindings(material: Material, law: Lemma) -> Iterator[Mapping[Atom, Polynomial]]:
    terms = t.subterms(*law.step.relation.sides)
    options = {
        atom_of(variable): {
            part.polynomial: None
            for term in terms
            for place, argument in places_of_arguments(term)
            if argument == variable and isinstance(term, t.Call)
            for part in material.arguments_of(place)
        }
        for variable in law.step.context.symbols
    }
    return (dict(zip(options, values, strict=True)) for values in product(*options.values()))
