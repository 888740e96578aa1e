"""A model in floating point, as the learners need it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from etd_sym.emphatic.analysis.backend import States
from etd_sym.emphatic.analysis.floats import in_floats
from etd_sym.emphatic.models.model import Model
from etd_sym.emphatic.models.tables import RATES


@dataclass(frozen=True, eq=False)
class Problem:
    """Each table has an entry or a row for each state, the rates too. `features` and `P_pi` may be sparse."""

    gamma: np.ndarray
    lam: np.ndarray
    decay: np.ndarray
    P_pi: Any
    R_pi: np.ndarray
    d_mu: np.ndarray
    interest: np.ndarray
    features: Any

    @classmethod
    def of(cls, model: Model) -> "Problem":
        tabular = model.features is None
        return cls(
            **{rate: np.broadcast_to(in_floats(getattr(model, rate)), len(model.states)) for rate in RATES},
            P_pi=in_floats(model.P_pi),
            R_pi=in_floats(model.R_pi),
            d_mu=in_floats(model.d_mu),
            interest=in_floats(model.interest),
            features=sparse.eye_array(len(model.states), format="csr") if tabular else in_floats(model.features),
        )

    def has_dependent_features(self) -> bool:
        """Sparse features may be too many for a rank, and are judged by their number alone."""
        states, count = self.features.shape
        return count > (states if sparse.issparse(self.features) else np.linalg.matrix_rank(self.features))

    def features_of(self, states: np.ndarray) -> np.ndarray:
        """A dense array with one more axis than `states`."""
        if sparse.issparse(self.features):
            return self.features[states.ravel()].toarray().reshape(*states.shape, -1)
        return self.features[states]

    def distances(self, theta: np.ndarray, values: np.ndarray, among: States) -> np.ndarray:
        """For each row of weights, the d_mu-norm of its fitted values less `values`; infinite after an overflow."""
        gaps = self.features @ theta.T
        gaps -= values[:, None]
        norms = np.sqrt(self.d_mu[among] @ np.square(gaps, out=gaps)[among])
        return np.where(np.isnan(norms), np.inf, norms)
