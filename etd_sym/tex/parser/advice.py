"""What to say of a name that is not declared. Advice that is followed must not lead to a wrong verdict."""

from collections.abc import Mapping, Sequence

from etd_sym.terms import SCALAR, Index
from etd_sym.tex.names import TRANSPOSES, Name, as_name, letters_in_scripts
from etd_sym.tex.parser.items import Item, Items, holds, quote, show, split, texts
from etd_sym.tex.parser.vocabulary import DECORATIONS, GREEK, OTHER_EIGENVALUES, OTHER_EXPECTATIONS, REFUSED
from etd_sym.tex.patterns import names_shown
from etd_sym.tex.scope import Meaning

_LOOKALIKES = {r"\Pi": r"\prod", r"\Sigma": r"\sum"}


def on_undeclared(letter: Item, scripts: Items, following: Item | None, meanings: Mapping[Name, Meaning]) -> str:
    if following and holds(following.inside, [r"\mid"]) and _is_a_filtration(split(following.inside, r"\mid")[-1]):
        return "conditioning on a filtration is not supported; declare the whole quantity with `let`"
    if str(letter) in REFUSED:
        return f"`{letter}`: {REFUSED[str(letter)]}"
    name = as_name([letter, *(script for script in scripts if not _is_operation(script))]) or Name(str(letter))
    bracket = following if following is not None and following.text in ("(", "[") else None
    advice = _function(letter, name, scripts, bracket, meanings) or _symbol(letter, name, bracket, meanings)
    return f"`{name}` is not declared; {advice}"


def _is_a_filtration(condition: Items) -> bool:
    return texts(condition[1:]) == ["_"] and condition[0].text in (r"\mathcal", r"\mathscr", r"\mathfrak")


def on_undeclared_term(letter: Item, scripts: Items, namesakes: Sequence[str]) -> str:
    """For a name with a time in its subscript."""
    written = quote([letter, *(script for script in scripts if not _is_operation(script))])
    if letter.text in _LOOKALIKES and any(holds(script.inside, "=") for script in scripts):
        return f"{written} is not declared; for the sign, write {_LOOKALIKES[letter.text]}"
    near = " or ".join(f"`{each}`" for each in namesakes[:3])
    return (
        f"{written} is not declared{f', and is no form of {near}' if near else ''}; a sequence is declared after its "
        f"time, as in `% etd: let t : time` and `% etd: let {letter}_t : real`"
    )


def _function(letter: Item, name: Name, scripts: Items, bracket: Item | None, meanings: Mapping[Name, Meaning]) -> str:
    """For a letter that is likely to be meant as a function."""
    if letter.text == "e" and holds(scripts, "^"):
        return "the exponential function is not supported"
    if bracket is None:
        return ""
    if letter.text == "E":
        return OTHER_EXPECTATIONS
    is_of_a_matrix = any(
        len(getattr(meanings.get(each), "shape", SCALAR).axes) == 2 for each in names_shown(bracket.inside)
    )
    if is_of_a_matrix and name.letter in (r"\lambda", r"\sigma"):
        return OTHER_EIGENVALUES
    if is_of_a_matrix and name.letter == r"\kappa":
        return REFUSED[r"\text{cond}"]
    return "orders of magnitude are not supported" if _core(name.letter) in ("O", "o") else ""


def _symbol(letter: Item, name: Name, bracket: Item | None, meanings: Mapping[Name, Meaning]) -> str:
    core = _core(name.letter)
    if len(core) > 1 and "\\" + core not in GREEK and "\\var" + core not in GREEK:
        if letter.text == r"\text":
            return "if it is a name, declare it with `let`, and if it is a remark, set it off by \\quad"
        return "no command of that name is known here. If it is a macro, its definition has to be in the document"
    states = {str(known) for known, meaning in meanings.items() if isinstance(meaning, Index)}
    words = letters_in_scripts(str(name._replace(superscript="")))
    if words and all(word <= states or {each.rstrip("'") for each in word} == {"s"} for word in words):
        indices = sorted(each for word in words for each in word)
        return f"an entry is written {name.letter}({', '.join(indices)})"
    arguments = split(bracket.inside, ",", r"\mid") if bracket and not bracket.spaced else []
    if arguments and all(show(part) in states or show(part).startswith("s") for part in arguments):
        advice = f"add `% etd: let {name} : {'vector' if len(arguments) == 1 else 'matrix'}`"
    elif arguments:
        advice = "if it is a function, `define` it, and if it is a factor, declare it with `let`"
    else:
        advice = f"add `% etd: let {name} : {_likely_kind(core)}`"
    near = [f"`{known}`" for known in meanings if _core(known.letter).lower() == core.lower()]
    return f"did you mean {' or '.join(near[:3])}? If not, {advice}" if near else advice


def _likely_kind(core: str) -> str:
    if core in ("s", "i", "j"):
        return "state"
    if core in ("d", "f", "m", "r", "u", "v", "w", "J", "R", "V", "mu", "theta"):
        return "vector"
    return "matrix" if core[:1].isupper() else "real"


def _is_operation(script: Item) -> bool:
    inside = show(script.inside).removeprefix("-")
    return script.text == "^" and (inside in TRANSPOSES or inside.isdigit())


def _core(letter: str) -> str:
    """The letter without its accent or font, and without the backslash."""
    pieces = letter.replace("}", "").split("{")
    plain = next((piece for piece in pieces if piece not in DECORATIONS and piece != r"\text"), "")
    return plain.removeprefix("\\").removeprefix("var")
