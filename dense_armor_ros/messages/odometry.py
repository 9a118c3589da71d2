"""A mobile base's speeds, from its twist or, where the driver leaves that empty, from its pose."""

import cmath
import math
from typing import NamedTuple

from dense_armor_ros.frames.encodings import Bytes
from dense_armor_ros.messages.cdr import Reader
from dense_armor_ros.messages.standard import Header

_COVARIANCE = 36  # float64s
# A pose that steps further than this allows was corrected or reset.
_JUMP_M, _TOP_SPEED_M_S = 0.2, 5.0
_JUMP_RAD, _TOP_TURN_RAD_S = 0.3, 10.0
_LEAST_INTERVAL_S = 1e-3
_FARTHEST_M = 1e12
_MOVED_M = _MOVED_RAD = 0.1  # further than a standing base's pose wanders

Twist = tuple[float, float, float]  # forward and sideways in m/s, turn in rad/s


class PlanarPose(NamedTuple):
    place: complex
    heading: float


def read_odometry(data: Bytes) -> tuple[PlanarPose, Twist]:
    reader = Reader(data)
    Header.read(reader)
    reader.blob()  # child_frame_id
    values = reader.numbers("d", 7 + _COVARIANCE + 6)
    (east, north, _, x, y, z, w), (forward, sideways, _, _, _, turn) = values[:7], values[-6:]
    heading = math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
    return PlanarPose(complex(east, north), heading), (forward, sideways, turn)


class BaseSpeed:
    """One odometry topic. The linear and the angular twist are each believed once they have had a value."""

    def __init__(self) -> None:
        self.from_pose = False  # whether the base has clearly moved without its twist saying so
        self._has_linear = self._has_angular = False
        self._last: tuple[PlanarPose, float, float] | None = None
        self._derived: Twist | None = None
        self._travel, self._turn = 0j, 0.0

    def twist(self, pose: PlanarPose, given: Twist, stamp: float, arrival: float) -> Twist:
        self._has_linear |= abs(given[0]) > 0 or abs(given[1]) > 0
        self._has_angular |= abs(given[2]) > 0
        known = all(abs(value) < _FARTHEST_M for value in (pose.place.real, pose.place.imag, pose.heading))
        if (self._has_linear and self._has_angular) or not known:
            return given
        self._follow(pose, stamp, arrival)
        self.from_pose |= not self._has_linear and abs(self._travel) > _MOVED_M
        self.from_pose |= not self._has_angular and abs(self._turn) > _MOVED_RAD
        derived = self._derived or given
        forward, sideways, _ = given if self._has_linear else derived
        return forward, sideways, (given if self._has_angular else derived)[2]

    def _follow(self, pose: PlanarPose, stamp: float, arrival: float) -> None:
        if self._last is not None:
            last, last_stamp, last_arrival = self._last
            interval = stamp - last_stamp if stamp > last_stamp else arrival - last_arrival
            if 0 <= interval < _LEAST_INTERVAL_S:
                return
            turn = math.remainder(pose.heading - last.heading, math.tau)
            # Forward + i sideways, as the base saw the step from halfway.
            travel = (pose.place - last.place) * cmath.exp(-1j * (last.heading + turn / 2))
            plausible = abs(travel) < _JUMP_M + _TOP_SPEED_M_S * interval
            if interval > 0 and plausible and abs(turn) < _JUMP_RAD + _TOP_TURN_RAD_S * interval:
                self._derived = travel.real / interval, travel.imag / interval, turn / interval
                self._travel, self._turn = self._travel + travel, self._turn + turn
        self._last = pose, stamp, arrival
