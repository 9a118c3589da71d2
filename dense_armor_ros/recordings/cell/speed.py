"""A controller's speed override: the arm's program runs slower than the clock, or stands."""

import math
from collections import deque
from typing import NamedTuple

RAMP_SECONDS = 0.25  # from full speed to a standstill
_KEPT_CHANGES = 256


class _Change(NamedTuple):
    t: float
    program_time: float
    speed: float
    target: float


class SpeedOverride:
    """Program time as a function of time. The speed moves to each new scale at a constant rate.

    >>> override = SpeedOverride()
    >>> override.set(2.0, scale=0.0)
    >>> override.at(1.0), override.at(9.0)
    ((1.0, 1.0), (2.125, 0.0))
    """

    def __init__(self) -> None:
        self.scale = 1.0
        self._changes: deque[_Change] = deque(maxlen=_KEPT_CHANGES)

    def set(self, t: float, scale: float) -> None:
        """From `t` on, which is no earlier than the last change."""
        if scale != self.scale:
            self._changes.append(_Change(t, *self.at(t), scale))
            self.scale = scale

    def at(self, t: float) -> tuple[float, float]:
        """The program's time, and the share of full speed."""
        change = next((change for change in reversed(self._changes) if change.t <= t), None)
        if change is None:
            return t, 1.0
        elapsed, gap = t - change.t, change.target - change.speed
        ramping = min(elapsed, abs(gap) * RAMP_SECONDS)
        speed = change.speed + math.copysign(ramping / RAMP_SECONDS, gap)
        run = (change.speed + speed) / 2 * ramping + change.target * (elapsed - ramping)
        return change.program_time + run, speed
