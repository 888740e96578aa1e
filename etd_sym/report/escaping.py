r"""An author's words and names as LaTeX that always compiles and runs nothing.

A name may hold any command, such as \input or a macro of the author's. So formulas are written anew from a list of
known commands, with every argument, brace and delimiter in place, and any other command is spelled out.
"""

import re
import unicodedata
from collections import deque

_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi
    psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
_SYMBOLS = """varepsilon vartheta varkappa varpi varrho varsigma varphi ell hbar imath jmath aleph nabla partial infty
    top bot perp star ast dagger ddagger prime circ bullet sharp flat pm mp le ge ne leq geq neq approx sim to in mid
    cdot odot otimes oplus times ldots cdots vdots ddots langle rangle sum prod max min sup inf lim quad"""
_WITH_ARGUMENT = """hat widehat tilde widetilde bar overline underline dot ddot check breve vec sqrt mathrm mathbf
    mathit mathsf mathtt mathcal mathbb mathfrak boldsymbol operatorname"""
_ARGUMENTS = (
    dict.fromkeys([*_GREEK.split(), *_SYMBOLS.split(), "|", ",", "{", "}"], 0)
    | dict.fromkeys(_WITH_ARGUMENT.split(), 1)
    | {"frac": 2}
)
_SYNONYMS = {"text": "mathrm", "bm": "boldsymbol", "mathds": "mathbb", "mathbbm": "mathbb", "mathscr": "mathcal"}
_DELIMITERS = r"[()\[\]|]|\\\||\\[lr]angle"
_TOKEN = re.compile(rf"\\(?:begin|end)\{{pmatrix\}}|\\(?:left|right)(?:{_DELIMITERS})|\\[A-Za-z]+|\\.|[0-9.]+|\S", re.S)
_BEGIN, _END = r"\begin{pmatrix}", r"\end{pmatrix}"
_LEFT, _RIGHT = (re.compile(rf"\\{side}(?:{_DELIMITERS})") for side in ("left", "right"))

_IN_MATH = {
    unicodedata.lookup(f"GREEK {'CAPITAL' if name.istitle() else 'SMALL'} LETTER {name.replace('mbda', 'mda')}"): name
    for name in _GREEK.split()
} | {
    "ε": "varepsilon", "ϵ": "epsilon", "φ": "varphi", "ϕ": "phi", "ϑ": "vartheta", "ϱ": "varrho", "ℓ": "ell",
    "≤": "le", "≥": "ge", "≠": "ne", "≈": "approx", "∞": "infty", "→": "to", "∈": "in", "×": "times", "·": "cdot",
    "⊤": "top", "⋆": "star", "†": "dagger", "±": "pm", "‖": "|", "∑": "sum", "…": "ldots",
}  # fmt: skip
# Signs such as \$ come from fonts that a minimal TeX has to generate; the typewriter font has all of ASCII.
_IN_TEXT = (
    {sign: rf"\texttt{{\char{ord(sign)}}}" for sign in '\\^~$"'}
    | {sign: "\\" + sign for sign in "%&#_"}
    | {sign: f"${sign}$" for sign in "<>|"}
    | {letter: f"$\\{name}$" for letter, name in _IN_MATH.items()}
    | {"{": r"$\{$", "}": r"$\}$", "[": "{[}", "]": "{]}", "`": "{`}", "/": r"/\allowbreak{}", "−": "$-$"}
    | {"–": "--", "—": "---", "‘": "{`}", "’": "'", "“": "``", "”": "''", "ß": r"\ss{}", "ø": r"\o{}"}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030c\u0327", "`'^~=u.\"rvc", strict=True))


def escape_text(text: object) -> str:
    """A character that pdflatex has no glyph for is given by its code point."""
    return "".join(map(_character, unicodedata.normalize("NFC", " ".join(str(text).split()))))


def _character(character: str) -> str:
    if character in _IN_TEXT:
        return _IN_TEXT[character]
    if character.isascii() and character.isprintable():
        return character
    letter, *accents = unicodedata.normalize("NFD", character)
    if len(accents) == 1 and accents[0] in _ACCENTS and letter.isascii():
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def safe_formula(latex: str, unicode: bool = False) -> str:
    """`unicode` keeps the letters that a browser can show and pdflatex cannot."""
    return _Rewriter(latex, unicode).sequence(None)[0]


class _Rewriter:
    def __init__(self, latex: str, unicode: bool):
        self.tokens = deque(_TOKEN.findall(latex))
        self.unicode = unicode

    def sequence(self, end: re.Pattern[str] | str | None) -> tuple[str, str]:
        """What comes before the token `end`, and that token, or "" if the enclosing braces close first."""
        parts: list[str] = []
        scripts = ""  # those that the last atom has
        while self.tokens:
            token = self.tokens[0]
            if token == end or (isinstance(end, re.Pattern) and end.fullmatch(token)):
                return " ".join(parts), self.tokens.popleft()
            if token == "}" and end:
                break
            if token in ("^", "_", "'"):
                place = "_" if token == "_" else "^"
                if place in scripts or not parts:
                    parts[-1:], scripts = ["{" + "".join(parts[-1:]) + "}"], ""
                parts[-1] += self.script()
                scripts += place
            else:
                parts.append(self.tokens.popleft() if end == _END and token in ("&", r"\\") else self.atom())
                scripts = ""
        return " ".join(parts), ""

    def script(self) -> str:
        primes = ""
        while self.tokens and self.tokens[0] == "'":
            primes += self.tokens.popleft()
        if not primes:
            return self.tokens.popleft() + self.argument()
        return primes

    def argument(self) -> str:
        if not self.tokens or self.tokens[0] == "}":
            return "{}"
        is_braced = self.tokens[0] == "{"
        return self.atom() if is_braced else "{" + self.atom() + "}"

    def atom(self) -> str:
        token = self.tokens.popleft()
        if token == "{":
            return "{" + self.sequence("}")[0] + "}"
        if token == _BEGIN:
            return f"{_BEGIN} {self.sequence(_END)[0]} {_END}"
        if _LEFT.fullmatch(token):
            inside, closing = self.sequence(_RIGHT)
            return f"{token} {inside} " + (closing or r"\right.")
        if token.startswith("\\"):
            return self.command(token[1:])
        if token in _IN_MATH:
            return "\\" + _IN_MATH[token]
        if re.fullmatch(r"[A-Za-z0-9.,;:!?()\[\]|+*/=<>-]+", token) or (self.unicode and token.isalpha()):
            return token
        if token in "%&#_$":
            return "\\" + token if self.unicode else rf"\mbox{{{escape_text(token)}}}"
        return rf"\mathrm{{U{ord(token):04X}}}"

    def command(self, name: str) -> str:
        name = _SYNONYMS.get(name, name)
        if name in _ARGUMENTS:
            written = "\\" + name + "".join(self.argument() for _ in range(_ARGUMENTS[name]))
            return "{" + written + "}" if name == "operatorname" else written
        letters = re.sub("[^A-Za-z]", "", name)
        return rf"\mathrm{{{letters}}}" if letters else r"\,"
