"""The public `derive`."""

from typing import Any

from etd_sym.arguments import require_type
from etd_sym.emphatic import closed_forms
from etd_sym.emphatic.printing import display_as_written
from etd_sym.errors import InputError


def derive(*names: str, states: int | None = None, formula: str | None = None, example: bool = False) -> Any:
    r"""A dictionary of closed forms by name, as sympy objects; with no name, all of them.

    Without `states`, f, m, P_lambda and kappa hold at every size. With it, from 1 to 4, they are given entry
    by entry, over the transition probabilities p_11, p_12, ..., the distribution d_1, ... and the interest i_1, ....
    The other symbols are named gamma, lam and epsilon, as in the results of `analyze`.

    >>> derive("example.ratio_limit")
    {'example.ratio_limit': 1/gamma}

    With a `formula`, which is LaTeX in the paper's notation, the result is one sympy object: its closed form at so many
    `states`, 2 by default, or in the two-state `example`. Here the rows of P_pi and the entries of d_mu sum to 1.

    >>> derive(formula=r"f^\top \mathbf{1}", states=3)
    1/(1 - gamma)
    """
    require_formula_or_names(names, formula, example)
    if formula is None:
        return closed_forms.derive(*names, states=states)
    from etd_sym.deriving.formula import closed_form

    value = closed_form(formula, states, example).value
    display_as_written(value)
    return value


def require_formula_or_names(names: tuple[str, ...], formula: str | None, example: bool) -> None:
    if formula is None and example:
        raise InputError("the example goes with a formula; by name, ask for example.f and the like")
    if formula is not None:
        require_type("formula", formula, str, "a string of LaTeX")
        if names:
            raise InputError("give names or a formula, not both")
