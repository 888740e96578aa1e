"""Says in a mathematician's words what a proof used."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from etd_sym.kernel.polynomial import Polynomial, Rejected
from etd_sym.kernel.statements import Translator
from etd_sym.prove.core.lemma import LAW
from etd_sym.prove.core.proof import Proof, Reason, in_order
from etd_sym.terms import (
    SCALAR,
    Apply,
    Attains,
    Call,
    Context,
    Entry,
    Relation,
    Symbol,
    Term,
    children,
    chosen_indices,
    conditions_of_kind,
    symbols_in,
)
from etd_sym.tex.printing import plain_name

# Reasons that are about an atom, and are given only where the author gave that atom a name.
_ABOUT_A_NAME = {"definition": "the definition of {}", "extremum": "the definition of {}", "sign": "the sign of {}"}
# Reasons that only lead on to others.
_LOOKED_THROUGH = ("squaring", "sums")
# Nearly every proof about an inverse needs these, so they come last.
_ROUTINE = {"a Neumann series": "a Neumann series", "inverse": "the laws of an inverse"}


class Method(NamedTuple):
    words: str
    steps_used: tuple[str, ...]


def method_of(proof: Proof, labels: Mapping[str, str], context: Context, translator: Translator) -> Method:
    words, steps = phrases_of(proof, labels, context, translator)
    return Method("by " + listed(words or ["algebra"]), steps)


def phrases_of(
    proof: Proof, labels: Mapping[str, str], context: Context, translator: Translator
) -> tuple[list[str], tuple[str, ...]]:
    """The main idea comes first: what is cited, then inequalities, assumed equations, definitions, and routine."""
    nodes = in_order(proof, stop=lambda node: node.reason is not None and node.reason.words not in _LOOKED_THROUGH)
    reasons = [node.reason for node in nodes if node.reason and node.reason.words not in (*_LOOKED_THROUGH, LAW)]
    assumed = _assumed(context, translator)
    said = [assumed[node.polynomial] for node in nodes if node.rule == "assume" and node.polynomial in assumed]
    said += [words_for(node.instance.lemma.step.relation, context) for node in nodes if node.reason == Reason(LAW)]
    # Signs are needed almost everywhere, and are worth a mention only where they are the whole argument.
    reasons = [reason for reason in dict.fromkeys(reasons) if reason.words != "sign"] or ([] if said else reasons)
    reasons.sort(key=lambda reason: (reason.subject is None, reason.words == "extremum"))
    ideas = [each for each in reasons if each.words not in (*_ROUTINE, "definition", "sign")]
    names = [each for each in reasons if each.words in ("definition", "sign")]
    phrases = [*(_phrase(each, labels) for each in ideas), *said, *(_phrase(each, labels) for each in names)]
    routine = [words for reason, words in _ROUTINE.items() if any(each.words == reason for each in reasons)]
    routine = routine[:1] or [_ROUTINE["inverse"]] * any(node.rule == "inverse" for node in nodes)
    words = _merged_definitions(list(dict.fromkeys(filter(None, phrases))))
    if routine and (routine != [_ROUTINE["inverse"]] or not ideas):
        words += routine
    steps = tuple(reason.subject for reason in ideas if reason.subject and reason.words not in _ABOUT_A_NAME)
    return words, steps


def equalities_of(proof: Proof, labels: Mapping[str, str], context: Context, translator: Translator) -> list[str]:
    """Words for the equations in the proof of an inequality, but not for those that only settle a sign."""

    def is_end(node: Proof) -> bool:
        is_a_sign = node.sign != "=" and len(node.polynomial.terms) == 1 and node is not proof
        return is_a_sign or (node.reason is not None and node.reason.words not in _LOOKED_THROUGH)

    assumed = _assumed(context, translator)
    nodes = [node for node in in_order(proof, stop=is_end) if node.sign == "="]
    cited = [node.reason.words for node in nodes if node.instance and node.reason]
    said = [assumed.get(node.polynomial) for node in nodes if node.rule == "assume"]
    names = [_phrase(node.reason, labels) for node in nodes if node.reason and node.reason.words == "definition"]
    return _merged_definitions(list(dict.fromkeys(filter(None, [*cited, *said, *names]))))


def _assumed(context: Context, translator: Translator) -> dict[Polynomial, str]:
    """Words for the hypotheses that can be the idea of a proof. Bounds on numbers and signs of entries seldom are."""
    said = {}
    for declared in context.symbols:
        name = plain_name(declared.name)
        for relation in conditions_of_kind(declared, declared.kind) if declared.kind.sums else ():
            if relation.left != declared:
                said[relation] = f"the row sums of {name}" if len(declared.shape.axes) == 2 else f"the total of {name}"
    for relation in context.assumptions:
        symbols = symbols_in(*relation.sides)
        if relation.sign == "=" or any(each.shape != SCALAR for each in symbols):
            said[relation] = words_for(relation, context)
    words = {}
    for relation, phrase in said.items():
        with suppress(Rejected):
            words[translator.goals(relation)[-1].polynomial] = phrase
    return words


def words_for(assumption: Relation, context: Context) -> str:
    """After its newest symbol, or its unknown function. What a pattern stands for is not looked into."""
    written: list[Term] = list(assumption.sides)
    for term in written:
        parts = term.arguments if isinstance(term, Call | Apply) and "#" in term.name else children(term)
        written += [each for each in parts if each not in written]
    functions = [term.name.removesuffix("(#1)") for term in written if isinstance(term, Call)]
    symbols = [
        each.name for each in reversed(context.symbols) if each in written and (each.shape.axes or not functions)
    ]
    left = assumption.left
    if assumption.sign == "=" and isinstance(left, Entry) and isinstance(left.operand, Symbol):
        symbols.insert(0, left.operand.name)
    if isinstance(assumption, Attains):
        policies, chosen = symbols_in(assumption.chooser), chosen_indices(assumption.chooser)
        symbols[:0] = [each.name for each in policies] + [each.name for each in chosen]
    name = next(iter([*symbols, *functions] if assumption.sign == "=" else [*functions, *symbols]), None)
    return f"the assumption on {plain_name(re.sub('#[1-9]', '·', name))}" if name else "an assumption"


def _phrase(reason: Reason, labels: Mapping[str, str]) -> str | None:
    if reason.words not in _ABOUT_A_NAME:
        return reason.words
    if reason.subject in labels:
        return _ABOUT_A_NAME[reason.words].format(labels[reason.subject or ""])
    return "a bound by the largest or least entry" if reason.words == "extremum" else None


def _merged_definitions(phrases: list[str]) -> list[str]:
    prefix = _ABOUT_A_NAME["definition"].format("")
    names = [phrase.removeprefix(prefix) for phrase in phrases if phrase.startswith(prefix)]
    if len(names) < 2:
        return phrases
    merged = f"the definitions of {listed(names)}"
    return list(dict.fromkeys(merged if phrase.startswith(prefix) else phrase for phrase in phrases))


def listed(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"
