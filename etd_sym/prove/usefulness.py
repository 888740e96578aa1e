"""Whether a lemma could be of use to a search, at a small part of the cost of that search."""

from etd_sym.kernel.statements import Statement
from etd_sym.prove.attempts import as_they_stand, is_too_large
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.proof import Proof, in_order
from etd_sym.prove.lemmas.matching import Matcher
from etd_sym.prove.setting import Setting
from etd_sym.prove.tactics.citing import FOR_TABLES, UNNAMED_BUDGET
from etd_sym.prove.tactics.vectors import measured_in
from etd_sym.terms import Apply, Defined, Relation, Symbol, Term, children

_ROUTINE = ("assume", "number", "add", "weaken", "rename")


def is_evident(lemma: Lemma) -> bool:
    """Whether it only adds up assumptions and signs of products, as the search does by itself wherever they occur."""
    return all(map(_is_routine, in_order(lemma.prove(), stop=_is_a_sign)))


def is_written_alike(general: Relation, special: Relation) -> bool:
    """But for what the symbols stand for. Even an evident lemma proves such a step, if that is too large to expand."""

    def is_alike(pattern: Term, term: Term) -> bool:
        if isinstance(pattern, Symbol) or pattern == term:
            return True
        if isinstance(term, Defined | Apply) and not isinstance(pattern, Defined | Apply):
            return is_alike(pattern, term.body)
        own, other = children(pattern), children(term)
        return type(pattern) is type(term) and 0 < len(own) == len(other) and all(map(is_alike, own, other))

    return any(all(map(is_alike, general.sides, sides)) for sides in (special.sides, special.sides[::-1]))


def _is_a_sign(proof: Proof) -> bool:
    """Of one product, where that follows from its form."""
    is_of_an_atom = proof.rule in ("square", "absolute_value", "square_root")
    return len(proof.polynomial.terms) == 1 and proof.sign != "=" and is_of_an_atom


def _is_routine(proof: Proof) -> bool:
    if proof.rule == "multiply":
        return any(len(factor.polynomial.terms) == 1 for factor in proof.premises)
    if proof.rule == "total":
        return len(proof.polynomial.terms) == 1
    return proof.rule in _ROUTINE or _is_a_sign(proof)


def fits(lemma: Lemma, setting: Setting) -> bool:
    """Whether the search would find an instance of it for one of the step's goals."""
    return any(_fits(lemma, setting, goal) for goal in dict.fromkeys(setting.translator.goals(setting.step.relation)))


def _fits(lemma: Lemma, setting: Setting, goal: Statement) -> bool:
    theory, material = setting.theory, setting.material
    budget = UNNAMED_BUDGET * (FOR_TABLES if material.has_tables else 1)
    matches = Matcher(theory, material, goal.polynomial).matches(lemma, budget)
    if is_too_large(goal):
        return any(each.is_the_goal for each in matches)
    # A bound on a norm is also tried at the parts that the goal's vectors are taken apart into.
    is_about_norms = measured_in(lemma.statement.polynomial) and measured_in(goal.polynomial)
    return bool(matches or is_about_norms or any(as_they_stand(theory.task(), goal, [lemma])))
