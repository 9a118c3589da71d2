"""Sums up how a frame's flow agrees with its prediction, in numbers that hold at any pace."""

import numpy as np

from dense_armor_ros.monitor.inputs.cell_motion import CellMotion
from dense_armor_ros.monitor.model.motion.image_jacobian import ImageJacobian, Prediction, dot, squared

_NOISE_WIDTHS = 0.00125  # of travel, below which flow is noise
_NOISE_SHARE = 0.05  # and likewise of the usual speed
_TOLERANCE = 0.25  # the relative error within which a cell agrees
_STRAY_SHARE = 0.05  # of the weight, that goes to cells where the robot is not expected
_GAINS = np.log(np.array([0.25, 0.5, 0.7, 1, 1.4, 2, 4], np.float32))[:, None]  # of seen over expected speed
_GAIN_WIDTH = 0.4  # in log gain
_FAST = 2.0  # usual speeds. Faster counts the same, or made-up faults would be told by their speed alone
_FAINT = 0.02  # a cell that is this surely moving, or still, counts half in their extent
_SURE_STEP_WIDTHS = 0.03  # that flow follows from one frame to the next without fail
_SURE = 0.3  # likewise the doubt, as a share of the expected speed, below which it counts the same


def agreement(seen: CellMotion, expected: Prediction, usual_speed: float) -> np.ndarray:
    """float32 (n, features), from which a network tells faults from normal work."""
    floor = np.square(_NOISE_WIDTHS / seen.span + np.float32(_NOISE_SHARE * usual_speed))
    weight, moving, still = _weights(expected.presence), seen.moving, seen.still
    pp, ff = squared(expected.flow), squared(seen.flow)
    pf = expected.flow.real * seen.flow.real + expected.flow.imag * seen.flow.imag
    due, shown = pp / (pp + 4 * floor), ff / (ff + 4 * floor)
    close = np.square(1 / (1 + (pp + ff - 2 * pf) / (_TOLERANCE**2 * pp + floor)))
    pp += floor
    ff += floor
    gain, cosine = 0.5 * np.log(ff / pp), pf / np.sqrt(pp * ff)
    moved = weight * moving
    rightly = moved * due
    of_all = _sums(weight, pp, due, still, due * still, expected.presence, *seen[1:4])
    of_moved = _sums(moved, pp, ff, gain, gain * gain, shown)
    of_due = _sums(rightly, cosine, close)
    votes = np.maximum(1 - np.abs(gain[:, None] - _GAINS) * (1 / _GAIN_WIDTH), 0)
    votes = votes @ (rightly * np.square(np.square(np.maximum(cosine, 0))))[..., None]
    totals = np.array([moved.sum(axis=1), rightly.sum(axis=1)]) + 1e-4
    means, speed, cells = of_moved[:4] / totals[0], np.sqrt(of_all[0]), moving.shape[1]
    speeds = np.sqrt(np.concatenate([of_all[:1], means[:2] + floor.T]))
    sizes = [
        np.minimum(speeds * (1 / usual_speed), _FAST),
        speeds[1:] / speed,
        np.array([expected.doubt, expected.blur]) / speed + _SURE,
        np.maximum(speeds[:2] * seen.step.T, _SURE_STEP_WIDTHS),
        totals,
        of_moved[4:] + 1e-4,
        np.concatenate([of_all[4:], of_due[1:], moving.sum(axis=1)[None] / cells]) + 1e-3,
        dot(moving * due, close)[None] / cells + 1e-4,
    ]
    extents = _sums(weight, moving / (moving + _FAINT), still / (still + _FAINT))
    shares = [of_all[1:4], extents, still.sum(axis=1)[None] / cells, means[2:3], means[3:] - means[2] ** 2]
    features = np.concatenate(
        [np.log(np.concatenate(sizes)), *shares, np.concatenate([of_due, votes[..., 0].T]) / totals[1]]
    )
    return features.T.astype(np.float32)


def relative_doubt(expected: Prediction, usual_speed: float) -> np.ndarray:
    """The doubt of each prediction, as a share of its speed."""
    return expected.doubt / (expected_speed(expected) + _NOISE_SHARE * usual_speed)


def expected_speed(expected: Prediction) -> np.ndarray:
    """Of what is expected to move, in widths a second."""
    return np.sqrt(dot(_weights(expected.presence), squared(expected.flow)))


def comparable(
    seen: CellMotion, presence: np.ndarray, columns: np.ndarray, usual_speed: float
) -> tuple[np.ndarray, np.ndarray]:
    """One frame's flow, and the Jacobian's (joints, cells) `columns`, as real vectors for least squares.

    Their lengths are in usual speeds. Cells that stand count only where next to none moves.
    """
    moving = seen.moving[0]
    trust = moving + _STRAY_SHARE * seen.still[0] + 1e-9
    weight = _weights(presence)[0] * trust
    root = np.sqrt(weight / (weight.sum() + 1e-6)) * np.float32(1 / usual_speed)
    return (seen.flow[0] * (root * moving / trust)).view(np.float32), (columns * root).view(np.float32)


def lag_signals(
    jacobian: ImageJacobian, seen: CellMotion, place: np.ndarray, velocities: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One frame's flow, and that expected from each row of `velocities`, for a `LagEstimator`.

    No vector is longer than 1, so that no single frame decides.
    """
    columns, presence = jacobian.with_presence(place[None])
    flow, columns = comparable(seen, presence, columns[0], _FAST * jacobian.usual_speed)
    both = np.concatenate([flow[None], jacobian.scaled(velocities) @ columns])
    both /= np.sqrt(1 + dot(both, both))[:, None]
    return both[0], both[1:]


def _weights(presence: np.ndarray) -> np.ndarray:
    return presence / (presence.sum(axis=1, keepdims=True) + 1e-6) + _STRAY_SHARE / presence.shape[1]


def _sums(weight: np.ndarray, *values: np.ndarray) -> np.ndarray:
    """(values, n)."""
    return np.einsum("vni,ni->vn", np.array(values), weight)
