"""What an aside says. Every clause is a reason, a connective or a label, or else a condition to be looked up.

A clause that is none of these is an error, since dropping it might drop a part of the claim.
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, field
from typing import NamedTuple

from etd_sym.tex.parser import english
from etd_sym.tex.parser.english import Role
from etd_sym.tex.parser.items import Aside, Item, Items, Place, holds, show
from etd_sym.tex.parser.vocabulary import INFIXES
from etd_sym.tex.parser.wording import FORMULA, LABEL, PAUSE, Word, spelled, words_in

_REASONS = (Role.CAUSE, Role.MEANS, Role.ACTION)
_CONDITIONS = (Role.EVERY, Role.CONDITION, Role.ASIDE)
_SET_LETTERS = (r"\mathbb", r"\mathcal", r"\{", "[", "[)", "(]")


class Condition(NamedTuple):
    """Names, memberships and relations. `kind` holds the words that are said of the names, such as "positive"."""

    role: Role
    formulas: list[Items]
    kind: list[str]
    owner: Item
    text: str


@dataclass
class Clause:
    role: Role
    link: str = ""
    after_pause: bool = False
    words: list[Word] = field(default_factory=list)

    @property
    def formulas(self) -> list[Word]:
        return [word for word in self.words if word.text == FORMULA]

    @property
    def content(self) -> list[str]:
        """The words that carry meaning."""
        return [word.text for word in self.words if word.text not in english.FILLERS | {FORMULA, LABEL}]

    @property
    def states(self) -> bool:
        return any(word.is_statement for word in self.words)


def clauses_in(wording: list[Word]) -> list[Clause]:
    """A clause runs from one linking phrase, bracket or mark of punctuation to the next."""
    clauses = [Clause(Role.NONE)]
    position = 0
    while position < len(wording):
        word, current = wording[position], clauses[-1]
        ahead = tuple(each.text for each in wording[position : position + english.LONGEST_LINK])
        link = next((ahead[:length] for length in range(len(ahead), 0, -1) if ahead[:length] in english.LINKS), ())
        is_fresh = not current.words and current.role not in (Role.CAUSE, Role.EVERY, Role.CONDITION, Role.PLACE)
        if link:
            clauses.append(Clause(english.LINKS[link], " ".join(link), current.after_pause and not current.words))
        elif word.text in (PAUSE, "(", ")"):
            clauses.append(Clause(Role.NONE, after_pause=True))
        elif is_fresh and _is_action(ahead):
            clauses.append(Clause(Role.ACTION, word.text))
        else:
            current.words.append(word)
        position += len(link) or 1
    return [clause for clause in clauses if clause.words or clause.link]


def _is_action(ahead: tuple[str, ...]) -> bool:
    """In "square of x", the first word is a noun."""
    return english.action_in(ahead[0]) is not None and ahead[1:2] != ("of",)


def conditions_in(aside: Aside, letters: Container[str]) -> list[Condition]:
    """What has to be declared or assumed for the aside to be dropped."""
    wording = words_in(aside.items, letters)
    clauses = clauses_in(wording)
    reader = _Reader(aside, spelled(wording))
    if aside.place is Place.FOR_A_TERM and not any(map(_gives_a_reason, clauses)):
        raise reader.owner.failure(f'"{reader.text}" stands for a term, which is not read; write the term itself')
    for clause, following in zip(clauses, [*clauses[1:], None], strict=False):
        if not reader.accepts(clause, following):
            raise reader.owner.failure(
                f'"{reader.text}" is not recognised as a reason or a label, and may add a condition, a term or a '
                'further claim; state a condition with `assume`, and start a reason with "by" or "since"'
            )
    return reader.conditions


def said_of_a_part(aside: Aside, letters: Container[str]) -> str:
    """The text on a brace, if it states something. Mostly it only names the part, in any words."""
    wording = words_in(aside.items, letters)
    stated = [word for word in wording if word.is_statement and not holds(word.items, (":=", "=:"))]
    if any(clause.role is Role.CONDITION and clause.states for clause in clauses_in(wording)):
        raise aside.items[0].failure(f'"{spelled(wording)}" seems to add a condition; state it with `assume`')
    return spelled(wording) if stated else ""


def _gives_a_reason(clause: Clause) -> bool:
    is_plain = clause.role in (Role.CAUSE, Role.MEANS) or (clause.role is Role.ACTION and clause.link.endswith("ing"))
    return is_plain or (english.names_a_reason(_head(clause)) and _head(clause) not in english.SOURCES)


def _head(clause: Clause) -> str:
    """The noun that a phrase is built round: the last one before any "of"."""
    nouns = []
    for word in clause.words:
        if word.text in ("of", "to"):
            break
        nouns += [word.text] if word.text not in english.FILLERS | {FORMULA, LABEL} else []
    return nouns[-1] if nouns else ""


class _Reader:
    """Goes through the clauses of one aside."""

    def __init__(self, aside: Aside, text: str):
        self.owner, self.place, self.text = aside.items[0], aside.place, text
        self.conditions: list[Condition] = []
        self._governing = Clause(Role.NONE)  # the reason or condition that an "and" would go on with

    def accepts(self, clause: Clause, following: Clause | None) -> bool:
        said = {*clause.content} - english.VERBS
        if clause.role in (Role.NONE, Role.AND, Role.CONSEQUENCE) and not clause.formulas and said & english.OUTCOMES:
            return said <= english.OUTCOMES | english.PARTS | {"only"}
        if any(english.is_barred(word) or not word[0].isalnum() for word in clause.content):
            return False
        for position, word in enumerate(clause.words):  # as in "by Jensen - c", which goes on with the formula
            if word.items and word.items[0].text in (INFIXES if position else INFIXES - {"-"}):
                return False
        if clause.role in (Role.NONE, Role.AND):
            return self._goes_on(clause, following)
        if clause.role is Role.PLACE:
            return self._names_a_part(clause) or (self._in_a_cause and not clause.content and not clause.states)
        if clause.role in _CONDITIONS:
            return self._names_a_part(clause) or self._takes_condition(clause, clause.role, following)
        self._governing = clause
        if clause.role is Role.CONSEQUENCE:
            return self._stands_alone(clause, following)
        return self._is_reason(clause)

    @property
    def _in_a_cause(self) -> bool:
        return self._governing.role is Role.CAUSE

    def _is_reason(self, clause: Clause) -> bool:
        statements = [position for position, word in enumerate(clause.words) if word.is_statement]
        if len(statements) > 1 or any(holds(word.items, [r"\quad"]) for word in clause.formulas):
            return False
        if clause.role is Role.CAUSE:
            return not (clause.link == "as" and any(holds(word.items, [r"\to"]) for word in clause.formulas))
        if english.VERBS & {*clause.content}:  # in "by Lemma 1 x is positive", a claim follows the reason
            return False
        if clause.role is Role.ACTION:
            is_free = english.action_in(clause.link) != "tak" or {*clause.content} <= english.TAKEN | english.PARTS
            return is_free and (not statements or self._takes_condition(clause, Role.NONE, None))
        before = [word.text for word in clause.words[: statements[0]]] if statements else []
        is_cited = not before or (before[0] == "the" and english.names_a_reason(before[-1])) or before == ["assumption"]
        return is_cited or self._keeps(Role.NONE, [clause.words[statements[0]]], [])

    def _goes_on(self, clause: Clause, following: Clause | None) -> bool:
        """For a clause that has no role of its own."""
        governing = self._governing
        if governing.role in _CONDITIONS and (clause.formulas or (clause.link == "and" and not following)):
            return self._takes_condition(clause, governing.role, following)
        joins_a_reason = clause.link == "and" and not clause.after_pause and governing.role in _REASONS
        if joins_a_reason and (governing.states or not clause.states):
            return self._is_reason(Clause(governing.role, governing.link, words=clause.words))
        return self._stands_alone(clause, following)

    def _stands_alone(self, clause: Clause, following: Clause | None) -> bool:
        """A label, the name of a result, or a fact that has to be known."""
        head = _head(clause)
        if not clause.content and not clause.formulas:
            return True
        is_apart = self.place is Place.APART
        is_title = is_apart and (bool({head, head.removesuffix("s")} & english.TITLES) or _is_acronym(clause))
        if not clause.states and not english.VERBS & {*clause.content} and clause.words[0].text != FORMULA:
            if english.names_a_reason(head) or is_title:
                self._governing = Clause(Role.MEANS, words=clause.words)
                return True
            if following and following.role is Role.MEANS and self._names_a_part(clause):  # "the last step uses"
                return True
        said = {*clause.content} - english.VERBS
        if len(said) > 1 and said <= english.SUMMING_TO_ONE and len(clause.formulas) <= 1 and not clause.states:
            is_of_rows = bool(said & {"row", "rows"})
            kind = ["stochastic" if is_of_rows else "distribution"]
            self.conditions.append(
                Condition(Role.NONE, [w.items for w in clause.formulas], kind, self.owner, self.text)
            )
            return bool(said & {"one", "distribution", "distributions"}) or clause.words[-1].written == "1"
        return bool(clause.formulas) and self._takes_condition(clause, Role.NONE, following)

    def _names_a_part(self, clause: Clause) -> bool:
        """As in "on both sides", "for each row", "in Lemma 3", or the "for x^2" of "by Jensen for x^2"."""
        if clause.role is Role.CONDITION and clause.link != "for":
            return False
        known = english.MEMBERS if clause.role is Role.EVERY else english.PARTS | english.SOURCES
        if not clause.words or not {*clause.content} <= known or clause.states:
            return False
        if not clause.formulas:
            return clause.link != "with"
        is_a_set = any(_is_a_set(word.items) for word in clause.formulas)
        return clause.role is not Role.EVERY and self._governing.role in _REASONS and not is_a_set

    def _takes_condition(self, clause: Clause, role: Role, following: Clause | None) -> bool:
        if not clause.words:  # as the "where" of "where we used"
            return clause.link == "where" and following is not None and not following.after_pause
        if clause.role in _CONDITIONS:
            self._governing = clause
        return self._keeps(role, clause.formulas, [word for word in clause.content if word not in english.VERBS])

    def _keeps(self, role: Role, formulas: list[Word], kind: list[str]) -> bool:
        written = [word.items for word in formulas]
        last = self.conditions[-1] if self.conditions else None
        if last and last.role is role and not kind and not last.kind:  # "for all u, v"
            last.formulas.extend(written)
        else:
            self.conditions.append(Condition(role, written, kind, self.owner, self.text))
        return bool(formulas)


def _is_acronym(clause: Clause) -> bool:
    return len(clause.words) == 1 and clause.words[0].written.isupper() and clause.words[0].text.isalpha()


def _is_a_set(items: Items) -> bool:
    return holds(items, _SET_LETTERS) or (items[0].text == "(" and "," in show(items[0].inside))
