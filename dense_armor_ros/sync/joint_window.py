"""A joint window holds the joints at fixed ages before a frame, so that any lag can be tried on it later."""

import numpy as np

from dense_armor_ros.sync.lag import LagEstimator

STEP_S = 0.04
AGES = np.arange(-3, 46) * STEP_S
LAGS = AGES[:-7]  # those that leave room for a span before them


def position_at(joint_window: np.ndarray, age: float) -> np.ndarray:
    """The joints `age` seconds before the frame."""
    place = min(max((age - AGES[0]) / STEP_S, 0.0), len(AGES) - 1.000001)
    row = int(place)
    return joint_window[row] + (joint_window[row + 1] - joint_window[row]) * (place - row)


def velocity_at(joint_window: np.ndarray, lag: float, span: float) -> np.ndarray:
    """The mean velocity over the `span` seconds that end `lag` before the frame."""
    span = max(span, STEP_S)
    return (position_at(joint_window, lag) - position_at(joint_window, lag + span)) / span


def velocities(joint_window: np.ndarray, span: float) -> np.ndarray:
    """`velocity_at` each of LAGS."""
    earlier = np.minimum(np.arange(len(LAGS)) + max(span / STEP_S, 1), len(AGES) - 1.000001)
    rows = earlier.astype(int)
    before = joint_window[rows] + (joint_window[rows + 1] - joint_window[rows]) * (earlier - rows)[:, None]
    return (joint_window[: len(LAGS)] - before) / ((earlier - np.arange(len(LAGS))) * STEP_S)[:, None]


def lag_estimator(memory_s: float | None = None) -> LagEstimator:
    """One whose lags are LAGS."""
    return LagEstimator(LAGS[-1], STEP_S, memory_s, LAGS[0])
