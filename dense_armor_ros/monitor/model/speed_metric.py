"""How much a joint velocity moves the picture, on average over all poses."""

from dataclasses import dataclass

import numpy as np

_ROUNDS = 60


@dataclass(frozen=True, eq=False)
class SpeedMetric:
    """A norm on joint velocities, in the unit of picture motion, so the joints' own units drop out."""

    axes: np.ndarray  # (joints, directions)
    rest: float  # the picture motion that is left when the joints stand

    @classmethod
    def fit(cls, velocities: np.ndarray, motions: np.ndarray) -> "SpeedMetric":
        """Fit motion² = rest² + Σ weight (direction · velocity)², with no weight below zero.

        The directions are the joints and their principal axes: two wheels move the view far more by
        their difference than by their sum.
        """
        typical = np.sqrt(np.mean(velocities**2, axis=0))
        scale = np.divide(1, typical, out=np.zeros_like(typical), where=typical > 0)
        scaled = velocities * scale
        directions = scale[:, None] * np.hstack([np.eye(len(scale)), np.linalg.eigh(scaled.T @ scaled)[1]])
        terms = np.column_stack([(velocities @ directions) ** 2, np.ones(len(motions))])
        slack = (0.1 * motions.mean()) ** 2 + 1e-12
        wanted = motions**2 + slack
        weights = np.full(terms.shape[1], wanted.mean() / terms.sum(axis=1).mean())
        for _ in range(_ROUNDS):
            # Multiplicative steps on the error of the logarithms, which treats slow and fast alike.
            found = terms @ weights + slack
            error = np.log(wanted / found).clip(-2, 2)
            weights *= np.exp((error / found) @ terms / ((1 / found) @ terms + 1e-30))
        return cls(directions * np.sqrt(weights[:-1]), float(np.sqrt(weights[-1])))

    def __call__(self, velocities: np.ndarray) -> np.ndarray:
        """The motion that each velocity adds to `rest`."""
        along = velocities @ self.axes
        return np.sqrt((along * along).sum(axis=-1))
