"""The commands of LaTeX, amsmath and mathtools that only arrange a formula, and how wide each space is."""

import re
from math import inf

from etd_sym.tex.parser.vocabulary import words

# Widths are in mu, of which a \quad has 18. Authors part factors by the thin ones, and formulas by two or more.
MEDIUM = 4
WIDE = 8

SPACES = {
    **dict.fromkeys(words(r"\! \negthinspace \negmedspace \negthickspace"), -3.0),
    **dict.fromkeys(words(r"\, \thinspace"), 3.0),
    **dict.fromkeys(words(r"\: \> \medspace"), 4.0),
    **dict.fromkeys(words(r"\; \thickspace"), 5.0),
    **dict.fromkeys([*words(r"~ \space \nobreakspace"), "\\ "], 6.0),
    **dict.fromkeys(words(r"\enspace \enskip \quad \qquad \hfil \hfill \hss \dotfill \hrulefill"), inf),
}
KERNS = words(r"\mkern \mskip \kern \hskip")
MEASURED_SPACES = words(r"\hspace \mspace")

_MU_IN = {"mu": 1, "pt": 1.8, "bp": 1.8, "pc": 21.6, "mm": 5.1, "cm": 51, "in": 130, "em": 18, "ex": 7.7}
_AMOUNT = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
_REGISTER = r"\\(?:jot|[a-z]+(?:skip|skipamount|width|sep))"
LENGTH = rf"(?:({_AMOUNT})({'|'.join(_MU_IN)})|(?:{_AMOUNT}|-)?{_REGISTER})"


def width_of(length: str) -> float:
    """What cannot be measured counts as wide."""
    match = re.fullmatch(LENGTH, length)
    return float(match[1]) * _MU_IN[match[2]] if match and match[1] else inf


def _signatures(table: dict[str, str]) -> dict[str, str]:
    return {command: signature for signature, commands in table.items() for command in commands.split()}


# What each command takes, in order: an optional star (*), an optional argument (o), an argument that does not
# show (m), mathematics (F), or text that is one whole `$...$` (B). The mathematics is kept, and "_" leaves a gap.
COMMANDS = _signatures(
    {
        "": (
            r"\displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \displaylimits \adjustlimits"
            r" \nonumber \notag \yesnumber \IEEEnonumber \IEEEyesnumber \IEEEyessubnumber \IEEEnosubnumber"
            r" \allowbreak \nobreak \break \relax \protect \xspace \/ \* \- \qed \qedhere \mathstrut \strut"
            r" \tiny \scriptsize \footnotesize \small \normalsize \large \Large \normalcolor \nonscript \unskip"
            r" \smallskip \medskip \bigskip \hidewidth \SwapAboveDisplaySkip \MTFlushSpaceAbove \MTFlushSpaceBelow"
        ),
        "o": r"\displaybreak \allowdisplaybreaks \pagebreak \nopagebreak \nolinebreak \footnotemark",
        "*om": (
            r"\label \vphantom \vspace \color \stepcounter \refstepcounter \raisetag \index \noeqref \mathtoolsset"
            r" \usetagform \xmathstrut"
        ),
        "mm": r"\addtocounter \setcounter \setlength",
        "m_": r"\phantom \hphantom",
        "omm_": r"\rule",
        "F": (
            r"\boxed \Aboxed \mathrel \mathbin \mathop \mathord \mathinner \mathpunct \mathopen \mathclose"
            r" \ensuremath \lefteqn \mathmbox"
        ),
        "oF": (
            r"\smash \smashoperator \shoveleft \shoveright \mathclap \mathllap \mathrlap"
            r" \cramped \crampedclap \crampedllap \crampedrlap"
        ),
        "ooF": r"\mathmakebox",
        "omF": r"\textcolor \mathcolor",
        "mmF": r"\discretionary \multicolumn \IEEEeqnarraymulticol",
        "Fmmm": r"\mathchoice",
        "FF": r"\splitfrac \splitdfrac",
        "B": r"\fbox \clap \llap \rlap",
        "ooB": r"\makebox \framebox",
        "omoB": r"\scalebox \colorbox",
        "mooB": r"\raisebox",
        "*mmB": r"\resizebox",
    }
)
STACKS = words(r"\substack \crampedsubstack")
COLOURS = words(r"\textcolor \mathcolor")
LABELLED_SIGNS = words(r"\stackrel \overset \underset")
STRETCHED_SIGNS = {r"\xlongequal": "=", r"\xRightarrow": r"\Rightarrow"}
BRACES = {r"\underbrace": "_", r"\underbracket": "_", r"\overbrace": "^", r"\overbracket": "^"}
