"""Formulas as MathML that browsers set well, and that holds no markup of an author's."""

import html
import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from etd_sym.report.escaping import safe_formula

_ATTRIBUTES = {"accent", "form", "mathvariant", "stretchy", "width"}
_INSTEAD = {r"\arg": r"\operatorname{arg}", r"\implies": r"\Rightarrow"}  # the converter takes these for letters
_UNKNOWN_TO_IT = re.compile(r"\\(?:arg|implies)(?![A-Za-z])")
_FENCES = set("()[]|‖⟨⟩")
_PRIMES = set("′″‴")
_BEFORE_A_PREFIX = set("([⟨,=<>≤≥≻⪰≺⪯≠≈≐→")
_ALPHABETS = {
    "bold": "BOLD",
    "bold-italic": "BOLD ITALIC",
    "double-struck": "DOUBLE-STRUCK",
    "fraktur": "FRAKTUR",
    "sans-serif": "SANS-SERIF",
    "script": "SCRIPT",
}


@lru_cache(maxsize=4096)
def mathml(latex: str, display: bool = True) -> Markup:
    """`display` sets fractions and sums at full size."""
    formula = _UNKNOWN_TO_IT.sub(lambda command: _INSTEAD[command[0]], safe_formula(latex, unicode=True))
    root = convert_to_element(formula or "{}", display="block" if display else "inline")
    for element in root.iter():
        element.attrib = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
        # The converter writes characters as entities. ElementTree escapes the text again.
        element.text = html.unescape(element.text or "")
        _set_alphabet(element)
        _set_operator(element)
    for element in list(root.iter()):
        _fence_matrices(element)
        _set_signs(element)
        _lower_prime(element)
    return Markup("<wbr>".join(_written(summand, display) for summand in _summands(root[0])))


def _written(elements: list[Element], display: bool) -> str:
    formula = Element("math", {"displaystyle": "true"} if display else {})
    formula.extend(elements)
    return tostring(formula, encoding="unicode", short_empty_elements=False)


def _summands(row: Element) -> list[list[Element]]:
    """Chromium never breaks a line inside a formula, so a sum is several formulas, which print can break between."""
    summands: list[list[Element]] = [[]]
    for element in row:
        if element.get("form") == "infix":
            summands.append([])
        summands[-1].append(element)
    return summands


def _set_signs(row: Element) -> None:
    for before, element in pairwise(row if row.tag == "mrow" else ()):
        if element.text in ("+", "−"):
            element.set("form", "prefix" if before.text in _BEFORE_A_PREFIX else "infix")


def _lower_prime(element: Element) -> None:
    """A font's prime is small and raised already, and Chromium would shrink and raise it again."""
    if element.tag == "msup" and element[-1].text in _PRIMES:
        element.tag = "mrow"


def _set_alphabet(element: Element) -> None:
    """Chromium ignores `mathvariant`, so a bold 1 has to be the character for a bold 1."""
    if alphabet := _ALPHABETS.get(element.get("mathvariant", "")):
        element.text = "".join(_styled(character, alphabet) for character in element.text or "")
        del element.attrib["mathvariant"]
    elif element.tag == "mi" and element.text in list("ΓΔΘΛΞΠΣΥΦΨΩ"):
        element.set("mathvariant", "normal")


def _styled(character: str, alphabet: str) -> str:
    name = [word for word in unicodedata.name(character, "").split() if word not in ("LATIN", "GREEK", "LETTER")]
    try:
        return unicodedata.lookup(" ".join(["MATHEMATICAL", alphabet, *name]))
    except KeyError:
        return character


def _set_operator(element: Element) -> None:
    """TeX's spacing, where a browser would take a bar or a transpose for a binary operator."""
    if element.text in _FENCES:
        element.tag = "mo"
        element.attrib = {"stretchy": element.get("stretchy", "false"), "lspace": "0", "rspace": "0"}
    elif element.text in ("⊤", "∞"):
        element.tag, element.attrib = "mi", {"mathvariant": "normal"}
    elif element.text in _PRIMES:
        element.tag, element.attrib = "mo", {"lspace": "0", "rspace": "0"}
    elif element.text == "*":
        element.text = "∗"
    elif element.tag == "mo" and (element.text or "").isalpha():
        element.attrib = {"lspace": "0.1em", "rspace": "0.1em"}


def _fence_matrices(parent: Element) -> None:
    """A matrix and its brackets get a row of their own, so that the brackets grow with it and with nothing else."""
    for position in reversed(range(1, len(parent) - 1)):
        if parent[position].tag == "mtable":
            row = Element("mrow")
            row.extend(parent[position - 1 : position + 2])
            for bracket in (row[0], row[-1]):
                bracket.set("stretchy", "true")
            parent[position - 1 : position + 2] = [row]
