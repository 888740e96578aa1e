"""Names: a letter or command with its decorations, compared whatever the braces and the order of scripts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from etd_sym.tex.parser.items import Item, Items, quote, raise_faults, show
from etd_sym.tex.parser.nesting import nest
from etd_sym.tex.parser.vocabulary import DECORATIONS, GLOSSARY_NAMES, GREEK, RESERVED, SCRIPTS
from etd_sym.tex.tokens import ReadFailure, Token, tokenize

TRANSPOSES = frozenset([r"\top", "T", r"\mathsf{T}", r"\text{T}", r"\mathsf{\top}"])
OPENERS, CLOSERS = ("{", "(", "[", r"\{", r"\langle"), ("}", ")", "]", r"\}", r"\rangle")
_LETTER = r"\\[A-Za-z]+'*|[A-Za-z]'*"


class Name(NamedTuple):
    """The key by which a name is looked up. Each script is kept with its sign."""

    letter: str
    primes: int = 0
    subscript: str = ""
    superscript: str = ""

    def __str__(self) -> str:
        return self.letter + self.subscript + "'" * self.primes + self.superscript


def is_singled_out(name: Name) -> bool:
    """Whether it is decorated, as s_0, x^* and \\bar{s} are, by more than primes."""
    return bool(name.subscript or name.superscript or (len(name.letter) > 1 and name.letter not in GREEK))


@lru_cache(maxsize=4096)
def letters_in_scripts(name: str) -> tuple[frozenset[str], ...]:
    """Each word in the scripts of a name, as the set of its letters: {\\pi'} and {m, a, x} for r_{\\pi'}^{max}."""
    scripts = "".join(str(item) for item in nest(tokenize(name))[1:] if item.text != "'")
    words = re.findall(r"\\[A-Za-z]+'*|(?:[A-Za-z]'*)+", re.sub(r"\\text\{[^{}]*\}", " ", scripts))
    return tuple(frozenset(re.findall(_LETTER, word)) for word in words)


def has_in_scripts(name: str, part: str, others: Set[str] = frozenset()) -> bool:
    """Whether a script of the name holds `part`, in any font. A word such as "max" holds it only among the `others`."""
    bare = _without_fonts(part)
    if re.fullmatch(_LETTER, bare):
        letters = {bare, *map(_without_fonts, others)}
        return any(bare in word and word <= letters for word in letters_in_scripts(name))
    scripts = show(nest(tokenize(name))[1:])
    return re.search(rf"(?<![A-Za-z\\]){re.escape(bare)}(?![A-Za-z0-9])", _without_fonts(scripts)) is not None


def _without_fonts(name: str) -> str:
    return re.sub(r"\\(?:mathbf|vec)\{([^{}]*)\}", r"\1", name)


def can_start_name(item: Item) -> bool:
    if item.text in DECORATIONS or item.text in GLOSSARY_NAMES or item.text == r"\text":
        return bool(item.inside)
    return item.text.removeprefix("\\").isalpha() and item.text not in RESERVED


def as_name(items: Items) -> Name | None:
    """The name that the items spell, all of them, if they spell one."""
    if not items or not can_start_name(items[0]) or any(item.text not in SCRIPTS for item in items[1:]):
        return None
    if len(items) == 1:
        return Name(str(items[0]))
    subscripts = [str(item) for item in items if item.text == "_"]
    superscripts = [str(item) for item in items if item.text == "^"]
    if len(subscripts) > 1 or len(superscripts) > 1:
        return None
    primes = sum(item.text == "'" for item in items)
    return Name(str(items[0]), primes, "".join(subscripts), "".join(superscripts))


def require_name(items: Items, owner: Item) -> Name:
    raise_faults(items)
    name = as_name(items)
    if name is not None:
        return name
    if len(items) > 1 and items[-1].text in ("(", "[") and as_name(items[:-1]):
        raise items[-1].failure(f"a name cannot have arguments here, as {quote(items)} has")
    if not items:
        raise owner.failure("a name is missing here")
    raise items[0].failure(
        f"{quote(items)} is not a name. A name is one letter or command with its decorations, such as P_\\pi or "
        "\\hat{v}; put commas between names, and a word in \\mathrm{...}"
    )


def name_of(tokens: Sequence[Token]) -> Name:
    return require_name(nest(tokens), Item("", tokens[0].location))


def split_names(tokens: Sequence[Token]) -> list[list[Token]]:
    """Cut `a, b_{1,2}` at the commas between names. No part is empty."""
    names: list[list[Token]] = [[]]
    depth = 0
    for position, token in enumerate(tokens):
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        if token.text != "," or depth:
            names[-1].append(token)
        elif not names[-1] or position == len(tokens) - 1:
            raise ReadFailure(token.location, "a name is missing next to this comma")
        else:
            names.append([])
    return names if tokens else []


def readings(letter: Item, scripts: Items) -> Iterator[tuple[list[Item], list[Item]]]:
    """Each way to cut a decorated letter into a name and the superscripts that act on it, longest name first."""
    fixed = [letter, *(script for script in scripts if script.text != "^")]
    superscripts = [script for script in scripts if script.text == "^"]
    if superscripts:
        first, *later = superscripts
        yield [*fixed, first], later
        if len(first.inside) > 1 and show(first.inside[-1:]) in TRANSPOSES:  # \theta^{*\top}
            own = Item("^", first.location, arguments=(first.inside[:-1],))
            transpose = Item("^", first.location, arguments=(first.inside[-1:],))
            yield [*fixed, own], [transpose, *later]
    yield fixed, superscripts
