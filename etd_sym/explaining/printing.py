"""From a step's argument to its printed explanation, with the assumptions that the proof used."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from etd_sym import terms as t
from etd_sym.explaining.argument import Citation
from etd_sym.explaining.explainer import Extracted
from etd_sym.explaining.explanation import PrintedLine, StepExplanation
from etd_sym.explaining.extraction import Hypothesis
from etd_sym.explaining.inequalities import lines_of
from etd_sym.explaining.lines import Line
from etd_sym.explaining.writing import Unwritable
from etd_sym.kernel.polynomial import Rejected
from etd_sym.prove.core.proof import Proof
from etd_sym.prove.method import listed
from etd_sym.tex.printing import latex, latex_sides, plain_name

MAX_LINES = 24  # past this, naming the facts that were combined says more
MAX_LINE_LENGTH = 900  # characters of LaTeX


def lines_for(found: Extracted) -> list[Line]:
    argument = found.argument
    try:
        lines = lines_of(found.extractor, argument)
        if len(lines) <= MAX_LINES and all(len(latex(line.relation)) <= MAX_LINE_LENGTH for line in lines):
            return lines
    except (Unwritable, Rejected):
        pass
    return [Line(argument.relation, argument.reason)]


def printed(step: t.Step, found: Extracted, lines: Sequence[Line]) -> StepExplanation:
    hypotheses = found.extractor.hypotheses

    def used_by(proofs: Iterable[Proof]) -> set[Hypothesis]:
        return {hypotheses[each] for proof in proofs for each in proof.fact.assumptions}

    used = used_by(found.proofs[-1:])
    for_a_value = used_by(found.proofs[:-1]) - used
    in_order = list(dict.fromkeys(hypotheses.values()))
    symbols = set(t.symbols_in(*step.relation.sides))
    needed = {each.relation for each in used | for_a_value}
    idle = [
        each for each in in_order if each.relation not in needed and symbols & set(t.symbols_in(*each.relation.sides))
    ]
    # What an assumption needs to have a value may stand in for a kind, which would then seem idle.
    if any(each.is_a_need and not each.owner for each in used | for_a_value):
        idle = []
    idle = [each for each in idle if not each.is_a_need or each.owner]
    for_a_value -= {each._replace(is_a_need=True) for each in used}
    used -= {each._replace(is_a_need=True) for each in used if not each.is_a_need}
    headings = {"It uses": used, "For the formulas to have a value": for_a_value, "Not needed": set(idle)}
    sentences = [
        f"{heading}: {'; '.join(_assumption(each) for each in in_order if each in some)}."
        for heading, some in headings.items()
        if some
    ]
    names = _names(step, lines)
    closing = " ".join(["It uses no assumption."] * (not used) + sentences)
    return StepExplanation(step.id, latex(step.relation), tuple(_line(line, names) for line in lines), closing)


def _line(line: Line, names: dict[str, str]) -> PrintedLine:
    left, sign, right = latex_sides(line.relation)
    hints = tuple(dict.fromkeys(map(_hint, line.cites)))
    reason = _with_mathematics(line.reason, names)
    if not line.continues and (states := _for_every(line.relation)):
        reason += f",{states}"
    return PrintedLine("" if line.continues else left, sign, right, reason, hints)


def _hint(citation: Citation) -> str:
    used = t.symbols_in(*citation.step.relation.sides)
    values = [f"{latex(symbol)} = {latex(value)}" for symbol, value in citation.values.items() if symbol in used]
    return cited_as(citation.step) + (f" with {', '.join(values)}" if values else "")


def cited_as(step: t.Step) -> str:
    """The ID of its claim."""
    return step.id.rpartition(".")[0]


def _names(step: t.Step, lines: Sequence[Line]) -> dict[str, str]:
    sides = [side for line in lines for side in line.relation.sides]
    sides += [side for assumption in step.context.assumptions for side in assumption.sides]
    named = (each for each in t.subterms(*sides, *step.context.symbols) if isinstance(each, t.Symbol | t.Defined))
    return {plain_name(each.name): latex(each) for each in named}


def _with_mathematics(reason: str, names: dict[str, str]) -> str:
    """The search words its reasons in plain text."""
    parts = reason.split("$")
    name = r"(?:(?<= of )|(?<= on )|(?<= and )|(?<=, ))[^\s,;:]+(?=$|[,;:]| and )"
    parts[::2] = [re.sub(name, lambda m: f"${names[m[0]]}$" if m[0] in names else m[0], part) for part in parts[::2]]
    return "$".join(parts)


def _for_every(relation: t.Relation) -> str:
    states = [f"${latex(t.Symbol(index.name))}$" for index in t.ranging_indices(*relation.sides)]
    return f" for every {listed(states)}" if states else ""


def _assumption(hypothesis: Hypothesis) -> str:
    relation, owner, is_a_need = hypothesis
    if is_a_need:
        return f"${latex(owner)}$ has {owner.kind.words}" if owner else f"the sides of ${latex(relation)}$ have a value"
    is_entrywise = relation.left.shape != t.SCALAR and relation.sign not in ("=", "!=")
    return f"${latex(relation)}$" + " in every entry" * is_entrywise + _for_every(relation)
