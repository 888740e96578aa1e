"""A bound on an operator norm, an eigenvalue or a form is proved for any vector, and taken where that is attained."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.explaining.forms import between_forms, form_at
from etd_sym.explaining.inlining import for_any_vector, with_a_symbol
from etd_sym.explaining.writing import Unwritable, summed, times
from etd_sym.kernel.polynomial import Atom
from etd_sym.kernel.statements import Translator, atom_of
from etd_sym.prove.core.algebra import atoms_in, closure
from etd_sym.prove.core.proof import Proof
from etd_sym.prove.lemmas.material import summands
from etd_sym.prove.opening import Extreme, extremes_in
from etd_sym.terms.matrices import LARGEST_EIGENVALUE, as_ordered
from etd_sym.tex.printing import latex

_LETTERS = ("x", "u", "z", "y", "v", "w", r"\xi", r"\zeta")


class AtAVector(NamedTuple):
    """The proof is of the relation, for any value of the vector; or for any but 0, if the relation is strict."""

    vector: t.Symbol
    relation: t.Relation
    proof: Proof
    conclusion: str  # why the bound itself follows


def at_a_vector(relation: t.Relation, proof: Proof, translator: Translator, taken: Collection[str]) -> AtAVector:
    """For a proof that ends by putting the extreme vector in. The vector gets a name that is not `taken`."""
    extreme, shown, atom = _argued_at(proof, extremes_in(translator, *relation.sides))
    # A plain x would hide x_t or x(s).
    letter = next((each for each in _LETTERS if not any(name.startswith(each) for name in taken)), None)
    if letter is None or extreme.vector.shape.sets[1:]:
        raise Unwritable
    vector = replace(extreme.vector, name=letter)
    general = with_a_symbol(shown, atom, atom_of(vector))
    if ordered := as_ordered(relation):
        return AtAVector(vector, between_forms(ordered, vector), general, f"the above, as ${letter}$ is arbitrary")
    homogeneous, quantity = _homogeneous(relation, extreme, vector)
    conclusion = f"taking the unit vector ${letter}$ at which ${latex(quantity)}$ is attained"
    return AtAVector(vector, homogeneous, general, conclusion)


def _argued_at(proof: Proof, extremes: Sequence[Extreme]) -> tuple[Extreme, Proof, Atom]:
    """The search argues about a symbol and puts the extreme vector in, or about that vector's own atom."""
    if node := for_any_vector(proof):
        for extreme in extremes:
            if node.rule == "instantiate" and extreme.at_the_extreme == dict(node.arguments[0]):
                return extreme, node.premises[0], atom_of(extreme.vector)
            own = atoms_in(*extreme.at_the_extreme.values())
            if len(own) == 1 and own[0] in closure(proof.premises[0].polynomial):
                return extreme, proof.premises[0], own[0]
    raise Unwritable


def _homogeneous(relation: t.Relation, extreme: Extreme, vector: t.Symbol) -> tuple[t.Relation, t.Term]:
    """|A| <= c becomes |Ax| <= c|x|. The quantity that gave way comes second, as the author wrote it."""
    is_a_norm = isinstance(extreme.quantity, t.Builtin)
    length = t.substitute(extreme.size, {extreme.vector: vector})
    if is_a_norm:
        quantity, value = extreme.quantity, t.substitute(extreme.value, {extreme.vector: vector})
        if isinstance(quantity, t.Builtin) and extreme.node.weight is not None:
            value, length = (replace(each, weight=quantity.arguments[1]) for each in (value, length))  # type: ignore[call-arg]
    else:
        largest = (each for each in t.subterms(*relation.sides) if isinstance(each, t.Builtin))
        around = (each for each in largest if each.name == LARGEST_EIGENVALUE and each.body == t.Negate(extreme.node))
        quantity = next(around, extreme.quantity)
        value = form_at(t.children(quantity)[0], vector)

    def degree(term: t.Term) -> int:
        match term:
            case _ if term == quantity or quantity not in t.subterms(term):
                return int(term == quantity)
            case t.Multiply(left, right):
                return degree(left) + degree(right)
            case t.Power(base, exponent) if exponent > 0:
                return degree(base) * exponent
            case t.Negate(inner) | t.Defined(_, inner):
                return degree(inner)
            case t.Divide(top, bottom) if not degree(bottom):
                return degree(top)
        raise Unwritable

    def put_in(term: t.Term) -> t.Term:
        if term == quantity or quantity not in t.subterms(term):
            return value if term == quantity else term
        return put_in(term.body) if isinstance(term, t.Defined) else t.map_children(term, put_in)

    def parts(side: t.Term) -> list[t.Term]:
        if quantity not in t.subterms(side):
            return [side]
        return parts(side.body) if isinstance(side, t.Defined) else summands(side)

    highest = max(degree(part) for side in relation.sides for part in parts(side))

    def evened(part: t.Term) -> t.Term:
        power = highest - degree(part)
        if not power or part == t.zero(t.SCALAR):
            return put_in(part)
        return times(put_in(part), length if power == 1 else t.Power(length, power))

    return relation.map(lambda side: summed(list(map(evened, parts(side))))), quantity
