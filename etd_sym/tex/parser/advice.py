"""What to say of a name that is not declared, and what is no name. `undeclared` finds the declarations to offer.

Advice that is followed must not lead to a wrong verdict.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

from etd_sym.terms import SCALAR
from etd_sym.tex.names import TRANSPOSES, Name, as_name
from etd_sym.tex.parser.items import Item, Items, holds, quote, show, split, texts
from etd_sym.tex.parser.vocabulary import (
    DECORATIONS,
    GLOSSARY_NAMES,
    GREEK,
    OTHER_EIGENVALUES,
    OTHER_EXPECTATIONS,
    REFUSED,
    WORDS_IN_ITALICS,
)
from etd_sym.tex.patterns import names_shown
from etd_sym.tex.scope import Meaning

A_LET = "it needs a `let`"

_LOOKALIKES = {r"\Pi": r"\prod", r"\Sigma": r"\sum"}
_SHORTEST_WORD = 4


def on_undeclared(letter: Item, scripts: Items, following: Item | None, meanings: Mapping[Name, Meaning]) -> str:
    if following and is_given_a_filtration(following):
        return "conditioning on a filtration is not supported; declare the whole quantity with `let`"
    if str(letter) in REFUSED:
        return f"`{letter}`: {REFUSED[str(letter)]}"
    name = as_name([letter, *(script for script in scripts if not _is_operation(script))]) or Name(str(letter))
    shown = names_shown(following.inside) if following else ()
    is_of_a_matrix = any(len(getattr(meanings.get(each), "shape", SCALAR).axes) == 2 for each in shown)
    near = " or ".join(
        [f"`{known}`" for known in meanings if core(known.letter).lower() == core(name.letter).lower()][:3]
    )
    advice = f"did you mean {near}? If not, {A_LET}" if near else A_LET
    return f"`{name}` is not declared; {why_no_name(letter, scripts, following, is_of_a_matrix) or advice}"


def is_given_a_filtration(bracket: Item) -> bool:
    *before, condition = split(bracket.inside, r"\mid")
    return bool(before) and texts(condition) in ([font, "_"] for font in (r"\mathcal", r"\mathscr", r"\mathfrak"))


def on_undeclared_term(letter: Item, scripts: Items, namesakes: Sequence[str]) -> str:
    """For a name with a time in its subscript."""
    written = quote([letter, *(script for script in scripts if not _is_operation(script))])
    if reason := why_no_name(letter, scripts, None, False):
        return f"{written} is not declared; {reason}"
    near = " or ".join(f"`{each}`" for each in namesakes[:3])
    return (
        f"{written} is not declared{f', and is no form of {near}' if near else ''}; a sequence is declared after its "
        f"time, as in `% etd: let t : time` and `% etd: let {letter}_t : real`"
    )


def why_no_name(letter: Item, scripts: Items, following: Item | None, is_of_a_matrix: bool) -> str:
    """Empty unless a `let` would make a symbol of something that is meant otherwise."""
    plain = core(str(letter))
    if str(letter) in REFUSED:
        return REFUSED[str(letter)]
    if letter.text in _LOOKALIKES and any(holds(script.inside, "=") for script in scripts):
        return f"for the sign, write {_LOOKALIKES[letter.text]}"
    if letter.text == "e" and any(script.text == "^" and not _is_operation(script) for script in scripts):
        return "the exponential function is not supported" if not holds(scripts, "_") else ""
    if following is not None and following.text in ("(", "["):
        if letter.text == "E":
            return OTHER_EXPECTATIONS
        if is_of_a_matrix and letter.text in (r"\lambda", r"\sigma", r"\rho"):
            return OTHER_EIGENVALUES
        if is_of_a_matrix and letter.text == r"\kappa":
            return REFUSED[r"\text{cond}"]
        if plain in ("O", "o"):
            return "orders of magnitude are not supported"
    is_a_letter = "\\" + plain in GREEK or "\\var" + plain in GREEK or (len(plain) == 1 and plain.isalpha())
    if not is_a_letter or (letter.text == r"\text" and plain in ("d", "e")):
        if letter.text == r"\text" or letter.text in DECORATIONS | GLOSSARY_NAMES:
            return "if it is a name, declare it with `let`, and if it is a remark, set it off by \\quad"
        return "no command of that name is known here. If it is a macro, its definition has to be in the document"
    return ""


def word_at(items: Items, start: int) -> int:
    """The length of the word in italics that starts here, or 0."""
    ahead = items[start : start + 40]
    rest = takewhile(lambda item: len(item.text) == 1 and item.text.isalpha() and not item.spaced, ahead[1:])
    word = ahead[0].text + "".join(texts(list(rest)))
    is_long = len(word) >= _SHORTEST_WORD and word.isalpha() and word[1:].islower()
    return len(word) if word in WORDS_IN_ITALICS or is_long else 0


def _is_operation(script: Item) -> bool:
    inside = show(script.inside).removeprefix("-")
    return script.text == "^" and (inside in TRANSPOSES or inside.isdigit())


def core(letter: str) -> str:
    """The letter without its accent or font, and without the backslash."""
    pieces = letter.replace("}", "").split("{")
    plain = next((piece for piece in pieces if piece not in DECORATIONS and piece != r"\text"), "")
    return re.split("[_^']", plain)[0].removeprefix("\\").removeprefix("var")
