"""A joint window holds the joints at fixed ages before a frame, so that any lag can be tried on it later."""

import numpy as np

STEP_S = 0.04
AGES = np.arange(-3, 46) * STEP_S
LAGS = AGES[:-7]  # those that leave room for a span before them


def position_at(joint_window: np.ndarray, age: float) -> np.ndarray:
    """The joints `age` seconds before the frame."""
    place = min(max((age - AGES[0]) / STEP_S, 0.0), len(AGES) - 1.000001)
    row = int(place)
    return joint_window[row] + (joint_window[row + 1] - joint_window[row]) * (place - row)


def ages_between(youngest: float, oldest: float) -> slice:
    """The rows of a joint window for these ages."""
    first, last = (round((age - AGES[0]) / STEP_S) for age in (youngest, oldest))
    return slice(max(first, 0), last + 1)


def velocity_at(joint_window: np.ndarray, lag: float, span: float) -> np.ndarray:
    """The mean velocity over the `span` seconds that end `lag` before the frame."""
    span = max(span, STEP_S)
    return (position_at(joint_window, lag) - position_at(joint_window, lag + span)) / span


def velocities(joint_window: np.ndarray, span: float) -> np.ndarray:
    """`velocity_at` each of LAGS, with the span rounded to the window's step."""
    steps = min(max(round(span / STEP_S), 1), len(AGES) - len(LAGS))
    return (joint_window[: len(LAGS)] - joint_window[steps : steps + len(LAGS)]) / (steps * STEP_S)
