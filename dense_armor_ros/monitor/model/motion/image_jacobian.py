"""The flow that each joint causes in each cell, as a function of the pose."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

_LOCAL_SHARE = 0.5  # of a Jacobian's variance, that changes with the pose
_NEW_POSE_SHARE = 0.2  # of it, that counts as doubt where no centre is near


class Prediction(NamedTuple):
    """Of n frames."""

    flow: np.ndarray  # complex64 (n, cells), in picture widths a second
    presence: np.ndarray  # (n, cells): how surely each cell shows the robot's motion at this pose
    doubt: np.ndarray  # (n,): widths a second by which the flow may be off for want of examples
    blur: np.ndarray  # (n,): and for want of exact timing


@dataclass(frozen=True, eq=False)
class PoseBasis:
    """Radial basis functions of the placed pose. Their squares sum to 1 at learned poses, less elsewhere."""

    centres: np.ndarray
    whitening: np.ndarray

    @classmethod
    def fit(cls, places: np.ndarray, most: int) -> "PoseBasis":
        """Each centre is the pose farthest from those before it."""
        rows: list[int] = []
        distances = np.full(len(places), np.inf)
        while len(rows) < most and distances.max() > 0.01:
            rows.append(int(distances.argmax()))
            distances = np.minimum(distances, np.square(places - places[rows[-1]]).sum(axis=1))
        centres = places[rows].astype(np.float32)
        factor = np.linalg.cholesky(_kernel(centres, centres) + 1e-4 * np.eye(len(rows)))
        return cls(centres, np.linalg.inv(factor).T.astype(np.float32))

    def __call__(self, places: np.ndarray) -> np.ndarray:
        return _kernel(places.astype(np.float32), self.centres) @ self.whitening


@dataclass(frozen=True, eq=False)
class ImageJacobian:
    """flow(cell) = Σ joints J(cell, joint, pose) · velocity(joint), with J a Gaussian process in the pose."""

    basis: PoseBasis
    scales: np.ndarray  # per joint: 1 over its usual speed; 0 if it does not move this view
    unknown: np.ndarray  # per joint: likewise for one that stood in learning, whose effect nobody knows
    coefficients: np.ndarray  # float32 (basis, 2 * cells for each joint with a scale)
    covariance: np.ndarray  # of one cell's coefficients, as a share of their variance before learning
    presence: np.ndarray  # (basis, cells)
    usual_speed: float  # widths a second, of what moves in the picture

    def at(self, places: np.ndarray) -> np.ndarray:
        """complex64 (n, joints with a scale, cells): the flow of each at its usual speed."""
        return self._columns(self.basis(places))

    def with_presence(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`at`, and the `Prediction.presence` there."""
        basis = self.basis(places)
        return self._columns(basis), self._presence(basis)

    def scaled(self, velocities: np.ndarray) -> np.ndarray:
        """Of the joints that move the view, in their usual speeds."""
        return (velocities * self.scales)[..., self.scales > 0].astype(np.float32)

    def predict(self, places: np.ndarray, velocities: np.ndarray, errors: np.ndarray) -> Prediction:
        """`errors` are those that timing may have put into the (n, joints) `velocities`."""
        basis, both = self.basis(places), self.scaled(np.array([velocities, errors]).swapaxes(0, 1))
        flows = (both @ self._columns(basis).view(np.float32)).view(np.complex64)
        presence = self._presence(basis)
        terms = (basis[:, :, None] * both[:, :1]).reshape(len(basis), -1)
        novelty = _NEW_POSE_SHARE * np.maximum(1 - dot(basis, basis), 0)
        variance = dot(terms @ self.covariance, terms) + novelty * dot(both[:, 0], both[:, 0])
        variance += np.square(velocities * self.unknown).sum(axis=1)
        blur = dot(presence, np.abs(flows[:, 1])) / (presence.sum(axis=1) + 1e-6)
        return Prediction(flows[:, 0], presence, self.usual_speed * np.sqrt(np.abs(variance)), blur)

    def _presence(self, basis: np.ndarray) -> np.ndarray:
        return np.maximum(basis @ self.presence, 0)

    def _columns(self, basis: np.ndarray) -> np.ndarray:
        return (basis @ self.coefficients).view(np.complex64).reshape(len(basis), -1, self.presence.shape[1])


def dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Row by row."""
    return np.einsum("...i,...i->...", first, second)


def squared(flow: np.ndarray) -> np.ndarray:
    return flow.real**2 + flow.imag**2


def _kernel(places: np.ndarray, centres: np.ndarray) -> np.ndarray:
    gaps = places[:, None] - centres
    return 1 - _LOCAL_SHARE + _LOCAL_SHARE * np.exp(-0.5 * dot(gaps, gaps))
