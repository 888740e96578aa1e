"""Says in a mathematician's words what a proof used."""

from collections.abc import Mapping
from typing import NamedTuple

from etd_sym.prove.core.proof import Proof, Reason, in_order

# Reasons that are about an atom, and are given only where the author gave that atom a name.
_ABOUT_A_NAME = {
    "definition": "the definition of {}",
    "extremum": "the definition of {}",
    "sign": "the sign of {}",
    "sums": "the sums along {}",
}


class Method(NamedTuple):
    words: str
    steps_used: tuple[str, ...]


def method_of(proof: Proof, labels: Mapping[str, str]) -> Method:
    nodes = in_order(proof, stop=lambda node: node.reason is not None)
    reasons = list(dict.fromkeys(node.reason for node in nodes if node.reason))
    # Signs are needed almost everywhere, and are worth a mention only where they are the whole argument.
    reasons = [reason for reason in reasons if reason.words != "sign"] or reasons
    reasons.sort(key=lambda reason: (reason.words in _ABOUT_A_NAME, reason.subject is None))
    phrases = list(dict.fromkeys(filter(None, (_phrase(reason, labels) for reason in reasons))))
    if any(node.rule == "inverse" for node in nodes) and not phrases:
        phrases.append("the laws of an inverse")
    steps = tuple(reason.subject for reason in reasons if reason.subject and reason.words not in _ABOUT_A_NAME)
    return Method("by " + _listed(_merged_definitions(phrases) or ["algebra"]), steps)


def _phrase(reason: Reason, labels: Mapping[str, str]) -> str | None:
    if reason.words not in _ABOUT_A_NAME:
        return reason.words
    if reason.subject in labels:
        return _ABOUT_A_NAME[reason.words].format(labels[reason.subject or ""])
    return "a bound by the largest or least entry" if reason.words == "extremum" else None


def _merged_definitions(phrases: list[str]) -> list[str]:
    prefix = _ABOUT_A_NAME["definition"].format("")
    names = [phrase.removeprefix(prefix) for phrase in phrases if phrase.startswith(prefix)]
    others = [phrase for phrase in phrases if not phrase.startswith(prefix)]
    if len(names) < 2:
        return others + [prefix + name for name in names]
    return [*others, f"the definitions of {_listed(names)}"]


def _listed(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"
