"""The declarations and assumptions in force, as a report gives them. Words have mathematics between dollar signs."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from etd_sym import terms as t
from etd_sym.explaining.declared import described, kind_in_words
from etd_sym.explaining.notation import declared_symbols, is_a_further_set, is_of_a_kind
from etd_sym.shipped import CHAPTERS
from etd_sym.tex.printing import latex
from etd_sym.unroll.expansion import named_at

_MEMBERS: dict[t.Size, str] = {t.STATES: "state", t.ACTIONS: "action"}


def declarations(context: t.Context, outer: t.Context | None = None) -> list[tuple[str, str]]:
    """The names in scope, grouped by what they are. A table may take its indices from the `outer` context."""
    indices = (*outer.states, *context.states) if outer else context.states
    has_actions = any(index.size == t.ACTIONS for index in indices)
    kinds = dict(described(symbol, indices) for symbol in declared_symbols(context))
    kinds |= {each.name: "time" if each in context.times else "natural" for each in context.symbols if each.kind.whole}
    kinds |= dict(_sequence(term, indices) for term in context.sequences)
    kinds |= {latex(function): _function(function) for function in context.functions}
    kinds |= {str(index.size): "finite set" for index in context.states if is_a_further_set(index.size)}
    kinds |= {index.name: _index(index, has_actions) for index in context.states}
    names = defaultdict(list)
    for name, kind in kinds.items():
        names[kind].append(name)
    return [(", ".join(its_names), kind) for kind, its_names in names.items()]


def assumptions(context: t.Context) -> list[str]:
    return [*map(latex, context.assumptions), *(latex(law) for law in context.laws if not is_of_a_kind(law))]


def unused(document: t.Document, claims: Sequence[t.Claim]) -> t.Context:
    """What a chapter such as `use mdp` declares and assumes, and these claims have no use for.

    An assumption of a chapter goes with its newest symbol, as V* = T V* does with V*.
    """
    chapters = set(CHAPTERS.values())
    lemmas = (claim for claim in document.used_claims if Path(claim.location.file) in chapters)
    theirs = [step.context for claim in lemmas for step in claim.steps]
    symbols = {symbol for context in theirs for symbol in context.symbols}
    assumed = {each for context in theirs for each in context.assumptions}
    steps = [step for claim in claims for step in claim.steps]
    contexts = dict.fromkeys(step.context for step in steps)
    said: list[t.Relation | t.Law] = [step.relation for step in steps]
    said += [each for context in contexts for each in context.assumptions if each not in assumed]
    said += [law for context in contexts for law in context.laws]
    used = set(t.symbols_in(*(side for each in said for side in each.sides)))
    idle = []
    for context in contexts:
        for assumption in (each for each in reversed(context.assumptions) if each in assumed):
            own = t.symbols_in(*assumption.sides)
            if own and max(own, key=context.symbols.index) not in used:
                idle.append(assumption)
            else:
                used.update(own)
    return t.Context(tuple(symbols - used), assumptions=tuple(idle))


def _sequence(term: t.At, indices: Sequence[t.Index]) -> tuple[str, str]:
    times = list(map(latex, term.positions))
    name, kind = described(named_at(term.sequence, times), indices)
    return name, f"{kind}, at each {' and '.join(f'${each}$' for each in times)}"


def _function(function: t.Call) -> str:
    return f"unknown function, giving a {kind_in_words(function)}"


def _index(index: t.Index, has_actions: bool) -> str:
    if is_a_further_set(index.size):
        member = f"member of ${index.size}$"
    elif has_actions and index.size in _MEMBERS:
        member = _MEMBERS[index.size]
    else:
        return f"index from 1 to {index.size}"
    return f"one fixed {member}" if index.chosen else member
