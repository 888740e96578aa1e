"""The words for kinds, as in `let P : stochastic matrix`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import NamedTuple

from etd_sym.terms import (
    ACTIONS,
    SCALAR,
    STATES,
    Kind,
    Location,
    Relation,
    Shape,
    Size,
    Term,
    Transpose,
    conditions_of_kind,
    place_in_a_tuple,
    product_of,
)
from etd_sym.terms.kinds import NOUNS
from etd_sym.tex.names import as_name
from etd_sym.tex.parser.items import Item, Items, closed_up, show, split, texts
from etd_sym.tex.parser.limits import MAX_FIXED_SIZE, MAX_SIZE_SUMMANDS, MAX_TABLE_INDICES
from etd_sym.tex.parser.nesting import nest
from etd_sym.tex.parser.sizes import sum_written
from etd_sym.tex.scope import SETS, Scope
from etd_sym.tex.tokens import ReadFailure, spell, tokenize

_KIND = re.compile(r"(?P<words>[^()]*?)(?:\((?P<sizes>[^()]*)\)|\s+over\s(?P<over>.*?))?[\s.]*", re.IGNORECASE)
_KINDS = {kind.phrase(axes): (axes, kind) for axes in range(len(NOUNS)) for kind in Kind if axes in kind.axes}
_POLICIES = {
    "policy": Kind.STOCHASTIC,
    "stochastic policy": Kind.STOCHASTIC,
    "positive policy": Kind.POSITIVE_STOCHASTIC,
    "deterministic policy": Kind.DETERMINISTIC,
}
_MEMBERS: dict[str, Size] = {"state": STATES, "action": ACTIONS}
_SETS: dict[str, Size | None] = {"states": STATES, "actions": ACTIONS, "set": None}

AS_ROWS = {Kind.DISTRIBUTION: Kind.STOCHASTIC, Kind.POSITIVE_DISTRIBUTION: Kind.POSITIVE_STOCHASTIC}
"""The kind of a matrix whose rows are of the first kind."""


class Declared(NamedTuple):
    """A number, a vector or a matrix. A table may be a distribution `over` some of its indices."""

    shape: Shape
    kind: Kind
    over: Sequence[Items] = ()
    is_policy: bool = False
    is_time: bool = False


class Member(NamedTuple):
    """An index."""

    size: Size


class SetOf(NamedTuple):
    """A name for a set. None is a further one."""

    size: Size | None


def _normalised(text: str) -> str:
    words = " ".join(text.lower().replace("-", " ").rstrip(".").split())
    words = words.replace("semi definite", "semidefinite").replace("non singular", "nonsingular")
    words = re.sub(r"symmetric,? (?=positive (semi)?definite)", "", words).replace("nonsingular", "invertible")
    return words.replace("non negative", "nonnegative").replace("sub stochastic", "substochastic")


def parse_kind(
    text: str, location: Location, like: Shape | None = None, scope: Scope | None = None
) -> Declared | Member | SetOf:
    """Sizes that are left out are those of `like`, if it has as many, and else S."""
    match = _KIND.fullmatch(text)
    words = _normalised(match["words"] if match else text)
    if match and match["sizes"] is None and match["over"] is None:
        if words in _MEMBERS or words in _SETS:
            return Member(_MEMBERS[words]) if words in _MEMBERS else SetOf(_SETS[words])
        if words in _POLICIES:
            return Declared(Shape(STATES, ACTIONS), _POLICIES[words], is_policy=True)
        if words == "time":
            return Declared(SCALAR, Kind.NATURAL, is_time=True)
        if size := _set_named(_items(match["words"], location), scope):
            return Member(size)
    plain = re.sub(r"\b(row|column) (?=vector$|distribution$|(positive|nonnegative) (vector|distribution)$)", "", words)
    if any(kind.form and kind.words == plain for kind in Kind):
        words = plain = f"{plain} matrix"
    if not match or plain not in _KINDS:
        raise ReadFailure(location, f"`{text}` is not a kind; {_advice(words)}")
    axes, kind = _KINDS[plain]
    if match["over"] is not None:
        over = split(_items(match["over"].strip("() "), location), ",")
        if kind not in AS_ROWS or plain != words or not all(over):
            raise ReadFailure(location, f"`{text}` is not a kind; write `distribution over s'`")
        return Declared(SCALAR, kind, over)
    sizes: list[Size] = list(like.axes) if like and len(like.axes) == axes else [STATES] * axes
    if match["sizes"] is not None:
        sizes = [_parse_size(size, location, scope) for size in match["sizes"].split(",")]
    sizes *= 2 if kind.form and len(sizes) == 1 else 1
    if len(sizes) != axes:
        takes = ("no size", "one size, as in `vector(k)`", "two sizes, as in `matrix(k, S)`")[axes]
        raise ReadFailure(location, f"`{words}` takes {takes}")
    if kind.form and sizes[0] != sizes[1]:
        raise ReadFailure(location, f"`{words}` is a kind of square matrix, and this is {sizes[0]} by {sizes[1]}")
    if plain != words and "row" in words.split():
        return Declared(Shape(1, sizes[0]), AS_ROWS.get(kind, kind))
    return Declared(Shape(*sizes, *SCALAR[axes:]), kind)


def _items(text: str, location: Location) -> list[Item]:
    with suppress(ReadFailure):
        return closed_up(nest([token for token in tokenize(text, location) if token.text != "$"]))
    return []


def _set_named(items: Items, scope: Scope | None) -> Size | None:
    name = as_name(items[0].inside if texts(items) == [r"\lvert"] else items)
    return name and ((scope.sets().get(name) if scope else None) or SETS.get(str(name)))


def kind_in_prose(words: list[str], shape: Shape) -> Kind | None:
    """The kind that words such as "stochastic" or "positive vectors" give to something of this shape."""
    singular = _normalised(" ".join(words)).replace("matrices", "matrix").removesuffix("s")
    singular = re.sub(r"\b(row|real) (?=stochastic|vector|matrix)|(?<=real) number", "", singular)
    if (policy := singular.replace("policie", "policy")) in _POLICIES:
        return _POLICIES[policy] if shape == (STATES, ACTIONS) else None
    phrases = (singular, f"{singular} {NOUNS[len(shape.axes)]}")
    axes, kind = next((_KINDS[phrase] for phrase in phrases if phrase in _KINDS), (None, None))
    return kind if kind and axes == len(shape.axes) and not kind.whole else None


def relations_of_kind(term: Term, kind: Kind) -> list[Relation]:
    """The conditions of a kind that is said of any term. Vectors are columns, so a row is transposed for theirs."""
    is_row = term.shape.rows == 1 != term.shape.columns
    return conditions_of_kind(Transpose(term) if is_row and 1 in kind.axes else term, kind)


def _advice(words: str) -> str:
    """A kind that is merely similar would change the claim, so only a slip of the fingers gets a suggestion."""
    choices = [*_KINDS, "row vector", "row distribution", *_POLICIES, *_MEMBERS, *_SETS, "time"]
    for choice in choices:
        if len(choice.split()) == len(words.split()) and all(map(_is_mistyped, words.split(), choice.split())):
            return f"did you mean `{choice}`?"
    return f"the kinds are {', '.join(choices)}. Say anything more with `assume`"


def _is_mistyped(typed: str, meant: str) -> bool:
    return (
        abs(len(typed) - len(meant)) <= 1
        and typed[0] == meant[0]
        and SequenceMatcher(None, typed, meant).ratio() > 0.74
    )


def _parse_size(written: str, location: Location, scope: Scope | None) -> Size:
    size = spell(tokenize(written))
    if re.fullmatch("[0-9]{1,9}", size) and 1 <= int(size) <= MAX_FIXED_SIZE:
        return int(size)

    def product(items: Items) -> Size | None:
        sets = [_set_named(part, scope) or _letter(part) for part in split(items, r"\cdot")]
        fits = all(sets) and len(sets) <= MAX_TABLE_INDICES
        return product_of(sorted(filter(None, sets), key=place_in_a_tuple)) if fits else None

    if total := sum_written(_items(written, location), product):
        return total
    raise ReadFailure(
        location,
        f"`{size}` is not a size: use one letter, a set, a product such as S \\times A, "
        f"a number from 1 to {MAX_FIXED_SIZE}, or a sum of up to {MAX_SIZE_SUMMANDS} such as 2d or k + 1",
    )


def _letter(items: Items) -> str | None:
    letter = show(items[0].inside if texts(items) == [r"\lvert"] else items)
    return letter if re.fullmatch("[A-Za-z]", letter) else None
