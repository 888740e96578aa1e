"""What an explanation's lines have in common: their form, and the words for why two terms are equal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.explaining.argument import Argument, Citation, LawInstance
from etd_sym.explaining.explanation import Place
from etd_sym.explaining.notation import bare_name, meant, needs_no_definition, written
from etd_sym.prove.method import listed
from etd_sym.tex.printing import latex


class Line(NamedTuple):
    """A reason is words, with mathematics between dollar signs."""

    relation: t.Relation
    reason: str
    continues: bool = False  # its left side ended the line before
    cites: tuple[Citation, ...] = ()
    place: Place = Place()


def chain(start: t.Term, links: Sequence[tuple[t.Sign, t.Term, str, tuple[Citation, ...]]]) -> list[Line]:
    lines: list[Line] = []
    for sign, term, reason, cites in links:
        lines.append(
            Line(t.Relation(lines[-1].relation.right if lines else start, sign, term), reason, bool(lines), cites)
        )
    return lines


def citing(fact: Argument) -> str:
    """With the values of an earlier step's symbols. Those of a standard lemma would mean nothing to the reader."""
    if fact.instance:
        return _at_its_values(fact.instance)
    if fact.citation is None or fact.citation.step.id != fact.reason:
        return fact.reason
    used = t.symbols_in(*fact.citation.step.relation.sides)
    values = [(latex(symbol), latex(value)) for symbol, value in fact.citation.values.items() if symbol in used]
    changed = [f"${value}$ for ${symbol}$" for symbol, value in values if symbol != value]
    return f"{fact.reason}, with {listed(changed)}" if changed else fact.reason


def _at_its_values(instance: LawInstance) -> str:
    pairs = [(latex(variable), latex(value)) for variable, value in instance.values.items()]
    changed = [f"${value}$ for ${variable}$" for variable, value in pairs if variable != value]
    functions = (each for each in meant(*instance.law.conclusion.sides) if isinstance(each, t.Call))
    names = list(dict.fromkeys(f"${bare_name(each)}$" for each in functions))
    words = f"the assumption on {listed(names)}" if names else f"${latex(instance.law.conclusion)}$"
    return f"{words}, with {listed(changed)}" if changed else words


def citations_of(*facts: Argument) -> tuple[Citation, ...]:
    return tuple(fact.citation for fact in facts if fact.citation)


def look_alike(first: t.Term, second: t.Term) -> bool:
    """They differ at most in the order of their parts, so no line need lead from one to the other."""
    return sorted(latex(first).replace("\\left", "").replace("\\right", "")) == sorted(
        latex(second).replace("\\left", "").replace("\\right", "")
    )


def by_algebra(first: t.Term, second: t.Term) -> str:
    """For terms that are equal once the names that only one of them has are opened."""
    opened = [*_opened(first, second), *_opened(second, first)]
    names = [f"${name}$" for name in dict.fromkeys(opened)]
    if names:
        return f"the definition{'s' * (len(names) > 1)} of {listed(names)}"
    has_norm = {any(map(_is_a_norm, written(term))) for term in (first, second)}
    return "the definition of the norm" if len(has_norm) == 2 else "algebra"


def _is_a_norm(term: t.Term) -> bool:
    return isinstance(term, t.Norm) or (isinstance(term, t.Builtin) and term.name.startswith(r"\|"))


def _is_an_operator(use: t.Defined | t.Apply) -> bool:
    return isinstance(use, t.Apply) and ("#" not in use.name or use.name.endswith(")"))


def _opened(term: t.Term, other: t.Term) -> Iterator[str]:
    """A name that stands twice on one side only has most likely cancelled."""
    there = {bare_name(each) for each in meant(other) if isinstance(each, t.Defined | t.Apply)}
    own = [each for each in written(term) if isinstance(each, t.Defined | t.Apply) and not needs_no_definition(each)]
    names = (bare_name(each) for each in own if _is_an_operator(each) or own.count(each) == 1)
    return (name for name in names if name not in there)
