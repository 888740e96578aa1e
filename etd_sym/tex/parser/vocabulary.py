"""The commands that the formula reader knows: their spellings, their roles, and those that it refuses."""

import re
from typing import get_args

from etd_sym.terms import FUNCTIONS, Sign
from etd_sym.terms.matrices import Order


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def word_in(text: str) -> str:
    """The letters of `max`, `\\max` or `\\text{max}`, in any font; "" if it is no such word."""
    match = re.fullmatch(r"(?:\\(?:text|mathsf|mathit|mathtt)\{)?\\?([A-Za-z]+)\.?\}?", text)
    return match[1] if match else ""


def extreme_of(letter: str, subscript: str) -> str:
    """The usual spelling of \\lambda_{min} and its kin; "" for any other name."""
    end = word_in(subscript).lower()
    return rf"{letter}_{{\{end}}}" if letter in (r"\lambda", r"\sigma") and end in ("min", "max") else ""


_OTHER_SPELLINGS = {
    r"\le": r"\leq \leqslant \leqq",
    r"\ge": r"\geq \geqslant \geqq",
    r"\ne": r"\neq",
    r"\succeq": r"\succcurlyeq",
    r"\preceq": r"\preccurlyeq",
    "<": r"\lt",
    ">": r"\gt",
    ":=": r"\coloneqq \coloneq \Coloneqq \doteq \triangleq",
    "=:": r"\eqqcolon",
    ":": r"\colon \vcentcolon",
    "*": r"\ast",
    "'": r"\prime",
    "|": r"\vert",
    r"\|": r"\Vert",
    "(": r"\lparen",
    ")": r"\rparen",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    r"\cdot": r"\times",
    r"\top": r"\intercal",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac",
    r"\mathbf": r"\bm \boldsymbol \pmb \textbf",
    r"\mathbb": r"\mathds \mathbbm",
    r"\text": r"\mathrm \operatorname \textrm \textnormal \textit \textup \textsf \textsc \emph \mbox \hbox",
    r"\intertext": r"\shortintertext",
    r"\to": r"\rightarrow \longrightarrow",
    r"\Rightarrow": r"\implies \Longrightarrow",
    r"\dots": r"\ldots \cdots \dotsb \dotsc \dotsm \dotsi \dotso … ⋯",
    r"\eqno": r"\leqno",
    r"\max": r"\sup",  # every set is finite
    r"\min": r"\inf",
    "\\\\": r"\cr \newline",
}
SPELLINGS = {other: usual for usual, others in _OTHER_SPELLINGS.items() for other in others.split()}
PAIRED_SPELLINGS = {
    (":", "="): ":=",
    ("=", ":"): "=:",
    ("<", "="): r"\le",
    (">", "="): r"\ge",
    (r"\not", "="): r"\ne",
    (r"\arg", r"\max"): r"\argmax",
    (r"\arg", r"\min"): r"\argmin",
}
FONT_SWITCHES = {r"\bf": r"\mathbf", r"\cal": r"\mathcal", r"\rm": r"\text", r"\sf": r"\mathsf"}
CALLS = {"\\" + name: name for name, signature in FUNCTIONS.items() if signature.notation == "call"}
NAMED_FUNCTIONS = {"diag": r"\diag", "Diag": r"\diag", "lim": r"\lim", "sup": r"\max", "inf": r"\min"}
NAMED_FUNCTIONS |= {str(CALLS[each]): each for each in CALLS}
ARGUMENTS = {r"\argmax": r"\max", r"\argmin": r"\min"}
NO_VALUES = (
    "arg max and arg min are no values; assume or claim `\\pi(s) \\in \\arg\\max_a ...` of a policy, "
    "or the same of an index from `choose`"
)
INDICATORS = words(r"\mathbb{1} \mathbf{1} \mathbb{I} \mathbf{I} \mathcal{I} I")
TRACES = frozenset(
    form % word
    for word in words("tr Tr trace Trace")
    for form in (r"\%s", r"\text{%s}", r"\mathbf{%s}", r"\mathsf{%s}", r"\mathit{%s}", r"\mathtt{%s}")
)
WORDS_IN_ITALICS = words("max min sup inf lim log exp sin cos det diag for and or if ln tr Var Cov")
# Each takes the product after it, or only a part of that.
FUNCTIONS_OF_A_PRODUCT = words(r"\log \ln \exp \sin \cos \tan \tanh \det \int \limsup \liminf")

SIGNS: dict[str, Sign] = {"=": "=", r"\le": "<=", "<": "<", r"\ge": ">=", ">": ">", r"\ne": "!="}
SEMIDEFINITE: dict[str, Order] = {sign: sign for sign in get_args(Order)}
# Between numbers, each is the plain order.
PLAIN_ORDERS = {r"\succeq": r"\ge", r"\succ": ">", r"\preceq": r"\le", r"\prec": "<"}
VAGUE_RELATIONS = words(
    r"\simeq \propto \ll \gg \lesssim \gtrsim \asymp \lessapprox \gtrapprox \succsim \precsim \succneqq \precneqq"
)
NEGATED_RELATIONS = words(r"\nleq \ngeq \nless \ngtr \nsucc \nsucceq \nprec \npreceq")
RELATIONS = frozenset([*SIGNS, *SEMIDEFINITE, r"\approx", ":=", "=:"]) | VAGUE_RELATIONS | NEGATED_RELATIONS
PRODUCT_SIGNS = words(r"\cdot \odot /")
ARROW = r"\Rightarrow"
HENCE = r"\therefore"
AND = "and"
SEPARATORS = (",", ";", AND, ARROW, HENCE)
INFIXES = RELATIONS | PRODUCT_SIGNS | {*SEPARATORS} | words(r"+ - : \in \to \mid \parallel \forall \sim")
BINDERS = words(r"\sum \prod \min \max \lim \argmax \argmin")
SCRIPTS = words("^ _ '")
TENDING = words(r"\to \downarrow \uparrow \searrow \nearrow")
# These join or deny statements, so that a side which holds one may change what every step near it claims.
LOGIC = words(
    r"\iff \Leftrightarrow \Longleftrightarrow \Leftarrow \Longleftarrow \impliedby \leftarrow \gets \leftrightarrow"
    r" \mapsto \to \equiv \sim \not \neg \lnot \land \lor \exists \nexists \in \notin \subset \subseteq \pmod \mod"
    r" \nRightarrow \mid : \vdots"
)

LINE_BREAK = "\\\\"
GAP = r"\quad"
GAPS = frozenset(["&", GAP])
MARKS = GAPS | {LINE_BREAK}

REFERENCES = words(r"\ref \eqref \cref \Cref \autoref \refeq \pageref \cite \citep \citet \citealp \parencite")
GLOSSARY_NAMES = words(r"\gls \glssymbol \glsentrytext \glsentryname \glsentrysymbol")
GREEK = frozenset(
    "\\" + letter
    for letter in words(
        "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi varpi"
        " rho varrho sigma varsigma tau upsilon phi varphi chi psi omega ell"
        " Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
    )
)

OPENING_SIZES = words(r"\left \mleft \bigl \Bigl \biggl \Biggl")
CLOSING_SIZES = words(r"\right \mright \bigr \Bigr \biggr \Biggr")
PLAIN_SIZES = words(r"\big \Big \bigg \Bigg \middle \bigm \Bigm \biggm \Biggm")
OPENING_FORMS = {"|": r"\lvert", r"\|": r"\lVert", "<": r"\langle"}
CLOSING_FORMS = {"|": r"\rvert", r"\|": r"\rVert", ">": r"\rangle"}
BRACKETS = {
    "{": "}",
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    r"\langle": r"\rangle",
    r"\lvert": r"\rvert",
    r"\lVert": r"\rVert",
}
HALF_OPEN = ("[)", "(]")

MATRIX_ENVIRONMENTS = words("pmatrix bmatrix psmallmatrix bsmallmatrix")
BARE_MATRIX_ENVIRONMENTS = words("matrix smallmatrix array")
LAYOUT_ENVIRONMENTS = words("aligned alignedat split gathered lgathered rgathered multlined array")

DECORATIONS = words(
    r"\hat \widehat \tilde \widetilde \bar \overline \underline \check \breve \acute \grave \dot \ddot \vec \mathring"
    r" \mathbf \mathbb \mathcal \mathscr \mathfrak \mathsf \mathit \mathtt"
)
ARGUMENT_COUNTS = {**dict.fromkeys(DECORATIONS, 1), r"\sqrt": 1, r"\frac": 2, "^": 1, "_": 1}

EXPECTATIONS = words(r"E \mathbb{E} \mathbf{E} \mathsf{E} \text{E}")
OTHER_EXPECTATIONS = (
    "expectations over trajectories, and conditional ones, need `let S_t, A_t : trajectory of P`; otherwise "
    "say what is drawn from what, as in \\mathbb{E}_{s \\sim d}[v(s)], or once with `draw`"
)

OTHER_EIGENVALUES = (
    "other eigenvalues and singular values than \\lambda_{\\min}, \\lambda_{\\max}, \\sigma_{\\min} and "
    "\\sigma_{\\max} are not supported"
)

_ONLY = "only +, -, products, quotients, whole powers, \\sqrt, |x|, norms, \\min and \\max are"
_REFUSALS = {
    "integrals are not supported; over states, write \\sum_s": r"\int \iint \oint",
    "derivatives are not supported; declare or define the gradient as a vector": r"\nabla \partial",
    OTHER_EXPECTATIONS: " ".join(sorted(EXPECTATIONS - {"E"})),
    "probabilities are not supported; use the entries of a distribution or a matrix": r"\Pr \mathbb{P} \text{Pr}",
    "limits at infinity are not supported": r"\limsup \liminf",
    "write \\arg\\max_a or \\arg\\min_a": r"\arg",
    f"logarithms and exponentials are not supported: {_ONLY}": r"\log \ln \exp",
    f"this function is not supported: {_ONLY}": r"\sin \cos \tan \tanh \text{rank} \text{sign}",
    "determinants are not supported": r"\det \text{det}",
    "condition numbers are not built in; write \\|A\\| \\|A^{-1}\\|": r"\text{cond}",
    OTHER_EIGENVALUES: r"\text{eig} \text{spec}",
    "an equivalence cannot be checked; assume one side and check the other": (
        r"\iff \Leftrightarrow \Longleftrightarrow \Leftarrow \Longleftarrow \impliedby"
    ),
    "this relation is not supported; use =, \\le, <, \\ge, >, \\ne, \\succeq or \\succ": " ".join(
        [r"\equiv \sim", *VAGUE_RELATIONS]
    ),
    "a negated relation is not supported; write the relation that holds": " ".join([r"\not", *NEGATED_RELATIONS]),
    "dots leave terms out; write every term, or a \\sum or \\prod": r"\dots \vdots \ddots",
    "infinity is not a value; it may only close a chain, as in x < \\infty": r"\infty",
    "this stands for two formulas; write each one": r"\pm \mp",
    "a claim that something exists cannot be checked; define the witness": r"\exists",
    "write \\odot for the entry-wise product, and T(U(v)) for a composition": r"\circ",
    "write \\cdot for a product": "*",
    "write \\frac{a}{b}": r"\over \div",
    "the Kronecker product is not supported": r"\otimes",
    "membership cannot be checked; write inequalities, or declare the kind with `let`": r"\in \notin \subset",
    "write a limit as \\lim_{\\epsilon \\to 0}; limits at infinity are not supported": r"\to",
}
REFUSED = {command: reason for reason, commands in _REFUSALS.items() for command in commands.split()}

# A command in this set can never be the letter of a name.
RESERVED = (
    INFIXES
    | BINDERS
    | {*CALLS}
    | MARKS
    | {*BRACKETS, *BRACKETS.values()}
    | words(r"\frac \sqrt \diag \top \begin \ref \because \| \infty \int")
)
