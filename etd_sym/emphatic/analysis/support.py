"""The states that ETD gives weight to. They are read off the chain's graph, so that rounding has no say."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from etd_sym.emphatic.analysis.backend import EVERY_STATE, Matrix, States
from etd_sym.emphatic.models.chains import reachable, successors
from etd_sym.emphatic.models.model import Model


@dataclass(frozen=True, eq=False)
class Support:
    """`is_closed` says that P^lambda leads from these states to no other, as it does if the decay is gamma."""

    states: States = field(default_factory=lambda: EVERY_STATE)
    is_closed: bool = True

    def zero_elsewhere(self, column: Matrix, zero: Any) -> Matrix:
        if self.states is EVERY_STATE:
            return column
        kept = np.full(column.shape, zero)
        kept[self.states] = column[self.states]
        return kept


def support_of_emphasis(model: Model) -> Support:
    """Where m > 0: in a state of interest, and where the follow-on trace reaches from one, unless lambda is 1 there."""
    interesting = model.interest.astype(bool)
    if interesting.all():
        return Support()
    discounts, traces, bootstraps, follows_on = (
        np.broadcast_to(mask, len(interesting))
        for mask in (model.gamma != 0, model.lam != 0, model.lam != 1, model.decay != 0)
    )
    weighted = interesting | (bootstraps & reachable(model.P_pi, interesting, follows_on))
    if weighted.all():
        return Support()
    targets = successors(model.P_pi, reachable(model.P_pi, weighted, discounts & traces)) & discounts & bootstraps
    return Support(np.flatnonzero(weighted), is_closed=not np.any(targets & ~weighted))
