"""The latest position, velocity and effort of each joint, from any number of publishers."""

import math
from collections.abc import Callable, Sequence

from dense_armor_ros.errors import InputError
from dense_armor_ros.learning.named import Named
from dense_armor_ros.sync.joint_set import MAX_JOINTS

SETTLE_S = 1.0  # in which every publisher is heard, since a step's first input fixes its names
_LEAST_STEP_S = 0.002  # over which a velocity is taken from positions
_LONGEST_STEP_S = 2.0


class LatestJoints:
    """Merges messages by joint name. The publisher with the most joints sets the pace."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self._note = note
        # Input -> joint -> (value, arrival)
        self._fields: dict[str, dict[str, tuple[float, float]]] = {
            "joints": {},
            "velocities": {},
            "efforts": {},
        }
        self._names: dict[str, tuple[str, ...]] = {}
        self._before: dict[str, tuple[float, float, float]] = {}  # position, stamp, arrival
        self._pacer, self._pacer_width = "", 0
        self._first_arrival = math.inf

    def add(
        self,
        names: Sequence[str],
        positions: Sequence[float],
        velocities: Sequence[float],
        efforts: Sequence[float],
        stamp: float,
        arrival: float,
    ) -> bool:
        """Take a message. True if the joints are now due to be read."""
        if any(
            len(field) + sum(name not in field for name in names) > MAX_JOINTS
            for field in self._fields.values()
        ):
            raise InputError(f"more than {MAX_JOINTS} joints: publish those that matter on their own topic")
        self._first_arrival = min(self._first_arrival, arrival)
        if not len(velocities) or any(map(math.isnan, velocities)):
            given = velocities if len(velocities) else [math.nan] * len(names)
            velocities = [
                self._derivative(name, position, stamp, arrival) if math.isnan(velocity) else velocity
                for name, position, velocity in zip(names, positions, given, strict=False)
            ] or given
        for (key, field), values in zip(self._fields.items(), (positions, velocities, efforts), strict=True):
            for name, value in zip(names, values, strict=False):
                if math.isfinite(value):
                    if name not in field and self._names.pop(key, ()):
                        self._note(f"the joint {name} came late: steps that have begun to learn leave it out")
                    field[name] = value, arrival
        if len(names) > self._pacer_width:
            self._pacer, self._pacer_width = min(names), len(names)
        return self._pacer in names and arrival - self._first_arrival >= SETTLE_S

    def read(self, key: str, since: float) -> Named:
        """One input's values, by sorted name; NaN for a joint that has not been heard `since` then."""
        field = self._fields[key]
        if not field:
            held = ", ".join(name for name, values in self._fields.items() if values) or "none"
            raise InputError(f"the joint messages leave the input {key} empty. They fill: {held}.")
        if key not in self._names:
            self._names[key] = tuple(sorted(field))
        names = self._names[key]
        return Named(
            names, [value if at >= since else math.nan for value, at in map(field.__getitem__, names)]
        )

    def _derivative(self, name: str, position: float, stamp: float, arrival: float) -> float:
        if not math.isfinite(position):
            return math.nan
        before, stamped, arrived = self._before.setdefault(name, (position, stamp, arrival))
        step = stamp - stamped or arrival - arrived
        if 0 <= step < _LEAST_STEP_S:
            return math.nan
        self._before[name] = position, stamp, arrival
        return (position - before) / step if 0 < step < _LONGEST_STEP_S else math.nan
