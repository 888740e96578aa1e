"""What an aside says. Every clause is a reason, a connective or a label, or else a condition to be looked up.

A clause that is none of these is an error, since dropping it might drop a part of the claim.
"""

import re
from collections.abc import Container
from itertools import pairwise
from typing import NamedTuple

from etd_sym.tex.names import as_name
from etd_sym.tex.parser import english
from etd_sym.tex.parser.clauses import Clause, clauses_in
from etd_sym.tex.parser.english import Role
from etd_sym.tex.parser.items import Aside, Item, Items, Place, holds, show, split
from etd_sym.tex.parser.vocabulary import GAP, INFIXES, TENDING
from etd_sym.tex.parser.wording import FORMULA, LABEL, Word, is_enclosed, spelled, words_in

_REASONS = (Role.CAUSE, Role.MEANS, Role.ACTION)
_CONDITIONS = (Role.EVERY, Role.CONDITION, Role.ASIDE)
_CITATION = re.compile(r"[(\[]?(?:[A-Z][\w'-]+,? (?:and |\\& |et al\.?,? )?)+\(?(?:19|20)[0-9]{2}[a-z]?[)\]]*\.?")
_SET_LETTERS = (r"\mathbb", r"\mathcal", r"\{", "[", "[)", "(]")


class Condition(NamedTuple):
    """Names, memberships and relations. `kind` holds the words that are said of the names, such as "positive".

    "In every state" and "entrywise" have the role EVERY, and no formula.
    """

    role: Role
    formulas: list[Items]
    kind: list[str]
    owner: Item
    text: str
    is_in_a_reason: bool = False  # so that it is dropped in any case, with a warning unless it is known
    follows_a_reason: bool = False  # and so may be of the result that is cited, as in "by Lemma 2 with k = 0"


def conditions_in(aside: Aside, letters: Container[str]) -> list[Condition]:
    """What has to be declared or assumed for the aside to be dropped."""
    wording = words_in(aside.items, letters)
    clauses = clauses_in(wording)
    reader = _Reader(aside, spelled(wording), letters)
    if aside.place is Place.FOR_A_TERM and not any(map(_gives_a_reason, clauses)):
        raise reader.owner.failure(f'"{reader.text}" stands for a term, which is not read; write the term itself')
    is_a_title = aside.place in (Place.IN_A_TAG, Place.ON_A_SIGN) and _is_a_title(wording)
    hinted = [
        Condition(Role.NONE, [word.items for word in clause.formulas], kind, reader.owner, reader.text, True)
        for clause in clauses
        if (kind := _property_in(clause, is_a_title))
    ]
    if _CITATION.fullmatch(reader.text) or is_a_title:
        return hinted
    if aside.place is Place.TOUCHING and _is_upright_mathematics(wording, letters):
        raise reader.owner.failure(
            f'"{reader.text}" is text, and may be a part of the formula; write it as mathematics'
        )
    for clause, following in zip(clauses, [*clauses[1:], None], strict=False):
        if not reader.accepts(clause, following):
            raise reader.owner.failure(
                f'"{reader.text}" is not recognised as a reason or a label, and may add a condition, a term or a '
                'further claim; state a condition with `assume`, and start a reason with "by" or "since"'
            )
    return [*reader.conditions, *hinted]


def _property_in(clause: Clause, is_a_title: bool) -> list[str]:
    """As in "invertibility" and "using positive x", which unlike "by" and "since" may ask for it."""
    is_open = clause.role is Role.NONE or (clause.role is Role.MEANS and "by" not in clause.link.split())
    if not is_open or clause.states or clause.said & english.TAKEN or "squares" in clause.said:
        return []
    if is_a_title and english.is_an_adjective(clause.head):
        return [clause.head]
    adjectives = english.PROPERTIES
    if clause.formulas:
        adjectives = adjectives | english.PROPERTIES_OF_A_SYMBOL
        adjectives |= {word: word for word in english.SIGNS | english.SETTINGS if clause.role is Role.MEANS}
    return [adjectives[word] for word in clause.content if word in adjectives][:1]


def changing_mark(aside: Aside) -> str:
    """The mark on a sign, if it commonly makes another relation of it, as d does for equality in distribution."""
    mark = "".join(word.written for word in words_in(aside.items, ()))
    return mark if mark in english.OTHER_SENSES else ""


def said_of_a_part(aside: Aside, letters: Container[str]) -> str:
    """The text on a brace, if it states something. Mostly it only names the part, in any words."""
    wording = words_in(aside.items, letters)
    stated = [word for word in wording if word.is_statement and not holds(word.items, (":=", "=:"))]
    if any(clause.role is Role.CONDITION and clause.states for clause in clauses_in(wording)):
        raise aside.items[0].failure(f'"{spelled(wording)}" seems to add a condition; state it with `assume`')
    return spelled(wording) if stated or any(word.text in english.SIGNS for word in wording) else ""


def _is_upright_mathematics(wording: list[Word], letters: Container[str]) -> bool:
    """Such as \\mathrm{(I - P)} and \\text{-1}: no word, and not one label either."""
    if any(word.text[0].isalpha() or word.text == FORMULA for word in wording):
        return False
    marks = [word.written for word in wording if word.text == LABEL and not word.written.startswith(r"\ref")]
    return bool(marks) and (len(marks) > 1 or marks[0] in letters or not is_enclosed(wording))


def _is_a_title(wording: list[Word]) -> bool:
    """Such as "Primal", "Q-learning" or "TD(λ)", which name the formula."""
    words = [word for word in wording if word.text[0].isalpha()]
    is_plain = not any(english.is_barred(word.text) or (word.text,) in english.LINKS for word in words)
    are_symbols = all(len(word.items) <= 1 and not word.is_statement and word.text != "+" for word in wording)
    is_one_word = len(wording) == 1 or [word.written for word in wording[1:2]] == [":"]  # "bias", "eq:main"
    is_a_name = all(word.written[0].isupper() for word in words) or (is_one_word and len(wording) <= 3)
    restricts = any(word.text in english.SIGNS | english.TRAITS for word in words)
    restricts |= any(word.text in english.SETTINGS for word in words[-1:])
    return is_plain and are_symbols and is_a_name and not restricts


def _gives_a_reason(clause: Clause) -> bool:
    is_plain = clause.role in (Role.CAUSE, Role.MEANS) or (clause.role is Role.ACTION and clause.link.endswith("ing"))
    return is_plain or (english.names_a_reason(clause.head) and clause.head not in english.SOURCES)


def _tells_an_outcome(clause: Clause) -> bool:
    """As "the cross terms cancel" does."""
    is_a_sentence = clause.role in (Role.NONE, Role.AND, Role.CONSEQUENCE) and not clause.formulas
    known = english.OUTCOMES | english.PARTS | {"only", "diagonal"}
    return is_a_sentence and bool(clause.said & english.OUTCOMES) and clause.said <= known


def _is_a_set(items: Items) -> bool:
    return holds(items, _SET_LETTERS) or any(item.text == "(" and "," in show(item.inside) for item in items[:1])


class _Reader:
    """Goes through the clauses of one aside."""

    def __init__(self, aside: Aside, text: str, letters: Container[str]):
        self.owner, self.place, self.text, self.letters = aside.items[0], aside.place, text, letters
        self.conditions: list[Condition] = []
        self._governing = Clause(Role.NONE)  # the reason or condition that an "and" would go on with
        self._has_a_reason = False
        self._opens_a_statement = aside.place is Place.BETWEEN_CHAINS

    def accepts(self, clause: Clause, following: Clause | None) -> bool:
        is_concluded = clause.role in (Role.AND, Role.CONSEQUENCE) and self._governing.role not in _REASONS
        says = english.OUTCOMES | (english.TRAITS - {"distribution"} if clause.has_verb else frozenset())
        if is_concluded and clause.said & says:
            return False  # "so T is a contraction" is a further claim
        if _tells_an_outcome(clause):
            return True
        if not self._is_well_formed(clause) or self._extends_the_formula(clause, following):
            return False
        if any(word.endswith("wise") for word in (each.text for each in clause.words)):
            self._keeps(Role.EVERY, [], [])
        if clause.role is Role.CONSEQUENCE or (clause.role is Role.AND and clause.after_pause):
            self._opens_a_statement = True
            self._governing = self._governing if self._governing.role in _CONDITIONS else Clause(Role.NONE)
        elif clause.role is Role.AND and self._governing.role is Role.NONE:
            self._opens_a_statement = True
        if clause.role in (Role.NONE, Role.AND):
            return self._goes_on(clause, following)
        if clause.role is Role.CONSEQUENCE:
            return self._stands_alone(clause, following)
        if clause.role in _REASONS:
            self._governing, self._has_a_reason = clause, True
            return self._is_reason(clause)
        if self._belongs_to_the_reason(clause, following):
            return True
        return clause.role is not Role.PLACE and self._takes_condition(clause, clause.role, following)

    def _is_well_formed(self, clause: Clause) -> bool:
        """Without a word that hedges or denies, and without a piece of the formula, as in "by Jensen - c"."""
        free = english.FREE_IN_A_CAUSE if clause.role is Role.CAUSE else frozenset()
        if any((english.is_barred(word) and word not in free) or not word[0].isalnum() for word in clause.content):
            return False
        return not any(
            word.items[0].text in (INFIXES if position else INFIXES - {"-"}) or holds(word.items, {GAP, *TENDING})
            for position, word in enumerate(clause.words)
            if word.items
        )

    def _extends_the_formula(self, clause: Clause, following: Clause | None) -> bool:
        """As "divided by a", "by a margin", "which is bounded" and "for an s" do, though made of harmless words."""
        if clause.link == "for":
            return any(word.text in english.INDEFINITE for word in clause.words[:1])
        if clause.link in ("at most", "at least"):
            return self.place is not Place.BETWEEN_CHAINS
        if clause.role is Role.CAUSE and following is None:  # the next row would have to finish "since x"
            return [word.text for word in clause.words] == [FORMULA] and not clause.states
        if self._governing.role is not Role.NONE:
            return False
        if clause.link.startswith("which") and not clause.words and following and following.role is Role.ACTION:
            return not following.link.endswith("ing")
        if clause.role is Role.ACTION:
            return self.place is Place.TOUCHING and clause.link.endswith("ed") and not clause.after_pause
        is_an_amount = clause.head in ("factor", "margin") or (not clause.content and not clause.states)
        return clause.link == "by" and is_an_amount and bool(clause.formulas or clause.content)

    def _is_reason(self, clause: Clause) -> bool:
        """A relation is a part of the reason only where the opening word leads right into it."""
        statements = [position for position, word in enumerate(clause.words) if word.is_statement]
        if clause.role is Role.ACTION:
            is_free = english.action_in(clause.link) != "tak" or clause.said <= english.TAKEN | english.PARTS
            return is_free and not clause.has_verb and (not statements or self._keeps(Role.NONE, clause.formulas, []))
        if not statements:
            is_a_sentence = clause.has_verb and clause.words[0].text not in english.VERBS
            # In "by Lemma 1 x is positive" a claim follows the reason, and "as x vanishes" is a limit.
            return not clause.has_verb if clause.role is Role.MEANS else is_a_sentence or clause.link != "as"
        before = [word.text for word in clause.words[: statements[0]]]
        is_named = clause.role is Role.MEANS and not self._opens_a_statement and bool(before)
        is_cited = is_named and (
            before in (["assumption"], ["hypothesis"]) or (before[0] == "the" and english.names_a_reason(before[-1]))
        )
        if len(statements) == 1 and (not before or is_cited):
            return True
        return not clause.has_verb and self._keeps(Role.NONE, [clause.words[at] for at in statements], [])

    def _goes_on(self, clause: Clause, following: Clause | None) -> bool:
        """For a clause that has no role of its own."""
        governing = self._governing
        if governing.role in _CONDITIONS and (clause.formulas or (clause.link == "and" and not following)):
            return self._takes_condition(clause, governing.role, following)
        joins_a_reason = clause.link == "and" and not clause.after_pause and governing.role in _REASONS
        ends_a_list = governing.role is Role.CAUSE and [word.text for word in governing.words] == [FORMULA]
        if (joins_a_reason and (governing.states or not clause.states)) or (ends_a_list and not governing.states):
            self._governing = Clause(governing.role, "and", words=[*clause.words, *governing.words * joins_a_reason])
            return self._is_reason(Clause(governing.role, "and", words=clause.words))
        return self._stands_alone(clause, following)

    def _stands_alone(self, clause: Clause, following: Clause | None) -> bool:
        """A label, the name of a result, or a fact that has to be known."""
        if not clause.content and not clause.formulas:
            return True
        if self._names_a_result(clause):
            self._governing, self._has_a_reason = Clause(Role.MEANS, words=clause.words), True
            return True
        if following and following.role is Role.MEANS and not clause.formulas and self._names_a_part(clause):
            return True  # "the last step uses"
        if len(clause.said) > 1 and clause.said <= english.SUMMING_TO_ONE and not clause.states:
            self._keeps(Role.NONE, clause.formulas, ["stochastic" if clause.said & {"row", "rows"} else "distribution"])
            return bool(clause.said & {"one", "distribution", "distributions"}) or clause.words[-1].written == "1"
        return bool(clause.formulas) and self._takes_condition(clause, Role.NONE, following)

    def _names_a_result(self, clause: Clause) -> bool:
        """Where a factor could stand, one word such as "sparsity" or "step" may well be one."""
        if clause.states or clause.has_verb or any(word.text == FORMULA for word in clause.subject):
            return False
        if any(word.text in ("sum", "sums") and after.text == "to" for word, after in pairwise(clause.words)):
            return False
        is_cited = LABEL in (word.text for word in clause.words) or english.is_a_person(clause.head)
        if clause.link and self._governing.role is Role.NONE and not is_cited:  # "and the reverse inequality"
            return False
        if self.place in (Place.TOUCHING, Place.FOR_A_TERM):
            return english.names_a_reason(clause.head) and (len(clause.words) > 1 or english.is_a_person(clause.head))
        return english.names_a_reason(clause.head) or bool({clause.head, clause.head[:-1]} & english.TITLES)

    def _names_a_part(self, clause: Clause) -> bool:
        return bool(clause.words) and not clause.states and clause.said <= english.PARTS | english.SOURCES

    def _belongs_to_the_reason(self, clause: Clause, following: Clause | None) -> bool:
        """As "on both sides", "in Lemma 3" and "for x^2" do after a reason. Alone, they would restrict the claim."""
        if clause.link == "where" and following and following.role is Role.MEANS:
            return not clause.formulas and self._names_a_part(clause)
        if clause.role is Role.PLACE and clause.head in ("form", "notation"):
            return self._names_a_part(clause)
        if self._governing.role not in _REASONS or (clause.role is Role.CONDITION and clause.link != "for"):
            return False
        if clause.role in (Role.EVERY, Role.ASIDE):  # the reason's own names, as in "by Young with c = 2"
            names = [as_name(split(word.items, "=")[0]) for word in clause.formulas]
            return bool(names) and not clause.said and all(name and name.letter not in self.letters for name in names)
        if not clause.words:  # as in "in (3)"
            return following is not None and [word.text for word in following.words] == [LABEL]
        is_a_member = self._governing.role is Role.CAUSE and clause.link == "in" and not clause.after_pause
        has_a_set = any(_is_a_set(word.items) for word in clause.formulas)
        return self._names_a_part(clause) and (is_a_member or not has_a_set)

    def _takes_condition(self, clause: Clause, role: Role, following: Clause | None) -> bool:
        if not clause.words:  # as the "where" of "where we used"
            return clause.link == "where" and following is not None and not following.after_pause
        if role is Role.EVERY and not clause.formulas:
            self._keeps(role, [], [])
            return bool(clause.said) and clause.said <= english.MEMBERS
        if clause.role in _CONDITIONS:
            self._governing = clause
        return self._keeps(role, clause.formulas, [word for word in clause.content if word in clause.said])

    def _keeps(self, role: Role, formulas: list[Word], kind: list[str]) -> bool:
        """Notes a condition, and says whether it holds anything to look up."""
        written = [word.items for word in formulas]
        last = self.conditions[-1] if self.conditions else None
        if last and last.role is role and last.formulas and written and not kind and not last.kind:  # "for all u, v"
            last.formulas.extend(written)
        else:
            self.conditions.append(Condition(role, written, kind, self.owner, self.text, False, self._has_a_reason))
        return bool(formulas)
