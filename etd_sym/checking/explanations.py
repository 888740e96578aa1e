"""Explains steps that have been checked."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING

from etd_sym.arguments import require_each, require_type
from etd_sym.checking.checker import Work
from etd_sym.checking.documents import check_documents
from etd_sym.checking.keys import keys_of_earlier_steps, step_key
from etd_sym.checking.results import Report, StepResult
from etd_sym.checking.store import Store
from etd_sym.collecting import seldom_collecting
from etd_sym.errors import InputError
from etd_sym.explaining.explanation import Explanation, Place, PrintedLine, StepExplanation
from etd_sym.files import Source
from etd_sym.shipped import PAPER
from etd_sym.terms import Claim, Document, Relation, Step, Verdict
from etd_sym.tex.document import read_source
from etd_sym.tex.printing import latex

if TYPE_CHECKING:
    from etd_sym.explaining.explainer import Explainer
    from etd_sym.explaining.lines import Line


def explain(id: str, *sources: Source, cache: bool = True) -> Explanation:
    r"""Show why a step or a claim holds, as a person would write it. With no source, it is one of the paper's.

    >>> print(explain("square", "% etd: let x, y : real\n% etd: claim square : 2 x y \\le x^2 + y^2"))
    square.1: 2 x y ≤ x² + y²
      1. x² + y² − 2 x y = (y − x)²    by algebra
      2.     ≥ 0    by the signs of the factors
      3. 2 x y ≤ x² + y²    by moving terms across
      It uses no assumption.
    """
    require_type("id", id, str, "the ID of a step or a claim")
    require_each("source", sources, str | os.PathLike, "a path or LaTeX text")
    with seldom_collecting():
        document, claim, steps = _find(id.strip(), [read_source(source) for source in sources or PAPER])
        report = check_documents(Work([document], False, cache), claim.id, "proved", False, 1, None)
        return Author(document).explanation(id.strip(), claim, steps, report)


def explanations_in(report: Report) -> dict[int, StepExplanation]:
    """For each step that the kernel proved, by the `id` of its result."""
    authors = [Author(document) for document in report._documents]
    store = Store() if report._uses_cache else None
    return {
        id(result): authors[checked.position].remembered(checked.claim, step, result, store)
        for checked in report._claims
        for step, result in zip(checked.claim.steps, checked.steps, strict=False)
        if result._certificate and authors
    }


def _find(name: str, documents: Sequence[Document]) -> tuple[Document, Claim, Sequence[Step]]:
    for document in documents:
        for claim in document.claims:
            steps = [step for step in claim.steps if name in (claim.id, step.id)]
            if errors := [str(error) for error in document.errors if error.claim == claim.id == name]:
                raise InputError("\n".join(errors))
            if steps:
                return document, claim, steps
    if errors := [str(error) for document in documents for error in document.errors if not error.expected]:
        raise InputError("\n".join(errors))
    claims = [claim for document in documents for claim in document.claims]
    known = [*(claim.id for claim in claims), *(step.id for claim in claims for step in claim.steps)]
    nearest = ", ".join(get_close_matches(name[:100], known, cutoff=0))
    raise InputError(f"no step or claim is called {name!r}; the nearest are {nearest}")


class Author:
    """For one document. The search is imported and run only for what is not in the cache."""

    def __init__(self, document: Document):
        self._document = document
        self._claims = [*document.used_claims, *document.claims]
        self._lines: dict[int, list[Line]] = {}

    @cached_property
    def _explainer(self) -> Explainer:
        from etd_sym.explaining.explainer import Explainer
        from etd_sym.prove.search import Prover

        return Explainer(Prover(self._claims), self._claims)

    @cached_property
    def _earlier(self) -> dict[int, str]:
        return keys_of_earlier_steps(self._claims)

    def explanation(self, name: str, claim: Claim, steps: Sequence[Step], report: Report) -> Explanation:
        results = [report[step.id] for step in steps]
        explained = tuple(map(self.explain, steps, results))
        is_proved = all(result.verdict is Verdict.PROVED for result in results)
        return Explanation(name, is_proved, explained, tuple(self.directives(claim, steps)))

    def explain(self, step: Step, result: StepResult) -> StepExplanation:
        from etd_sym.checking.routes import RAISE_FAULTS
        from etd_sym.explaining.inductions import lines_over_time
        from etd_sym.explaining.printing import assumptions_used, lines_for, printed

        try:
            if result._certificate and (found := self._explainer.extracted(step)):
                lines = self._lines[id(step)] = lines_for(found)
                return printed(
                    step, lines, assumptions_used(found.extractor.step, found.proofs, found.extractor.translator)
                )
            if result._certificate and (derivation := self._explainer.derivation(step)):
                lines = self._lines[id(step)] = lines_over_time(step, derivation, self._explainer.argument)
                return printed(step, lines, assumptions_used(step, derivation.proofs, derivation.quantities.translator))
        except Exception as fault:
            if os.environ.get(RAISE_FAULTS):
                raise
            # Nothing rests on an explanation, so a fault in one must not cost a whole report.
            remark = f"It is proved ({result.method}), but explaining it failed ({type(fault).__name__})."
            return StepExplanation(step.id, latex(step.relation), closing=remark)
        if result.verdict is Verdict.PROVED:
            remark = f"It is proved ({result.method}), by a route that leaves no certificate to explain."
        else:
            remark = f"It is {result.verdict} ({result.method}), so there is no proof to explain."
        return StepExplanation(step.id, latex(step.relation), closing=remark.replace("$", ""))

    def remembered(self, claim: Claim, step: Step, result: StepResult, store: Store | None) -> StepExplanation:
        key = f"{step_key(claim, step)}-{self._earlier[id(step)]}"
        with suppress(TypeError, ValueError):
            if store and (entry := store.get(key)):
                _, statement, lines, closing = entry
                recalled = (PrintedLine(*line[:-1])._replace(place=Place(*line[-1])) for line in lines)
                return StepExplanation(step.id, statement, tuple(recalled), closing)
        explained = self.explain(step, result)
        if store:
            store.put(key, explained)
        return explained

    def directives(self, claim: Claim, steps: Sequence[Step]) -> list[str]:
        from etd_sym.explaining.directives import Preamble, claims_behind, replayed
        from etd_sym.explaining.notation import needs_its_directives
        from etd_sym.unroll.search import has_time

        lines = [line for step in steps for line in self._lines.get(id(step), ())]
        cited = [each for step in steps if id(step) in self._lines for each in self._cited_by(step)]
        before = claims_behind([each for each in cited if each not in steps], self._claims, self._cited_by)
        # Of the claim itself, only what comes before the first step to be explained may be taken for granted.
        before = [
            replace(each, steps=each.steps[: each.steps.index(steps[0])]) if each is claim else each for each in before
        ]
        relations = [*(step.relation for step in steps), *(line.relation for line in lines)]
        relations += [
            Relation(value, "=", value) for line in lines for each in line.cites for value in each.values.values()
        ]
        before = [each for each in before if each.steps]
        firsts = [steps[0], *(each.steps[0] for each in before)]
        if any(map(needs_its_directives, [*firsts, *steps])) or any(map(has_time, [*firsts, *steps])):
            return replayed(before, steps[0], relations)
        return Preamble(self._document.definitions).write(before, steps[0].context, relations)

    def _cited_by(self, step: Step) -> Iterator[Step]:
        return self._explainer.steps_cited_by(step)
