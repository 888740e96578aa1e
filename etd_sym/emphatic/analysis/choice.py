"""Which backend serves a model, and the limits of each."""

from scipy import sparse

from etd_sym.emphatic.analysis.backend import Backend
from etd_sym.emphatic.analysis.floats import DenseFloats, SparseFloats
from etd_sym.emphatic.models.model import Model
from etd_sym.errors import InputError

ARITHMETICS = ("exact", "mpmath", "float")
EXACT_BY_DEFAULT = 50
MAX_RATIONAL_STATES = 512
MAX_RATIONAL_FEATURE_ENTRIES = 10_000
MAX_STATES_WITH_RATIONAL_CHAIN = 100
MAX_STATES_WITH_SYMBOLIC_CHAIN = 20
MAX_MPMATH_STATES = 100
MAX_DIGITS = 1_000


def backend_for(model: Model, arithmetic: str | None, digits: int) -> Backend:
    arithmetic = _default(model) if arithmetic is None else str(arithmetic).strip().lower()
    if arithmetic not in ARITHMETICS:
        raise InputError(f"there is no arithmetic named {arithmetic!r}; choose from {', '.join(ARITHMETICS)}")
    if not (isinstance(digits, int) and 1 <= digits <= MAX_DIGITS):
        raise InputError(f"digits must be from 1 to {MAX_DIGITS}, not {digits!r}")
    if arithmetic == "exact":
        return _closed_forms(model) if model.kind == "symbolic" else _rationals(model)
    if model.kind == "symbolic":
        raise InputError(f"{arithmetic} arithmetic needs numbers; {_set_values(model)}")
    if arithmetic == "mpmath":
        return _precise(model, digits)
    return SparseFloats(model) if sparse.issparse(model.P_pi) else DenseFloats(model)


def _default(model: Model) -> str:
    is_small = len(model.states) <= EXACT_BY_DEFAULT and _feature_entries(model) <= MAX_RATIONAL_FEATURE_ENTRIES
    return "exact" if model.kind == "symbolic" or (model.kind == "rational" and is_small) else "float"


def _rationals(model: Model) -> Backend:
    from etd_sym.emphatic.analysis.rational import Rationals

    _limit_states(model, MAX_RATIONAL_STATES, "exact arithmetic", "use --arithmetic float")
    if model.kind == "float":
        raise InputError('the model holds rounded floats; use --arithmetic float, or give fractions such as "1/3"')
    if _feature_entries(model) > MAX_RATIONAL_FEATURE_ENTRIES:
        raise InputError(
            f"in exact arithmetic, states times features may be at most {MAX_RATIONAL_FEATURE_ENTRIES:,}; "
            "use --arithmetic float"
        )
    return Rationals(model)


def _closed_forms(model: Model) -> Backend:
    from etd_sym.emphatic.analysis.symbolic import ClosedForms, RationalChain

    advice = f"{_set_values(model)} and use --arithmetic float"
    _limit_states(model, MAX_STATES_WITH_RATIONAL_CHAIN, "a closed form", advice)
    if all(entry.is_Rational for entry in model.P_pi.flat):
        if (backend := RationalChain(model)).suits_its_rates():
            return backend
        hard = "rates that are not all multiples of one expression"
    else:
        hard = "symbols in P_pi"
    _limit_states(model, MAX_STATES_WITH_SYMBOLIC_CHAIN, f"a closed form with {hard}", advice)
    return ClosedForms(model)


def _precise(model: Model, digits: int) -> Backend:
    from etd_sym.emphatic.analysis.precise import Precise

    _limit_states(model, MAX_MPMATH_STATES, "mpmath", "use --arithmetic float")
    return Precise(model, digits)


def _limit_states(model: Model, limit: int, what: str, advice: str) -> None:
    if len(model.states) > limit:
        raise InputError(f"the model has {len(model.states):,} states, and {what} allows {limit}; {advice}")


def _feature_entries(model: Model) -> int:
    return 0 if model.features is None else model.features.shape[0] * model.features.shape[1]


def _set_values(model: Model) -> str:
    return "give values with " + " ".join(f"--set {symbol}=VALUE" for symbol in model.symbols)
