"""Fits the image Jacobian to keyframes: a weighted ridge regression for each node of a coarse grid."""

from typing import NamedTuple

import numpy as np

from dense_armor_ros.monitor.inputs.cell_motion import CELLS, CellMotion
from dense_armor_ros.monitor.model.motion.image_jacobian import ImageJacobian, PoseBasis, dot, squared

# More and shorter than passes: a Jacobian that lacks a whole pass is much worse than the one that will watch.
FOLDS, _BLOCKS = 4, 4  # folds, and stretches of time in each
_NODES = (8, 6)
_NODE_REACH_CELLS = 1.2
_MOST_CENTRES, _MOST_TERMS = 24, 200
_RIDGE_FRAMES = 0.3  # what is assumed before learning weighs as much as this many frames
_OUTLIER = 0.3  # the relative error at which a cell counts half
_BRISK_SHARE = 0.1  # of the most motion, above which a frame shows the robot at work
_PARKED_SHARE, _TRIED_SHARE = 0.02, 0.25  # of the other joints' speed: noise, and real motion
_LEAST_BENEFIT = 0.02  # share of the error that a joint must remove, while it moves, to count


def _grid(nodes: int, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """Along one side, (nodes, cells): what each node gathers, and what it gives back."""
    gaps = np.abs(np.linspace(0, cells - 1, nodes)[:, None] - np.arange(cells))
    return np.exp(-0.5 * (gaps / _NODE_REACH_CELLS) ** 2), np.maximum(1 - gaps * (nodes - 1) / (cells - 1), 0)


_GATHER, _SPREAD = (
    np.kron(down, across).astype(np.float32) for across, down in zip(*map(_grid, _NODES, CELLS), strict=True)
)


class Moments(NamedTuple):
    """Keyframes, lined up with the joints."""

    seen: CellMotion
    places: np.ndarray
    velocities: np.ndarray


def folds_of(count: int) -> np.ndarray:
    """The fold of each of so many keyframes, in order of time."""
    return np.arange(count) * FOLDS * _BLOCKS // count % FOLDS


def speeds_of(seen: CellMotion) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's speed of what moves in it, and whether it shows the robot at work."""
    moving, amount = seen.moving, seen.amount
    speeds = np.sqrt(dot(moving, squared(seen.flow)) / (moving.sum(axis=1) + 1e-6))
    return speeds, amount >= _BRISK_SHARE * np.quantile(amount, 0.98)


def followed(seen: CellMotion) -> np.ndarray:
    """0..1 per frame. Where the robot outran the flow, the cells that seem to move show too little."""
    share = dot(seen.moving, seen.change) / (seen.change.sum(axis=1) + 1e-9)
    return np.minimum(share / (np.median(share[speeds_of(seen)[1]]) + 1e-9), 1) ** 3


def fit_jacobian(
    moments: Moments, used: np.ndarray, folds: np.ndarray | None = None
) -> tuple[ImageJacobian, list[ImageJacobian]]:
    """With the joints that are `used`: from all the keyframes, and from all but each fold."""
    seen, places, velocities = moments
    speeds, brisk = speeds_of(seen)
    usual = max(float(np.quantile(speeds[brisk], 0.3)), 1e-3)
    rms = np.sqrt(np.mean(velocities**2, axis=0))
    typical = max(float(np.sort(rms)[3 * (len(rms) - 1) // 4]), float(rms[used].min()), 1e-9)
    scales = used / np.maximum(rms, _PARKED_SHARE * typical)
    folds = folds_of(len(places)) if folds is None else folds
    by_fold = np.sort([np.square(velocities[folds == fold]).sum(axis=0) for fold in range(FOLDS)], axis=0)
    # Only a joint that moved well in two folds can be shown not to move the view.
    unknown = (~used & (by_fold[-2] < len(folds) / FOLDS * (_TRIED_SHARE * typical) ** 2)) / typical
    basis = PoseBasis.fit(places, min(_MOST_CENTRES, max(_MOST_TERMS // used.sum(), 1)))
    phi, scaled = basis(places), (velocities * scales)[:, used].astype(np.float32)
    terms = (phi[:, :, None] * scaled[:, None]).reshape(len(phi), -1)

    moving = seen.moving
    weights = moving / (np.square(speeds / usual)[:, None] + 1)  # slow frames count as much as fast ones
    weights *= followed(seen)[:, None]
    grams, targets = _moments(terms, seen.flow, weights, folds)
    first = terms @ _solve(grams.sum(axis=0), targets.sum(axis=0), weights)
    inlier = 1 / (1 + squared(first - seen.flow) / (_OUTLIER**2 * (squared(first) + usual**2 / 4)))
    weights *= inlier
    grams, targets = _moments(terms, seen.flow, weights, folds)

    def fitted(kept: np.ndarray) -> ImageJacobian:
        gram, rows = grams[kept].sum(axis=0), brisk & kept[folds]
        coefficients = _solve(gram, targets[kept].sum(axis=0), weights).reshape(phi.shape[1], -1)
        information = gram.mean(axis=0) / (_RIDGE_FRAMES * (weights @ _GATHER.T).mean() + 1e-12)
        covariance = np.linalg.inv(information + np.eye(len(information))).astype(np.float32)
        normal = phi[rows].T @ phi[rows] + _RIDGE_FRAMES * np.eye(phi.shape[1], dtype=np.float32)
        presence = np.linalg.solve(normal, phi[rows].T @ (moving * inlier)[rows])
        return ImageJacobian(
            basis, scales, unknown, coefficients.view(np.float32), covariance, presence, usual
        )

    return fitted(np.ones(FOLDS, bool)), [fitted(np.arange(FOLDS) != fold) for fold in range(FOLDS)]


def helpful_joints(moments: Moments, held_out: list[ImageJacobian]) -> np.ndarray:
    """Per joint: whether its part of the prediction brings unseen keyframes closer, while it moves."""
    used, folds = held_out[0].scales > 0, folds_of(len(moments.places))
    errors, trust = np.zeros((2, used.sum())), followed(moments.seen)
    for fold, jacobian in enumerate(held_out):
        rows = folds == fold
        if not rows.any():
            continue
        seen, scaled = moments.seen.rows(rows), jacobian.scaled(moments.velocities[rows])
        parts = jacobian.at(moments.places[rows]) * scaled[..., None]
        miss, moving = seen.flow - parts.sum(axis=1), seen.moving * trust[rows, None]
        size = squared(seen.flow) + jacobian.usual_speed**2 / 4
        for joint, activity in enumerate(np.minimum(scaled.T**2, 4)):
            for index, each in enumerate((squared(miss), squared(miss + parts[:, joint]))):
                errors[index, joint] += activity @ dot(moving, each / (each + size))
    helpful = used.copy()
    helpful[used] = errors[0] < (1 - _LEAST_BENEFIT) * errors[1]
    return helpful


def _moments(
    terms: np.ndarray, flow: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The normal equations, for each fold and node."""
    roots, gathered = np.sqrt(weights @ _GATHER.T), (weights * flow) @ _GATHER.T
    grams = np.empty((FOLDS, len(_GATHER), terms.shape[1], terms.shape[1]), np.float32)
    for fold in range(FOLDS):
        own = terms[folds == fold]
        for node, root in enumerate(roots[folds == fold].T):
            weighted = own * root[:, None]
            grams[fold, node] = weighted.T @ weighted
    return grams, np.array([gathered[folds == fold].T @ terms[folds == fold] for fold in range(FOLDS)])


def _solve(grams: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """complex64 (terms, cells)."""
    usual = weights.mean(axis=0) @ _GATHER.T
    ridge = _RIDGE_FRAMES * (usual + 0.1 * usual.mean()) + 1e-9
    identity = np.eye(grams.shape[1], dtype=np.float32)
    pairs = np.stack([targets.real, targets.imag], axis=-1)
    solved = np.linalg.solve(grams + ridge[:, None, None] * identity, pairs)
    return ((solved[..., 0] + 1j * solved[..., 1]).T @ _SPREAD).astype(np.complex64)
