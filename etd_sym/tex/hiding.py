"""A new declaration that looks just like a name of a used file, whose other names go on meaning the old one."""

from collections.abc import Sequence

from etd_sym.terms import Apply, Defined, Symbol, Term, subterms
from etd_sym.tex.names import Name, as_name
from etd_sym.tex.notation import Notation
from etd_sym.tex.patterns import items_of, spelled


def warning_for(written: str) -> str:
    return (
        f"this is a new `{written}`, and whatever the used file defines or assumes keeps the old one; "
        "to say more of that, use `assume`, and otherwise take another name"
    )


def hides_by_name(name: Name, new: Symbol | Defined | Apply, old: object, used: Sequence[Notation]) -> bool:
    """As `let \\gamma : real` and `let P_\\pi : matrix` do after `use mdp`. A name that is only a hole is free."""
    if isinstance(new, Apply):  # an operator
        look = f"{name}(#1)", [each.shape for each in new.arguments], sorted(map(str, new.shape.sets))
        return look in map(_look, used)
    if isinstance(old, Term) and bool(old.shape.sets) == bool(new.shape.sets) and _is_built_on(old, used):
        return True
    return any(_name_at_its_holes(each) == name and _sets(each) == sorted(map(str, new.shape.sets)) for each in used)


def hides_by_pattern(new: Notation, old: object, used: Sequence[Notation]) -> bool:
    """`old` is what its plain name meant, such as the table r(s, a) for a new r(s, a, s')."""
    return _look(new) in map(_look, used) or (isinstance(old, Term) and _is_built_on(old, used))


def _is_built_on(old: Term, used: Sequence[Notation]) -> bool:
    defined = (each for each in used if each.whole is None and old not in each.pattern.holes)
    return any(each.body and old in subterms(each.body) for each in defined)


def _name_at_its_holes(notation: Notation) -> Name | None:
    holes = {number: f"{{{hole.name}}}" for number, hole in enumerate(notation.pattern.symbols.values(), 1)}
    return as_name(items_of(spelled(notation.pattern.whole_template, holes)))


def _look(notation: Notation) -> tuple[object, ...]:
    shapes = [hole.shape for hole in notation.pattern.symbols.values()]
    return notation.pattern.whole_template, shapes, _sets(notation)


def _sets(notation: Notation) -> list[str]:
    """Those of the whole table, whatever its layout."""
    own = notation.body.shape.sets if notation.body else ()
    return sorted(map(str, [*(index.size for index in notation.pattern.indices.values()), *own]))
