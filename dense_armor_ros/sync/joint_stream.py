"""One publisher's joints: its clock, and its positions made continuous."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from dense_armor_ros.sync.clock import StreamClock
from dense_armor_ros.sync.clock_offset import ClockOffset
from dense_armor_ros.sync.joint_history import LEAST_SPACING_S, JointHistory
from dense_armor_ros.sync.joint_jumps import LEAST_JUMP, FlipDetector, renumbered

_LARGEST = 1e15  # beyond this a value is garbage, and sums of it would overflow


class JointMessage(NamedTuple):
    """A `JointState`. Arrays that are empty, or do not match the names, count as not given."""

    names: tuple[str, ...]
    positions: Sequence[float]
    velocities: Sequence[float]
    stamp: float
    arrival: float
    source: str = ""  # its topic


def _largest(values: np.ndarray) -> float:
    """The greatest magnitude, NaN if any is. For a few values, `argmax` is far cheaper than `max`."""
    sizes = np.abs(values)
    return sizes[sizes.argmax()]


class JointStream:
    """The messages on one topic that name one set of joints."""

    def __init__(self, source: str, names: tuple[str, ...]) -> None:
        self.source, self.names = source, names
        self.columns = {name: column for column, name in enumerate(names)}
        self.clock = StreamClock(batched=True)
        self.offset = ClockOffset()
        self.history = JointHistory(len(names))
        self.flips = FlipDetector(len(names))
        self.known = np.zeros(len(names), bool)  # joints that have ever had a value
        self.leap = (-math.inf, -math.inf)  # (time, arrival) at which the stamps last leapt
        self.looped_at = -math.inf  # arrival of the frame at which a leap proved to be a loop
        self.excused = -math.inf  # silence counts from this arrival time at the earliest
        self._last = np.zeros(len(names))
        self._rates = np.full(len(names), math.nan)
        self._complete = False  # whether the last message had a value for every joint
        self._heard = np.full(len(names), -math.inf)  # kept up only while messages are incomplete
        self._taken_at = -math.inf
        self._has_positions = self._has_velocities = False  # whether one has ever been other than 0

    def add(self, message: JointMessage, order: np.ndarray, pace: float) -> bool:
        """Take a message whose values at `order` are ours. True if it makes a joint known."""
        _, positions, velocities, stamp, arrival, _ = message
        t = self.clock.place(stamp, arrival, pace)
        if self.clock.leapt:
            self.leap = (t, arrival)
        dt = t - self.history.newest
        if dt < LEAST_SPACING_S and not self.clock.unstamped:
            return False
        if not self._has_positions:
            # Drivers without encoders fill the positions with zeros.
            self._has_positions = any(abs(position) > 0 for position in positions)
            self._has_velocities |= any(abs(velocity) > 0 for velocity in velocities)
            positions = () if self._has_velocities and not self._has_positions else positions
        new = self._pick(positions, order)
        news = False
        if not (self._complete and _largest(new) < _LARGEST):
            new, news = self._fill_in(new, self._pick(velocities, order), dt, arrival)
        if len(self.history) and _largest(new - self._last) > LEAST_JUMP:
            self._bridge_jumps(new, t, dt)
        self.history.add(t, new)
        self._last, self._taken_at = new, arrival
        return news

    def silence(self, name: str, arrival: float) -> float:
        """Seconds since this joint last had a value."""
        if self._complete:
            return arrival - max(self.clock.arrival, self.excused)
        return arrival - max(self._heard[self.columns[name]], self.excused)

    def heard(self, arrival: float, timeout: float) -> Sequence[str]:
        """The joints that have a value, and are not silent."""
        patience = self.clock.patience(timeout)
        if self._complete:
            return self.names if self.silence(self.names[0], arrival) <= patience else ()
        return [name for name in compress(self.names, self.known) if self.silence(name, arrival) <= patience]

    def _pick(self, values: Sequence[float], order: np.ndarray) -> np.ndarray:
        return np.asarray(values, float)[order] if len(values) else np.full(len(order), math.nan)

    def _fill_in(
        self, new: np.ndarray, rates: np.ndarray, dt: float, arrival: float
    ) -> tuple[np.ndarray, bool]:
        """Integrate velocity where there is no position; with neither, coast for one message, then hold."""
        given, rated = np.abs(new) < _LARGEST, np.abs(rates) < _LARGEST
        rates = np.where(rated, rates, math.nan)
        speeds = np.where(rated, np.where(np.isnan(self._rates), rates, (rates + self._rates) / 2), 0.0)
        if self._complete:
            self._heard[:] = self._taken_at
            speeds = np.where(rated, speeds, self.history.velocity())
        span = min(dt, self.clock.patience(1.0)) if len(self.history) else 0.0
        new = np.where(given, new, self._last + speeds * span)
        first = (given | rated) & ~self.known
        news = bool(first.any())
        if news:
            self.history.shift(np.where(first, new - self._last, 0.0))
            self._last = np.where(first, new, self._last)
            self.known |= first
        self._heard[given | rated] = arrival
        self._rates, self._complete = rates, bool(given.all())
        return new, news

    def _bridge_jumps(self, new: np.ndarray, t: float, dt: float) -> None:
        period = self.clock.period if self.clock.period > LEAST_SPACING_S else LEAST_SPACING_S
        # Unstamped messages in one batch share a time, but not a position.
        elapsed = max(dt, period) if self.clock.unstamped else dt
        self.flips.add(self._last, new, t, elapsed)
        jumped = renumbered(self._last, new, elapsed, period, self.history)
        moved = self.history.velocity() * min(dt, 2 * period) if jumped.any() else 0.0
        if t < self.flips.until:
            jumped, moved = jumped | self.flips.joints, np.where(self.flips.joints, 0.0, moved)
        if jumped.any():
            self.history.shift(np.where(jumped, new - self._last - moved, 0.0))
