"""The words for kinds, as in `let P : stochastic matrix`."""

import re
from difflib import SequenceMatcher

from etd_sym.terms import (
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
)
from etd_sym.terms.kinds import NOUNS
from etd_sym.tex.parser.limits import MAX_FIXED_SIZE
from etd_sym.tex.tokens import ReadFailure, spell, tokenize

_KIND = re.compile(r"(?P<words>[^()]*)(?:\((?P<sizes>[^()]*)\))?[\s.]*")
_KINDS = {kind.phrase(axes): (axes, kind) for axes in range(len(NOUNS)) for kind in Kind if axes in kind.axes}


def _normalised(text: str) -> str:
    words = " ".join(text.lower().replace("-", " ").rstrip(".").split())
    return words.replace("non negative", "nonnegative").replace("sub stochastic", "substochastic")


def parse_kind(text: str, location: Location, like: Shape | None = None) -> tuple[Shape, Kind] | None:
    """None for a state. Sizes that are left out are those of `like`, if it has as many, and else S."""
    match = _KIND.fullmatch(text)
    words = _normalised(match["words"] if match else text)
    if match and words == "state" and match["sizes"] is None:
        return None
    if not match or words not in _KINDS:
        raise ReadFailure(location, f"`{text}` is not a kind; {_advice(words)}")
    axes, kind = _KINDS[words]
    sizes: list[Size] = list(like.axes) if like and len(like.axes) == axes else [STATES] * axes
    if match["sizes"] is not None:
        sizes = [_parse_size(size, location) for size in match["sizes"].split(",")]
    if len(sizes) != axes:
        takes = ("no size", "one size, as in `vector(k)`", "two sizes, as in `matrix(k, S)`")[axes]
        raise ReadFailure(location, f"`{words}` takes {takes}")
    return Shape(*sizes, *SCALAR[axes:]), kind


def kind_in_prose(words: list[str], shape: Shape) -> Kind | None:
    """The kind that words such as "stochastic" or "positive vectors" give to something of this shape."""
    singular = _normalised(" ".join(words)).replace("matrices", "matrix").removesuffix("s")
    singular = re.sub(r"\b(row|real) (?=stochastic|vector|matrix)|(?<=real) number", "", singular)
    phrases = (singular, f"{singular} {NOUNS[len(shape.axes)]}")
    axes, kind = next((_KINDS[phrase] for phrase in phrases if phrase in _KINDS), (None, None))
    return kind if axes == len(shape.axes) else None


def relations_of_kind(term: Term, kind: Kind) -> list[Relation]:
    """The conditions of a kind that is said of any term. Vectors are columns, so a row is transposed for theirs."""
    is_row = term.shape.rows == 1 != term.shape.columns
    return conditions_of_kind(Transpose(term) if is_row and 1 in kind.axes else term, kind)


def _advice(words: str) -> str:
    """A kind that is merely similar would change the claim, so only a slip of the fingers gets a suggestion."""
    choices = [*_KINDS, "state"]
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


def _parse_size(written: str, location: Location) -> Size:
    size = spell(tokenize(written))
    if re.fullmatch("[A-Za-z]", size):
        return size
    if re.fullmatch("[0-9]{1,9}", size) and 1 <= int(size) <= MAX_FIXED_SIZE:
        return int(size)
    raise ReadFailure(location, f"`{size}` is not a size: use one letter, or a number from 1 to {MAX_FIXED_SIZE}")
