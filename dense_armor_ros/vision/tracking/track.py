"""What a tracker is told, and what it says, of one object."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

Box = tuple[float, float, float, float]  # left, top, width, height


class Sighting(NamedTuple):
    box: Box
    outline: np.ndarray = np.empty((0, 1, 2), np.int32)  # empty for a given box, which never merges or splits
    solid: bool = True  # False if it may be the gap that an object left; such a sighting starts no track

    @classmethod
    def of(cls, outline: np.ndarray, solid: bool = True) -> "Sighting":
        left, top, width, height = cv2.boundingRect(outline)
        return cls((left, top, width, height), outline, solid)

    @classmethod
    def joining(cls, parts: Sequence["Sighting"]) -> "Sighting":
        return cls.of(np.concatenate([each.outline for each in parts]), any(each.solid for each in parts))


@dataclass(frozen=True)
class Track:
    """One object, in pixels of the frame.

    >>> track = Track(7, box=(10, 20, 8, 30), velocity=(3, 4), angle=90, lengths=(15, 4))
    >>> track.center, track.speed, [(round(x), round(y)) for x, y in track.axes]
    ((14.0, 35.0), 5.0, [(0, 15), (-4, 0)])
    """

    id: int
    box: Box
    velocity: tuple[float, float] = (0.0, 0.0)  # pixels a second; a frame, if frames carry no time
    angle: float = 0.0  # of the long principal axis: degrees from +x towards +y, in (-90, 90]
    lengths: tuple[float, float] = (0.0, 0.0)  # the long and the short half axis: two deviations each
    age: int = 0  # frames since it was first seen
    missed: int = 0  # frames since it was last seen; the box is then a prediction

    @property
    def center(self) -> tuple[float, float]:
        left, top, width, height = self.box
        return left + width / 2, top + height / 2

    @property
    def speed(self) -> float:
        return math.hypot(*self.velocity)

    @property
    def axes(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The long and the short half axis, as vectors from the centre."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        long, short = self.lengths
        return (long * cos, long * sin), (-short * sin, short * cos)
