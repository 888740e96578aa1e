"""From a step's argument to its printed explanation, with the assumptions that the proof used."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from etd_sym import terms as t
from etd_sym.explaining.argument import Citation
from etd_sym.explaining.declared import described, of_entries
from etd_sym.explaining.explainer import Extracted
from etd_sym.explaining.explanation import PrintedLine, StepExplanation
from etd_sym.explaining.hypotheses import Hypothesis, hypotheses_of
from etd_sym.explaining.inequalities import MAX_DEPTH, lines_of
from etd_sym.explaining.lines import Line
from etd_sym.explaining.notation import is_of_a_kind, is_policy, meant, shows_a_table
from etd_sym.explaining.writing import Unwritable
from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.statements import Translator
from etd_sym.prove.core.proof import Proof
from etd_sym.prove.method import listed
from etd_sym.prove.timing.guards import is_linear
from etd_sym.tex.printing import latex, latex_sides, plain_name

MAX_LINES = 24  # past this, naming the facts that were combined says more
MAX_LINE_LENGTH = 900  # characters of LaTeX


def lines_for(found: Extracted) -> list[Line]:
    argument = found.argument
    try:
        for depth in range(MAX_DEPTH, -1, -1) if found.extractor.lexicon.is_entrywise else [MAX_DEPTH]:
            lines = lines_of(found.extractor, argument, depth)
            lines = _each_once(lines) if found.extractor.lexicon.is_entrywise else lines
            if len(lines) <= MAX_LINES and all(can_be_read(line.relation) for line in lines):
                return lines
    except (Unwritable, Rejected):
        pass
    return [Line(argument.relation, argument.reason)]


def can_be_read(relation: t.Relation) -> bool:
    return len(latex(relation)) <= MAX_LINE_LENGTH and not shows_a_table(*relation.sides)


def _each_once(lines: Sequence[Line]) -> list[Line]:
    """But for the links of a chain, and for the last line."""
    kept: list[Line] = []
    for line, after in zip(lines, [*lines[1:], None], strict=True):
        is_said = any(latex(each.relation) == latex(line.relation) for each in kept)
        if line.continues or after is None or after.continues or not is_said:
            kept.append(line)
    return kept


def printed(step: t.Step, lines: Sequence[Line], closing: str) -> StepExplanation:
    names = _names(step, lines)
    return StepExplanation(step.id, latex(step.relation), tuple(_line(line, names) for line in lines), closing)


def assumptions_used(step: t.Step, proofs: Sequence[Proof], translator: Translator) -> str:
    """The relation's proof is the last. That a time or a position is at least 0 goes without saying."""
    context = step.context
    hypotheses = {
        statement: source
        for statement, source in hypotheses_of(context, translator).items()
        if not (source.owner and source.owner.kind.whole) and not (source.is_a_need and is_linear(statement.polynomial))
    }

    def laws_of(some: Sequence[Proof]) -> list[t.Law]:
        schemas = {schema for proof in some for schema in proof.fact.schemas}
        laws = (*context.laws_of_kinds, *context.laws)
        return [law for law in laws if not schemas.isdisjoint(translator.schemas(law))]

    def used_by(proofs: Iterable[Proof]) -> set[Hypothesis]:
        return {hypotheses[each] for proof in proofs for each in proof.fact.assumptions if each in hypotheses}

    used = used_by(proofs[-1:])
    for_a_value = used_by(proofs[:-1]) - used
    in_order = list(dict.fromkeys(hypotheses.values()))
    symbols = {each for each in t.symbols_in(*step.relation.sides) if not each.kind.whole}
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
    said = {
        heading: _in_words([each for each in in_order if each in some], context) for heading, some in headings.items()
    }
    laws = laws_of(proofs[-1:])
    laws_for_a_value = [law for law in laws_of(proofs[:-1]) if law not in laws]
    of_functions = (law for law in context.laws if symbols & set(t.symbols_in(*law.sides)))
    idle_laws = [law for law in of_functions if law not in (*laws, *laws_for_a_value) and not is_of_a_kind(law)]
    for heading, some_laws in zip(said, (laws, laws_for_a_value, idle_laws), strict=True):
        said[heading] += map(_law, some_laws)
    # The kernel needs no hypothesis for this, as it keeps only the diagonal.
    mentioned = t.symbols_in(*step.relation.sides, *(side for each in used for side in each.relation.sides))
    diagonal = [f"${latex(each)}$ is diagonal" for each in mentioned if each.kind.form == "diagonal"]
    said["It uses"][:0] = diagonal
    sentences = [f"{heading}: {'; '.join(phrases)}." for heading, phrases in said.items() if phrases]
    return " ".join(["It uses no assumption."] * (not used and not laws and not diagonal) + sentences)


def _line(line: Line, names: dict[str, str]) -> PrintedLine:
    left, sign, right = latex_sides(line.relation)
    hints = tuple(dict.fromkeys(map(_hint, line.cites)))
    reason = _with_mathematics(line.reason, names)
    if not line.continues and (states := for_every(line.relation)):
        reason += f",{states}"
    return PrintedLine("" if line.continues else left, sign, right, reason, hints, line.place)


def _hint(citation: Citation) -> str:
    used = t.symbols_in(*citation.step.relation.sides)
    values = [f"{latex(symbol)} = {latex(value)}" for symbol, value in citation.values.items() if symbol in used]
    values *= not shows_a_table(*citation.values.values())
    return cited_as(citation.step) + (f" with {', '.join(values)}" if values else "")


def cited_as(step: t.Step) -> str:
    """The ID of its claim."""
    return step.id.rpartition(".")[0]


def _names(step: t.Step, lines: Sequence[Line]) -> dict[str, str]:
    sides = [side for line in lines for side in line.relation.sides]
    sides += [side for assumption in step.context.assumptions for side in assumption.sides]
    named = (each for each in meant(*sides, *step.context.symbols) if isinstance(each, t.Symbol | t.Defined))
    return {plain_name(each.name): latex(each) for each in named}


def _with_mathematics(reason: str, names: dict[str, str]) -> str:
    """The search words its reasons in plain text."""
    parts = reason.split("$")
    name = r"(?:(?<= of )|(?<= on )|(?<= and )|(?<=, ))[^\s,;:]+(?=$|[,;:]| and )"
    parts[::2] = [re.sub(name, lambda m: f"${names[m[0]]}$" if m[0] in names else m[0], part) for part in parts[::2]]
    return "$".join(parts)


def for_every(relation: t.Relation) -> str:
    states = [f"${latex(_named(index))}$" for index in t.ranging_indices(*relation.sides)]
    return f" for every {listed(states)}" if states else ""


def _law(law: t.Law) -> str:
    premises = listed([f"${latex(each)}$" for each in law.premises]) if law.premises else ""
    variables = [f"${latex(each)}$" for each in (*law.variables, *map(_named, t.ranging_indices(*law.sides)))]
    whole = f"if {premises} then ${latex(law.conclusion)}$" if premises else f"${latex(law.conclusion)}$"
    return f"{whole}{',' * bool(premises)} for all {listed(variables)}" if variables else whole


def _named(index: t.Index) -> t.Symbol:
    return t.Symbol(index.name)


def _in_words(hypotheses: Sequence[Hypothesis], context: t.Context) -> list[str]:
    """The kind of a table is said entry by entry, or in a word where all of it is meant."""
    phrases, said = [], {each.relation for each in hypotheses}
    for hypothesis in hypotheses:
        relation, owner, is_a_need = hypothesis
        if owner is None or is_a_need or not (owner.entry or is_policy(owner)):
            phrases.append(_assumption(hypothesis))
        elif kind := next((each for each in _kinds_of(owner) if said >= {*t.conditions_of_kind(owner, each)}), None):
            name, words = described(replace(owner, kind=kind), context.states)
            phrases.append(f"${name}$ is a {words}")
        else:
            phrases.append(of_entries(relation, owner, context.states))
    return list(dict.fromkeys(phrases))


def _kinds_of(table: t.Symbol) -> list[t.Kind]:
    """Those that have a word. Of a deterministic policy, a proof may use only that it is a policy."""
    return [table.kind, *[t.Kind.STOCHASTIC] * table.kind.zero_or_one] if table.kind.sums else []


def _assumption(hypothesis: Hypothesis) -> str:
    relation, owner, is_a_need = hypothesis
    if owner and owner.kind.form == "invertible":
        return f"${latex(owner)}$ is invertible"
    if owner and owner.kind.form == "diagonal":
        return f"the diagonal of ${latex(owner)}$ is positive"
    if is_a_need:
        return f"${latex(owner)}$ has {owner.kind.words}" if owner else f"the sides of ${latex(relation)}$ have a value"
    is_entrywise = relation.left.shape != t.SCALAR and relation.sign not in ("=", "!=")
    return f"${latex(relation)}$" + " in every entry" * is_entrywise + for_every(relation)
