"""Hypotheses and claims with their expectations over a run rewritten."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from etd_sym.terms import Context, Law, Location, Relation, Term, free_symbols
from etd_sym.tex.runs.evidence import Evidence
from etd_sym.tex.runs.settling import settled
from etd_sym.tex.tokens import ReadFailure


class Settlement:
    """Under what is assumed at one place."""

    def __init__(self, context: Context, premises: Sequence[Relation] = ()):
        self._evidence = Evidence.of(context.symbols, (*context.assumptions, *premises))

    def term(self, term: Term, location: Location) -> Term:
        return settled(term, self._evidence, location)

    def relation(self, relation: Relation, location: Location) -> Relation:
        return relation.map(partial(self.term, location=location))

    def hypothesis(self, hypothesis: Relation | Law, location: Location) -> Relation | Law:
        """A law that has lost all its times is a plain assumption."""
        if not isinstance(hypothesis, Law):
            return self.relation(hypothesis, location)
        evidence = self._evidence.given(hypothesis.variables, hypothesis.premises)
        law = hypothesis.map(partial(settled, evidence=evidence, location=location))
        left = {symbol for side in law.sides for symbol in free_symbols(side)}
        law = replace(law, variables=tuple(each for each in law.variables if each in left))
        return law if law.variables or law.premises else law.conclusion

    def definitions(self, defined: Sequence[tuple[Term, bool]], location: Location) -> list[tuple[Term, bool]]:
        """Those that mean something by themselves, as R_{t+1} does not."""
        kept = []
        for name, is_transposed in defined:
            with suppress(ReadFailure):
                kept.append((self.term(name, location), is_transposed))
        return kept
