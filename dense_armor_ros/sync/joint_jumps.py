"""Tells steps that no joint can make from motion, without knowing the joints' units."""

import math

import numpy as np

from dense_armor_ros.sync.joint_history import JointHistory

TURN = 2 * math.pi
LEAST_JUMP = 0.1  # a smaller step is always taken as motion
_IMPOSSIBLE_SPEED = 30.0  # radians a second
_SUSPECT_SPEED = 4.0
_FLIP_GAP_S = 1.2  # a rival publisher is noticed down to about 1 Hz
_CONFLICT_S = 3.0  # thinning can hide a known rival for this long


def unit_of(positions: np.ndarray) -> float:
    """Roughly what a radian is in these positions' unit: 1 for radians, more for degrees or ticks."""
    return max(1.0, float(np.abs(positions).max()) / TURN)


def renumbered(
    old: np.ndarray, new: np.ndarray, dt: float, period: float, history: JointHistory
) -> np.ndarray:
    """Which joints have wrapped round or had their counter reset, rather than moved, from `old` to `new`."""
    step = np.abs(new - old)
    size = np.maximum(np.abs(old), np.abs(new))
    jumped = step > min(max(_IMPOSSIBLE_SPEED * dt, LEAST_JUMP), math.pi)
    # In degrees or ticks large steps are normal; only a wrap or a reset is as large as the value itself.
    jumped &= (size <= TURN + 0.01) | (step > 0.8 * size)
    if len(history) > 1 and jumped.any():
        usual = np.abs(np.diff(history.recent(1.0), axis=0)).max(axis=0)
        jumped &= step > 1.5 * usual * max(1.0, dt / period)
    return jumped


class FlipDetector:
    """Notices positions that flip back and forth, as when two publishers on one topic disagree."""

    def __init__(self, width: int) -> None:
        self.until = -math.inf  # the conflict stands until this time
        self.joints = np.zeros(width, bool)
        self._step = np.zeros(width)
        self._at = -math.inf
        self._dwell = math.inf
        self._flips = 0

    def add(self, old: np.ndarray, new: np.ndarray, t: float, dt: float) -> None:
        """Consider one step between consecutive messages."""
        step = new - old
        for turn in (TURN, 360.0):  # a joint that rests on its wrap flips too
            step[np.abs(np.abs(step) - turn) < 0.01 * turn] = 0
        least = max(LEAST_JUMP, _SUSPECT_SPEED * min(dt, 0.1)) * max(unit_of(old), unit_of(new))
        size, dwell = np.abs(step).max(), t - self._at
        recent = dwell < _FLIP_GAP_S or t < self.until
        if size < least or (recent and size < np.abs(self._step).max() / 3):
            return
        # A gripper that snaps open and shut stays a while on both sides; a rival's value does not.
        back = np.abs(step + self._step).max() < size / 2
        self._flips = self._flips + 1 if recent and back and min(dwell, self._dwell) < 0.15 else 0
        self._step, self._at, self._dwell = step, t, dwell
        if self._flips >= 3:
            self.joints = (np.abs(step) >= least) | (self.joints & (t < self.until))
            self.until = t + _CONFLICT_S
