"""What each proved bound assumes. An obstacle is the assumption that a model fails, in words, or None.

A rate that holds a symbol is taken to lie strictly between 0 and 1.
"""

import numpy as np

from etd_sym.emphatic.models.model import Model


def has_constant_interest(model: Model) -> bool:
    return bool((model.interest == model.interest[0]).all())


def is_weighted_by_f(model: Model) -> bool:
    """Then m is a multiple of f, and the operator is that of ETD(0)."""
    return bool(np.all(model.lam == 0)) and has_constant_interest(model)


def obstacle_to_every_theorem(model: Model) -> str | None:
    """The theorem for rates by state asks no more, given that the decay is gamma.

    It covers episodes: their end is one more state, absorbing, with gamma, reward and features 0. That state adds
    nothing to any distance, and has i / m = 1.
    """
    if np.any(model.gamma == 1):
        return "the bounds are proved for gamma < 1 in every state"
    if not model.interest.astype(bool).all():
        return "the bounds are proved for an interest that is positive in every state"
    return None


def obstacle_to_one_row_sum(model: Model) -> str | None:
    if np.ndim(model.gamma) or np.ndim(model.lam):
        return "the paper has one gamma and one lambda for all states"
    return "the paper has no episodes" if model._episodic else None


def obstacle_to_the_paper(model: Model) -> str | None:
    own_decay = "in the paper, the follow-on trace decays at gamma" if model._has_own_decay else None
    return obstacle_to_one_row_sum(model) or own_decay or obstacle_to_every_theorem(model)


def obstacle_to_a_free_rate(model: Model) -> str | None:
    if obstacle_to_one_row_sum(model) or not is_weighted_by_f(model) or np.ndim(model.decay) or model.decay in (0, 1):
        return (
            "a decay other than gamma has a proved bound only for lambda = 0, 0 < decay < 1, no episodes, "
            "and the same gamma, decay and interest in every state"
        )
    return None
