"""Assumptions with `for all`: as lemmas, and at the arguments that the unknown functions have in the step."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, product

from etd_sym import terms as t
from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.statements import Statement, Translator, atom_of
from etd_sym.prove.core.lemma import LAW, Lemma
from etd_sym.prove.core.proof import NoProof, Proof, maybe
from etd_sym.prove.core.task import Task
from etd_sym.prove.lemmas.instances import instance
from etd_sym.prove.lemmas.material import Material, places_of_arguments

MAX_TRIED = 100  # ways to give the variables of one law their values
MAX_INSTANCES = 16  # of one law, in one round
MAX_SCALARS = 3

Values = Mapping[t.Symbol, t.Term]


def as_lemmas(step: t.Step, translator: Translator) -> list[Lemma]:
    lemmas = []
    for law in step.context.laws:
        for schema in translator.schemas(law)[-1:]:
            own = t.Step(LAW, law.conclusion, t.Context(law.variables, (), law.premises), step.location)
            claim = t.Claim(LAW, (own,), step.location, note=LAW)
            premises = sorted(schema.premises, key=lambda each: (each.sign, sorted(each.polynomial.terms.items())))
            lemmas.append(Lemma(claim, own, True, schema.conclusion, premises, _no_proof, schema))
    return lemmas


def _no_proof(*_: object) -> Proof:
    raise NoProof


def instances(task: Task, material: Material, laws: Sequence[Lemma], boldly: bool) -> list[tuple[Proof, t.Relation]]:
    """Those that are new, and whose premises are easy to prove.

    If done `boldly`, a function may get an argument that it does not have in the step, such as v + |u - v| 1.
    """
    known = {each.statement for each in task.theory.hypotheses}
    found: list[tuple[Proof, t.Relation]] = []
    for law in laws:
        tried = (_instance(task, material, law, values, known) for values in _values(material, law, boldly))
        found += islice(filter(None, islice(tried, MAX_TRIED)), MAX_INSTANCES)
    return found


def _instance(
    task: Task, material: Material, law: Lemma, values: Values, known: set[Statement]
) -> tuple[Proof, t.Relation] | None:
    parts = {atom_of(variable): material.at_each_member(value) for variable, value in values.items()}
    with suppress(Rejected):
        fact = instance(task, law, {atom: part.polynomial for atom, part in parts.items() if part}, {}, _no_proof)
        statement = Statement(fact.sign, fact.polynomial)
        if not fact.polynomial or statement in known or _is_trivial(values, fact.sign):
            return None
        if proof := maybe(fact.proof):
            known.add(statement)
            return proof, law.step.relation.map(partial(t.substitute, symbols=values))
    return None


def _is_trivial(values: Values, sign: str) -> bool:
    """A contraction says nothing of two equal arguments."""
    return sign != "=" and len(set(values.values())) == 1 < len(values)


def _values(material: Material, law: Lemma, boldly: bool) -> Iterator[Values]:
    own = t.subterms(*law.step.relation.sides)
    placed = [pair for term in own if isinstance(term, t.Call) for pair in places_of_arguments(term)]
    options = {}
    for variable in law.step.context.symbols:
        terms = [term for place, argument in placed if argument == variable for term in material.written_at(place)]
        if boldly and variable.shape == t.SCALAR and not terms:
            terms = [term for term in material.amounts() if term not in own][:MAX_SCALARS]
        elif boldly and terms and law.step.context.assumptions:  # its premise may be one of the step's assumptions
            terms += [side for side in material.compared() if side.shape == variable.shape]
        options[variable] = list(dict.fromkeys(terms))
    compound = [(place, argument) for place, argument in placed if argument not in options]
    fits = (_fitted(argument, term, options) for place, argument in compound for term in material.written_at(place))
    for fixed in (*filter(None, fits), {}):
        choices = ([fixed[variable]] if variable in fixed else terms for variable, terms in options.items())
        yield from (dict(zip(options, values, strict=True)) for values in product(*choices))


def _fitted(form: t.Term, term: t.Term, variables: Container[t.Term]) -> Values | None:
    """The values at which an argument such as t x + (1 - t) y is the term, as it is written."""
    values: dict[t.Symbol, t.Term] = {}
    pairs = [(form, term)]
    for own, other in pairs:
        if isinstance(own, t.Symbol) and own in variables:
            if own.shape != other.shape or values.setdefault(own, other) != other:
                return None
        elif type(own) is type(other) and len(t.children(own)) == len(t.children(other)):
            pairs += zip(t.children(own), t.children(other), strict=True)
        else:
            return None
    return values
