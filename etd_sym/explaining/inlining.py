"""The search may prove a step with unknowns in the place of some terms, such as V^\\pi, and put them back at the end.

An explanation has no name for those unknowns, so here every rule is applied again, to the terms themselves.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from etd_sym.kernel.atoms import Substitution, visible_slots
from etd_sym.kernel.polynomial import Atom, Polynomial, Rejected, entry
from etd_sym.prove.core.algebra import atoms_in, of_atom
from etd_sym.prove.core.proof import Proof, conclusions, in_order
from etd_sym.prove.tactics.spectra import AT_THE_EXTREME


def for_any_vector(proof: Proof) -> Proof | None:
    """Where the proof ends by taking the extreme vector of a form: what it has shown of that vector."""
    if proof.rule != "add" or proof.instance or len(proof.premises) != 2:
        return None
    node, change = proof.premises
    while node.rule == "discharge" and not node.instance:
        node = node.premises[0]
    return node if change.reason is not None and change.reason.words == AT_THE_EXTREME else None


def with_a_symbol(proof: Proof, vector: Atom, symbol: Atom) -> Proof:
    """Every rule again, with the symbol for the vector. One that used what the vector is then concludes otherwise."""
    substitution = Substitution({}, {})
    substitution.replacements[vector] = entry(symbol, *visible_slots(vector))
    return proof if vector == symbol else _inlined(proof, substitution, [])


def without_unknowns(proof: Proof) -> Proof:
    """A proof of the same statement. It is the one given if that has none, or if a rule refuses the terms."""
    if for_any_vector(proof):  # that symbol is the idea
        return proof
    if proof.rule == "add" and not proof.instance:
        first, *others = proof.premises
        return proof if (new := without_unknowns(first)) is first else replace(proof, premises=(new, *others))
    node, shown = proof, []
    while node.rule == "discharge" and not node.instance:
        node, premise = node.premises
        shown.append(premise)
    if node.rule == "instantiate" and not node.instance and not proof.reason:
        with suppress(Rejected):
            inlined = _inlined(node.premises[0], Substitution(dict(node.arguments[0]), {}), shown)
            return inlined if inlined.polynomial == proof.polynomial else proof
    return proof


def _inlined(general: Proof, substitution: Substitution, shown: list[Proof]) -> Proof:
    def changed(argument: Any) -> Any:
        if isinstance(argument, list):
            return list(map(changed, argument))
        return substitution(argument) if isinstance(argument, Polynomial) else argument

    done: dict[Proof, Proof] = {}
    for node in in_order(general, stop=lambda node: node.rule == "instantiate"):
        premises = (done.get(each, each) if node.rule != "instantiate" else each for each in node.premises)
        new = conclusions(node.rule, *premises, *map(changed, node.arguments))[node.conclusion]
        reason, instance = node.reason, node.instance
        if reason and isinstance(reason.subject, Atom):
            reason = replace(reason, subject=next(iter(atoms_in(substitution(of_atom(reason.subject)))), None))
        if instance:
            instance = instance._replace(binding={atom: changed(value) for atom, value in instance.binding.items()})
        own = (each for each in shown if node.rule == "assume" and each.statement == new.statement)
        done[node] = next(own, replace(new, reason=reason, instance=instance))
    return done[general]
