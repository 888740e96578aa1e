"""Says in a mathematician's words what the proof of a step with time used."""

from collections.abc import Iterator
from dataclasses import replace

from etd_sym import terms as t
from etd_sym.prove.core.proof import in_order
from etd_sym.prove.method import Method, listed, phrases_of, words_for
from etd_sym.prove.timing.knowledge import HYPOTHESIS, Cases, Direct, Induction, Known, Shown
from etd_sym.prove.timing.quantities import Quantities
from etd_sym.prove.timing.steps import Derivation
from etd_sym.tex.printing import latex, plain_name

MAX_PHRASES = 6


def method_over_time(derivation: Derivation, context: t.Context) -> Method:
    said = list(dict.fromkeys(_phrases(derivation.shown, derivation.quantities, context)))
    words = list(dict.fromkeys(phrase for phrase, _ in said if phrase not in ("", HYPOTHESIS)))
    words.sort(key=lambda phrase: "induction" not in phrase)
    cited = tuple(dict.fromkeys(step for _, step in said if step))
    routine = "induction" if any(each.rule == "induction" for each in in_order(derivation.proofs[-1])) else "algebra"
    return Method("by " + listed(words[:MAX_PHRASES] or [routine]), cited)


def _phrases(shown: Shown, table: Quantities, context: t.Context) -> Iterator[tuple[str, str | None]]:
    """Each with the ID of the step that it cites, if it does."""
    match shown.way:
        case Induction(base=base, step=step, words=words):
            yield plain_name(words), None
            parts = [step, base]
        case Cases(_, nonnegative, _):
            parts = [nonnegative]
        case Direct(solved, _, used, leaf):
            facts, parts = (*used, *solved), []
            if leaf:
                # The facts are named below, and not as the leaf's assumptions.
                own = tuple(each for each in leaf.step.context.assumptions if each in context.assumptions)
                phrases, steps = phrases_of(
                    leaf.proofs[-1], {}, replace(leaf.step.context, assumptions=own), table.translator
                )
                for phrase in phrases:
                    yield _as_declared(phrase, table, context), phrase if phrase in steps else None
            for fact in facts:
                yield _about(fact, table, context) if fact.is_assumed else fact.words, fact.step_id
                parts += [fact.shown] if fact.is_the_idea else []
        case None:
            parts = []
    for part in parts:
        yield from _phrases(part, table, context)


def _as_declared(phrase: str, table: Quantities, context: t.Context) -> str:
    """A phrase about one term of a sequence names the sequence, since the term's time may be the proof's own."""
    subject = phrase.partition(" of ")[2]
    nodes = (quantity.node for symbol, quantity in table.of.items() if plain_name(symbol.name) == subject)
    sequence = next((node.sequence for node in nodes if isinstance(node, t.At)), None)
    declared = next((each for each in context.sequences if each.sequence == sequence), None)
    return phrase.removesuffix(subject) + plain_name(latex(declared)) if declared else phrase


def _about(assumption: Known, table: Quantities, context: t.Context) -> str:
    nodes = (table.of[each].node for each in table.symbols_under(*assumption.relation.sides) if each in table.of)
    sequence = next((node.sequence for node in nodes if isinstance(node, t.At)), None)
    if isinstance(assumption.relation, t.Attains):
        chooser = (table.of[each].node for each in table.within(assumption.relation.chooser))
        sequence = next((node.sequence for node in chooser if isinstance(node, t.At)), sequence)
    declared = next((each for each in context.sequences if each.sequence == sequence), None)
    if declared is None:
        return words_for(assumption.relation, context)
    return f"the assumption on {plain_name(latex(declared))}"
