"""A lemma at given values of its symbols, with its premises proved."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from etd_sym.kernel.atoms import Substitution
from etd_sym.kernel.polynomial import Atom, Polynomial
from etd_sym.kernel.statements import Schema, Statement
from etd_sym.prove.core.algebra import of_atom
from etd_sym.prove.core.lemma import Instance, Lemma
from etd_sym.prove.core.proof import Candidate, NoProof, Proof, by, maybe
from etd_sym.prove.core.task import Task

Binding = Mapping[Atom, Polynomial]


def instance(
    task: Task,
    lemma: Lemma,
    binding: Binding,
    sizes: Mapping[str, str],
    prove_premise: Callable[[Statement], Proof] | None = None,
) -> Candidate:
    """Only the premises that the lemma's proof really used are asked for."""
    resizing = {old: new for old, new in sizes.items() if old != new}
    changes = {atom: value for atom, value in binding.items() if value != of_atom(atom)}

    def build() -> Proof:
        proof = _of_a_law(lemma, lemma.schema, changes) if lemma.schema else lemma.prove()
        if not lemma.schema and (changes or resizing):
            proof = by(
                "instantiate", proof, [list(pair) for pair in changes.items()], list(map(list, resizing.items()))
            )
        proof = discharged(task, proof, prove_premise)
        return replace(proof.because(lemma.words, lemma.step_id), instance=Instance(lemma, changes, resizing))

    return Candidate(lemma.statement.sign, Substitution(changes, resizing)(lemma.statement.polynomial), build)


def discharged(task: Task, proof: Proof, prove_premise: Callable[[Statement], Proof] | None = None) -> Proof:
    """With no assumption left but the hypotheses. `prove_premise` is for those that a light attempt does not prove."""
    for premise in sorted(proof.fact.assumptions, key=lambda each: (each.sign, sorted(each.polynomial.terms.items()))):
        if not any(each.rule == "assume" and each.statement == premise for each in task.theory.hypotheses):
            shown = maybe(task.theory.prove, premise.sign, premise.polynomial)
            shown = shown or (prove_premise(premise) if prove_premise else task.prove(premise.sign, premise.polynomial))
            proof = by("discharge", proof, shown)
    return proof


def _of_a_law(law: Lemma, schema: Schema, changes: Binding) -> Proof:
    if not changes.keys() <= schema.variables:
        raise NoProof
    values = [[atom, changes.get(atom, of_atom(atom))] for atom in sorted(schema.variables)]
    return by("specialise", values, *([each.sign, each.polynomial] for each in (*law.hypotheses, law.statement)))
