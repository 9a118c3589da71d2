"""A joint window holds the joints at fixed ages before a frame, so that any lag can be tried on it later."""

import numpy as np
from numpy.typing import ArrayLike

from dense_armor_ros.sync.lag import LagEstimator

STEP_S = 0.04
AGES = np.arange(-3, 46) * STEP_S
_ROWS = np.arange(len(AGES), dtype=float)
LAGS = AGES[:-7]  # those that leave room for a span before them


def position_at(joint_window: np.ndarray, age: ArrayLike) -> np.ndarray:
    """The joints `age` seconds before the frame. Several ages give a row each."""
    place = np.interp(age, AGES, _ROWS)  # type: ignore[arg-type]
    row = place.astype(np.intp)
    before = joint_window.take(row, axis=0)
    return before + (joint_window.take(row + 1, axis=0, mode="clip") - before) * (place - row)[..., None]


def velocity_at(joint_window: np.ndarray, lag: ArrayLike, span: float) -> np.ndarray:
    """The mean velocity over the `span` seconds that end `lag` before the frame. Several give a row each."""
    span = max(span, STEP_S)
    ends = position_at(joint_window, np.add.outer((0.0, span), lag))
    return (ends[0] - ends[1]) / span


def velocities(joint_window: np.ndarray, span: float) -> np.ndarray:
    """`velocity_at` each of LAGS."""
    earlier = np.minimum(np.arange(len(LAGS)) + max(span / STEP_S, 1), len(AGES) - 1.000001)
    rows = earlier.astype(int)
    before = joint_window[rows] + (joint_window[rows + 1] - joint_window[rows]) * (earlier - rows)[:, None]
    return (joint_window[: len(LAGS)] - before) / ((earlier - np.arange(len(LAGS))) * STEP_S)[:, None]


def lag_estimator(memory_s: float | None = None) -> LagEstimator:
    """One whose lags are LAGS."""
    return LagEstimator(LAGS[-1], STEP_S, memory_s, LAGS[0])
