"""The terms of a counterexample's sequences, how they go on, and the times at which a step was tested, in words."""

from collections.abc import Collection
from functools import partial

from etd_sym import terms as t
from etd_sym.checking.results import Written
from etd_sym.tex.printing import latex, plain_name
from etd_sym.unroll.course import Course, Rule, Terms
from etd_sym.unroll.expansion import naturals_in, symbol_at
from etd_sym.unroll.linear import Times, cases, is_restriction
from etd_sym.unroll.numberings import Numbering, Numberings, size_of


def listed_terms(sequence: t.Symbol, terms: Terms) -> list[t.Symbol]:
    """Those of the table, and those that have been worked out since."""
    places = sorted((each for each in terms.made if each.sequence == sequence), key=lambda each: each.positions)
    return [symbol for symbol in map(symbol_at, places) if symbol in terms.values]


def continuation(term: t.At, course: Course) -> Written:
    """What the terms that are not listed are, by the rules that make some."""

    def rule_at(times: Times) -> Rule | None:
        found = course.rule_for(term.sequence, list(times.values()))
        return found[0] if found else None

    used = [rule for _, rule in cases(naturals_in(*term.positions), rule_at)]
    parts = list(
        map(partial(_rule, is_alone=len(set(filter(None, used))) == 1), filter(used.__contains__, course.rules))
    )
    return Written(", else ".join(each.text for each in parts), r"\text{, else } ".join(each.latex for each in parts))


def _rule(rule: Rule, is_alone: bool) -> Written:
    law = rule.law
    if rule.formula is None:
        target, demand = latex(rule.target), latex(law.conclusion)
        words = " is the first deterministic policy with "
        text, typeset = f"{target}{words}{demand}", rf"{target} \text{{{words}}} {demand}"
    else:
        is_the_law = law.conclusion.sign == "=" and t.ranging_indices(*law.conclusion.sides)
        text = typeset = latex(law.conclusion if is_the_law else t.Relation(rule.target, "=", rule.formula))
    if restrictions := "" if is_alone else ", ".join(map(latex, filter(is_restriction, law.premises))):
        return Written(f"{text} for {restrictions}", rf"{typeset} \text{{ for }} {restrictions}")
    return Written(text, typeset)


def times_tested(tested: Collection[Numbering], allowed: Numberings, passed_over: Collection[Numbering] = ()) -> str:
    """As in " for k up to 20, or at k = 33, 64". The times that are passed over have no values to be tested at."""
    if not tested or not (names := [plain_name(natural.name) for natural, _ in next(iter(tested))]):
        return ""
    gaps = [each for each in allowed.first if each not in tested and each not in passed_over]
    end = size_of(gaps[0])[0] if gaps else size_of(allowed.first[-1])[0] + (allowed.are_all or len(names) == 1)
    near = [size_of(each)[0] for each in tested if size_of(each)[0] < end]
    far = sorted(size_of(each)[0] for each in tested if size_of(each)[0] >= end)
    listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    parts = [f"for {listed} up to {max(near)}"] if near else []
    if far and len(names) == 1:
        parts.append(f"at {listed} = {', '.join(map(str, far))}")
    elif far:
        parts.append(f"at {len(far)} {'other ' * bool(near)}choice{'s' * (len(far) > 1)} of {listed} up to {far[-1]}")
    return " " + ", or ".join(parts)
