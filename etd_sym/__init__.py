"""Check each step of a reinforcement-learning proof written in LaTeX.

Only the names in `__all__` are public. They load on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from etd_sym.certificates import Replay, replay
    from etd_sym.checking.documents import check, verify
    from etd_sym.checking.explanations import explain
    from etd_sym.checking.results import Counterexample, Report, StepResult
    from etd_sym.deriving.quantities import derive
    from etd_sym.emphatic.analysis.analysis import Analysis, analyze
    from etd_sym.emphatic.closed_forms import to_latex
    from etd_sym.emphatic.models.model import Model
    from etd_sym.emphatic.simulation.result import Simulation
    from etd_sym.emphatic.simulation.simulation import simulate
    from etd_sym.errors import InputError
    from etd_sym.explaining.explanation import Explanation
    from etd_sym.report.formulas import formulas_latex
    from etd_sym.terms import Verdict

__all__ = [
    "Analysis",
    "Counterexample",
    "Explanation",
    "InputError",
    "Model",
    "Replay",
    "Report",
    "Simulation",
    "StepResult",
    "Verdict",
    "analyze",
    "check",
    "derive",
    "explain",
    "formulas_latex",
    "replay",
    "simulate",
    "to_latex",
    "verify",
]

_MODULES = {
    "emphatic.analysis.analysis": ("Analysis", "analyze"),
    "certificates": ("Replay", "replay"),
    "checking.documents": ("check", "verify"),
    "deriving.quantities": ("derive",),
    "emphatic.closed_forms": ("to_latex",),
    "checking.explanations": ("explain",),
    "explaining.explanation": ("Explanation",),
    "errors": ("InputError",),
    "emphatic.models.model": ("Model",),
    "report.formulas": ("formulas_latex",),
    "checking.results": ("Counterexample", "Report", "StepResult"),
    "emphatic.simulation.result": ("Simulation",),
    "emphatic.simulation.simulation": ("simulate",),
    "terms": ("Verdict",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
