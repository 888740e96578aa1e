"""A step as its author wrote it, with what it takes to read another formula in its place."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from etd_sym.terms import Index, Law, Relation, substitute
from etd_sym.tex.assumptions import read_assumptions
from etd_sym.tex.chains import read_chain
from etd_sym.tex.parser import doubts
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.items import Item, Items
from etd_sym.tex.parser.lines import cut
from etd_sym.tex.runs.statements import Settlement
from etd_sym.tex.tokens import tokenize


@dataclass(frozen=True)
class Source:
    """The left side is empty if it stands in the claim before. The methods raise `ReadFailure`."""

    left: Items
    sign: Item
    right: Items
    environment: Environment  # whose scope no longer changes
    premises: tuple[Relation, ...]
    fixed: Mapping[Index, Index]  # the indices that the premises choose

    def relation(self, text: str) -> tuple[Relation, int]:
        """One relation, and how many warnings it gets."""
        environment = self.environment
        environment.scope.warnings.clear()
        chains, asides, _ = cut(tokenize(text), environment.letters)
        if asides or len(chains) != 1 or len(chains[0].signs) != 1 or not all(chains[0].sides):
            raise self.sign.failure("this is not one relation")
        (relation,), failures, _ = read_chain(chains[0], environment, None, None)
        if relation is None:
            raise failures[0]
        if environment.scope.runs():
            relation = Settlement(environment.context, self.premises).relation(relation, self.sign.location)
        doubts.check_relation(relation, chains[0].signs[0], environment)
        if self.fixed:
            relation = relation.map(lambda side: substitute(side, {}, self.fixed))
        return relation, len(environment.scope.warnings)

    def hypotheses(self, text: str) -> list[Relation | Law]:
        """As an `assume` just above the claim would give them."""
        return read_assumptions(tokenize(text), self.environment.scope)
