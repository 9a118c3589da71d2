"""Whether recordings give their joints in the same unit, by how fast these move beside the picture."""

from typing import NamedTuple

import numpy as np

from dense_armor_ros.monitor.inputs.sample import Columns
from dense_armor_ros.sync.joint_window import velocity_at

_SPAN_S, _BRISK_QUANTILE = 0.2, 0.9
_LEAST_SPEED = 0.05  # of a joint's unit a second; less may be its encoder's noise
_OTHER_UNIT_FACTOR, _LIKE_FLOW_FACTOR = 20.0, 3.0  # a radian has 57 degrees


class Pace(NamedTuple):
    """How fast each joint and the picture move in brisk work."""

    joints: np.ndarray
    flow: float

    @classmethod
    def of(cls, keyframes: Columns, rows: np.ndarray) -> "Pace":
        speeds = np.abs([velocity_at(window, 0.0, _SPAN_S) for window in keyframes["joint_window"][rows]])
        flows = np.abs(keyframes["flow"][rows]).mean(axis=(1, 2, 3))
        return cls(np.quantile(speeds, _BRISK_QUANTILE, axis=0), float(np.quantile(flows, _BRISK_QUANTILE)))

    def other_unit_factor(self, usual: "Pace") -> float | None:
        """How many times as fast the joints are, if that is far more or less and the pictures move alike."""
        moving = np.minimum(self.joints, usual.joints) > _LEAST_SPEED
        if not moving.any() or max(self.flow, usual.flow) > _LIKE_FLOW_FACTOR * min(self.flow, usual.flow):
            return None
        factor = float(np.median(self.joints[moving] / usual.joints[moving]))
        return factor if max(factor, 1 / factor) > _OTHER_UNIT_FACTOR else None
