"""Printed formulas as Unicode text, for a terminal."""

import re

from etd_sym.report.escaping import IN_MATH
from etd_sym.tex.printing import plain_name

_SIGNS = {f"\\{name}": sign for sign, name in IN_MATH.items() if not sign.isalpha()} | {
    r"^\top": "ᵀ", "^{-1}": "⁻¹", r"\leq": "≤", r"\geq": "≥", r"\neq": "≠", r"\sum": "Σ", r"\odot": "⊙", r"\,": " ",
    r"\langle": "⟨", r"\rangle": "⟩", r"\mid": "|", r"\sim": "~", r"\min": "min", r"\max": "max", r"\lim": "lim",
    r"\left": "", r"\right": "", r"\mathbf{1}": "𝟏", r"\mathbf{0}": "𝟎", r"\sqrt": "√", r"\begin{pmatrix}": "[",
    r"\end{pmatrix}": "]", "&": ",", "\\\\": ";", "^2": "²", "-": "−", r"\arg": "arg ", r"\forall": "∀",
    r"\implies": "⇒", r"\quad": " ", r"\text{ and }": "and", r"\{": "{", r"\}": "}", r"\nabla": "∇", r"\parallel": "‖",
    r"\lvert ": "|", r"\lvert": "|", r"\rvert": "|", r"\lVert ": "‖", r"\lVert": "‖", r"\rVert": "‖", r"\log": "log ",
    r"\otimes": " ⊗ ", r"\prod": "Π", r"\succeq": "⪰", r"\succ": "≻", r"\preceq": "⪯", r"\prec": "≺",
    r"_{\mathrm{F}}": "_F",
}  # fmt: skip
_SIGN = re.compile("|".join(re.escape(sign) + "(?![A-Za-z])" * sign[-1].isalpha() for sign in _SIGNS))
_WITH_ARGUMENTS = re.compile(r"\\(frac|sqrt)(?=\{)")
_INSIDE_BARS = re.compile(r"(\\left\|) | (\\right\|)")
_EMPTY_SUM = re.compile(r"(\\(?:sum|prod)_\{[^{}]*\})\^\{-1\}")  # whose upper limit is no inverse
_ONE_THING = re.compile(r"[^\s/−+]+|\([^()]*\)")


def plain_formula(latex: str) -> str:
    latex = _EMPTY_SUM.sub(r"\1^{−1}", latex)
    text = _SIGN.sub(lambda sign: _SIGNS[sign[0]], _opened(_INSIDE_BARS.sub(r"\1\2", latex)))
    text = plain_name(text.replace(" ", "  "))  # a command takes one space with it
    return re.sub(r"(?<=[(\[⟨]) | (?=[)\]⟩])", "", " ".join(text.split()))


def _opened(latex: str) -> str:
    """With fractions and roots on one line."""
    if not (found := _WITH_ARGUMENTS.search(latex)):
        return latex
    first, rest = _group(latex[found.end() :])
    if found[1] == "sqrt":
        return f"{latex[: found.start()]}√{_closed(first)}{_opened(rest)}"
    second, rest = _group(rest.lstrip())
    quotient = f"{_closed(first)}/{_closed(second)}"
    # What followed it would seem to be divided by, too.
    is_factor = re.match(r"\s*(?:$|[-+=<>),]|\\(?:le|ge|ne|right)\b)", rest) is None
    return latex[: found.start()] + (f"({quotient})" if is_factor else quotient) + _opened(rest)


def _group(latex: str) -> tuple[str, str]:
    depth = 0
    for position, character in enumerate(latex):
        depth += (character == "{") - (character == "}")
        if not depth:
            return latex[1:position] if position else character, latex[position + 1 :]
    return latex, ""


def _closed(latex: str) -> str:
    text = _opened(latex).strip()
    return text if _ONE_THING.fullmatch(text.replace("-", "−")) else f"({text})"
