"""What the place of a name says of it, and what its letter usually means in the field. This only ranks the kinds."""

from __future__ import annotations

from enum import Flag, auto

from etd_sym.tex.parser.advice import core
from etd_sym.tex.parser.items import holds, show
from etd_sym.tex.parser.vocabulary import word_in, words
from etd_sym.tex.patterns import Unit


class Hint(Flag):
    """Of one place where a name stands."""

    ARGUMENT = auto()  # by itself in the bracket of another name
    AMONG_OTHERS = auto()  # that bracket holds more
    SUBSCRIPT = auto()
    SUPERSCRIPT = auto()
    OF_A_TABLE = auto()  # in a script of a name that has a bracket too
    BRACKETED = auto()  # x^{(k)}
    SHIFTED = auto()  # x_{k+1}
    IN_A_WORD = auto()  # x_{ij}
    POWER = auto()  # that superscript can only be an exponent
    PICKS = auto()  # only an index can stand here
    WHOLE = auto()  # only a whole number can
    SET = auto()
    BOUND = auto()  # by a sum or the like
    LOCAL = auto()  # a parameter of a definition, or the variable of a limit
    SPELLING = auto()  # the statement can be read whether this is declared or not
    LISTED = auto()  # after `for`
    ALONE = auto()  # a whole side
    LEADS = auto()  # more factors follow
    SCALAR = auto()  # beside a number, in a denominator, or before a norm
    TRANSPOSED = auto()
    MEASURED = auto()  # under a norm, or in an inner product
    WEIGHT = auto()
    SQUARE = auto()  # in \succeq, a trace or an eigenvalue
    APPLIED_TO = auto()  # after a matrix
    AFTER_A_ROW = auto()
    CHOOSES = auto()  # in an arg max
    POLICY = auto()
    IN_A_RUN = auto()  # under an expectation over one


TIMES = words("t k n h")
WHOLE = TIMES | words(r"i j l m H K M N T \ell \tau")
STATES = words("s x y z i j")
ACTIONS = words("a u b")
VISITED_STATES = words("S s X x")
VISITED_ACTIONS = words("A a U u")
FEATURES = words("phi varphi psi Phi Psi")
PARAMETERS = words("theta w omega")
OPERATORS = words("T B H F f g h Gamma L")
TRANSITIONS = words("P p")
POLICIES = words("pi mu b beta")
DISTRIBUTIONS = words("d mu nu xi rho pi")

WITHOUT_POWERS = words("V Q v q J pi theta w")

_COEFFICIENTS = words("alpha beta gamma delta epsilon eta kappa lambda rho sigma tau zeta c")
_VECTORS = words("v u w r f d m e g V J R U theta phi psi mu nu xi pi omega")
_CONSTANTS = words("C H K L N Delta")


def is_a_coefficient(letter: str) -> bool:
    return letter in _COEFFICIENTS


def usual_rank(unit: Unit) -> int:
    """0 for a number, 1 for a vector and 2 for a matrix."""
    letter = core(str(unit.base))
    if any(word_in(show(script.inside)).lower() in ("max", "min") for script in unit.scripts):
        return 0
    if letter in ("r", "R") and any(script.text == "_" and holds(script.inside, "t") for script in unit.scripts):
        return 0
    if letter in _VECTORS or (unit.base.text in (r"\mathbf", r"\vec") and letter.islower()):
        return 1
    return 2 if letter[:1].isupper() and letter not in _CONSTANTS else 0


def costs_of_ranks(unit: Unit, hints: Hint) -> list[float]:
    """How unlikely a number, a vector and a matrix are, for a name that has these hints among its uses."""
    is_a_capital, usual = core(str(unit.base))[:1].isupper(), usual_rank(unit)
    costs = [3.5 if usual == 2 else 1.5, 2.5 if is_a_capital else 1.5, 2.0 if is_a_capital else 6.0]
    costs[usual] = 0
    if is_a_coefficient(core(str(unit.base))):
        costs[1] += 1.5
    for hint, extra in _EXTRA_COSTS.items():
        if hints & hint:
            costs = [cost + more for cost, more in zip(costs, extra, strict=True)]
    return costs


_EXTRA_COSTS = {
    Hint.SCALAR: (0, 3, 3),
    Hint.TRANSPOSED: (6, 0, 0),
    Hint.MEASURED: (3.5, 0, 0),
    Hint.WEIGHT: (9, 0, 0),
    Hint.SQUARE: (7, 7, 0),
    Hint.APPLIED_TO: (2, 0, 0),
    Hint.LEADS: (0, 0.5, 0),
}
