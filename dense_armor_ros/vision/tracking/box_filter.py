"""A constant-velocity Kalman filter for one box."""

import math
from typing import NamedTuple

import numpy as np

from dense_armor_ros.vision.tracking.track import Box

# Deviations, as shares of the box's size.
_JITTER = 0.1
_LEEWAY = 0.25  # of a sighting that may still belong to the track
_ACCELERATION = 0.04  # a frame squared
_FIRST_SPEED = 0.5  # a frame


class BoxFilter(NamedTuple):
    """Centre and velocity, in pixels and frames. Both axes share one 2x2 covariance; the size is smoothed."""

    x: float
    y: float
    width: float
    height: float
    vx: float
    vy: float
    place_variance: float
    covariance: float
    speed_variance: float

    @classmethod
    def of(cls, box: Box) -> "BoxFilter":
        left, top, width, height = box
        area = _area(width, height)
        x, y = left + width / 2, top + height / 2
        return cls(x, y, width, height, 0.0, 0.0, _JITTER**2 * area, 0.0, _FIRST_SPEED**2 * area)

    @property
    def box(self) -> Box:
        return self.x - self.width / 2, self.y - self.height / 2, self.width, self.height

    @property
    def gate_variance(self) -> float:
        """Of the centre of a sighting that belongs to this track."""
        return self.place_variance + _LEEWAY**2 * _area(self.width, self.height)

    def predicted(self, frames: float, motion: np.ndarray | None = None) -> "BoxFilter":
        """Some `frames` later, as seen after the camera's 2x3 `motion`."""
        x, y, width, height, vx, vy, place, shared, speed = self
        if motion is not None:
            x, y = (motion @ (x, y, 1)).tolist()
        drift = _ACCELERATION**2 * _area(width, height) * frames
        place += frames * (2 * shared + frames * (speed + drift / 3))
        shared += frames * (speed + drift / 2)
        return BoxFilter(
            x + vx * frames, y + vy * frames, width, height, vx, vy, place, shared, speed + drift
        )

    def corrected(self, box: Box, doubt: float = 1.0, resizing: float = 0.4) -> "BoxFilter":
        """After a sighting `doubt` times as uncertain as a clean one. `resizing` is its size's weight."""
        x, y, width, height, vx, vy, place, shared, speed = self
        dx, dy = box[0] + box[2] / 2 - x, box[1] + box[3] / 2 - y
        total = place + (doubt * _JITTER) ** 2 * _area(width, height)
        place_gain, speed_gain = place / total, shared / total
        return BoxFilter(
            x + place_gain * dx,
            y + place_gain * dy,
            width + resizing * (box[2] - width),
            height + resizing * (box[3] - height),
            vx + speed_gain * dx,
            vy + speed_gain * dy,
            place * (1 - place_gain),
            shared * (1 - place_gain),
            speed - speed_gain * shared,
        )

    def mismatch(self, box: Box) -> float:
        """The squared Mahalanobis distance to a box, plus a term for a change of size."""
        dx, dy = box[0] + box[2] / 2 - self.x, box[1] + box[3] / 2 - self.y
        growth = math.log(box[2] / self.width) ** 2 + math.log(box[3] / self.height) ** 2
        return (dx * dx + dy * dy) / self.gate_variance + 4 * growth


def _area(width: float, height: float) -> float:
    return max(width * height, 64.0)  # tiny things may still move several pixels a frame
