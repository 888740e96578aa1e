r"""An author's words and names as LaTeX that always compiles and runs nothing.

A name may hold any command, such as \input or a macro of the author's. So formulas are written anew from a list of
known commands, with every argument, brace and delimiter in place, and any other command is spelled out.
"""

import re
import unicodedata
from collections import deque
from itertools import pairwise

_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi
    psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
_SYMBOLS = """varepsilon vartheta varkappa varpi varrho varsigma varphi ell hbar imath jmath aleph nabla partial infty
    top bot perp star ast dagger ddagger prime circ bullet sharp flat pm mp le ge ne leq geq neq approx sim to in mid
    doteq cdot odot otimes oplus times ldots cdots vdots ddots langle rangle sum prod max min sup inf lim quad
    forall exists notin subset subseteq cup cap setminus emptyset Rightarrow Leftrightarrow rightarrow leftarrow mapsto
    implies iff equiv propto ll gg succ succeq prec preceq dots int log ln exp det arg Pr lfloor rfloor lceil rceil
    parallel"""
_WITH_ARGUMENT = """hat widehat tilde widetilde bar overline underline dot ddot check breve vec sqrt mathrm mathbf
    mathit mathsf mathtt mathcal mathbb mathfrak boldsymbol operatorname"""
_ARGUMENTS = (
    dict.fromkeys([*_GREEK.split(), *_SYMBOLS.split(), "|", ",", "{", "}"], 0)
    | dict.fromkeys(_WITH_ARGUMENT.split(), 1)
    | {"frac": 2}
)
_SYNONYMS = {"text": "mathrm", "bm": "boldsymbol", "mathds": "mathbb", "mathbbm": "mathbb", "mathscr": "mathcal"}
_SYNONYMS |= {"dfrac": "frac", "tfrac": "frac", "lVert": "|", "rVert": "|", "Vert": "|", "intercal": "top"}
_SYNONYMS |= dict.fromkeys([size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r")], ",")
_SYNONYMS |= {"left": ",", "right": ","}  # before a delimiter that is not known
_AS_SIGNS = {"lvert": "|", "rvert": "|", "vert": "|", "argmax": r"\arg\max", "argmin": r"\arg\min"}
_SPACED_WORDS = re.compile(r"\\text\{ ([a-z]+) \}")  # as between the premises of a law
_DELIMITERS = r"[()\[\]|]|\\[|{}]|\\[lr]angle"
_TOKEN = re.compile(rf"\\(?:begin|end)\{{pmatrix\}}|\\(?:left|right)(?:{_DELIMITERS})|\\[A-Za-z]+|\\.|[0-9.]+|\S", re.S)
_BRACE, _END = re.compile("}"), re.compile(r"\\end\{pmatrix\}")
_BEFORE_A_PREFIX = {*"([,=<>", r"\le", r"\ge", r"\ne", r"\approx", r"\doteq", r"\langle"}
_BEFORE_A_PREFIX |= {r"\succ", r"\succeq", r"\prec", r"\preceq"}
_LEFT, _RIGHT = (re.compile(rf"\\{side}(?:{_DELIMITERS})") for side in ("left", "right"))

IN_MATH = {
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
    | {letter: f"$\\{name}$" for letter, name in IN_MATH.items()}
    | {"{": r"$\{$", "}": r"$\}$", "[": "{[}", "]": "{]}", "`": "{`}", "/": r"/\allowbreak{}", "−": "$-$"}
    | {"–": "--", "—": "---", "‘": "{`}", "’": "'", "“": "``", "”": "''", "ß": r"\ss{}", "ø": r"\o{}"}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030c\u0327", "`'^~=u.\"rvc", strict=True))


def escape_text(text: object) -> str:
    """A character that pdflatex has no glyph for is given by its code point."""
    return "".join(map(_character, unicodedata.normalize("NFC", re.sub(r"\s+", " ", str(text)))))


def _character(character: str) -> str:
    if character in _IN_TEXT:
        return _IN_TEXT[character]
    if character.isascii() and character.isprintable():
        return character
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if len(accents) == 1 and accents[0] in _ACCENTS and letter.isascii():
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def safe_formula(latex: str, unicode: bool = False) -> str:
    """`unicode` keeps the letters that a browser can show and pdflatex cannot."""
    return " ".join(_Rewriter(latex, unicode).atoms(None))


def is_spelled_out(command: str) -> bool:
    return command[1:] not in {*_ARGUMENTS, *_SYNONYMS, *_AS_SIGNS, "begin", "end"}


def safe_summands(latex: str) -> list[str]:
    """A safe formula, cut before each outermost plus and minus, where a line may be broken."""
    summands = [""]
    for before, atom in pairwise(["(", *_Rewriter(latex, unicode=False).atoms(None)]):
        if atom in ("+", "-") and before not in _BEFORE_A_PREFIX:
            summands.append("{}")
        summands[-1] += f"{atom} "
    return summands


class _Rewriter:
    def __init__(self, latex: str, unicode: bool):
        self.tokens = deque(_TOKEN.findall(_SPACED_WORDS.sub(r"\\quad\\text{\1}\\quad ", latex)))
        self.unicode = unicode

    def enclosed(self, end: re.Pattern[str], missing_end: str) -> str:
        """Up to and with the closing token."""
        atoms = self.atoms(end)
        is_closed = self.tokens and end.fullmatch(self.tokens[0])
        return " ".join([*atoms, self.tokens.popleft() if is_closed else missing_end])

    def atoms(self, end: re.Pattern[str] | None) -> list[str]:
        """Each with its scripts, up to the token `end` or the brace that closes the group."""
        parts: list[str] = []
        scripts = ""  # those that the last atom has
        while self.tokens:
            token = self.tokens[0]
            if end and (token == "}" or end.fullmatch(token)):
                break
            if token in ("^", "_", "'"):
                place = "_" if token == "_" else "^"
                if place in scripts or not parts:
                    parts[-1:], scripts = ["{" + "".join(parts[-1:]) + "}"], ""
                parts[-1] += self.script()
                scripts += place
            else:
                parts.append(self.tokens.popleft() if end is _END and token in ("&", r"\\") else self.atom())
                scripts = ""
        return parts

    def script(self) -> str:
        primes = ""
        while self.tokens and self.tokens[0] == "'":
            primes += self.tokens.popleft()
        return primes or self.tokens.popleft() + self.argument()

    def argument(self) -> str:
        if not self.tokens or self.tokens[0] == "}":
            return "{}"
        is_braced = self.tokens[0] == "{"
        return self.atom() if is_braced else "{" + self.atom() + "}"

    def atom(self) -> str:
        token = self.tokens.popleft()
        if token == "{":
            return "{" + self.enclosed(_BRACE, "}")
        if token == r"\begin{pmatrix}":
            return f"{token} " + self.enclosed(_END, r"\end{pmatrix}")
        if _LEFT.fullmatch(token):
            return f"{token} " + self.enclosed(_RIGHT, r"\right.")
        if re.fullmatch(r"\\?[%&#_$]", token):
            return "\\" + token[-1] if self.unicode else rf"\mbox{{{escape_text(token[-1])}}}"
        if token.startswith("\\"):
            return self.command(token[1:])
        if token in IN_MATH:
            return "\\" + IN_MATH[token]
        if re.fullmatch(r"[A-Za-z0-9.,;:!?()\[\]|+*/=<>-]+", token) or (self.unicode and token.isalpha()):
            return token
        return rf"\mathrm{{U{ord(token):04X}}}"

    def command(self, name: str) -> str:
        if name in _AS_SIGNS:
            return _AS_SIGNS[name]
        name = _SYNONYMS.get(name, name)
        if name in _ARGUMENTS:
            return "\\" + name + "".join(self.argument() for _ in range(_ARGUMENTS[name]))
        letters = re.sub("[^A-Za-z]", "", name)
        return rf"\mathrm{{{letters}}}" if letters else r"\,"
