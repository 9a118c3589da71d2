"""What the joints mean for this camera: their lag, their scales, and how they move its picture."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dense_armor_ros.monitor.inputs.cell_motion import CellMotion, mean_speed
from dense_armor_ros.monitor.inputs.sample import Sample
from dense_armor_ros.monitor.model.motion.agreement import relative_doubt
from dense_armor_ros.monitor.model.motion.image_jacobian import ImageJacobian, Prediction
from dense_armor_ros.sync.joint_window import AGES, position_at, velocity_at

JITTER_S = 0.04  # the lag is known no better than this


class Motion(NamedTuple):
    """One frame's flow, beside what the joints predict."""

    cells: CellMotion
    prediction: Prediction
    jacobian: ImageJacobian
    place: np.ndarray
    velocity: np.ndarray
    coverage: float  # the share of where the robot should move that is watched
    familiarity: float  # 0..1: 1 for poses, directions and speeds that learning covered

    @property
    def seen(self) -> float:
        """In picture widths a second, averaged over the picture."""
        return float(self.cells.amount[0])

    @property
    def expected(self) -> float:
        return float(mean_speed(self.prediction.flow, self.prediction.presence)[0])


@dataclass(frozen=True, eq=False)
class JointSpace:
    names: tuple[str, ...]
    lag: float
    explained: float  # 0..1: the share of the picture's motion that the joints predict in unseen keyframes
    centre: np.ndarray
    weights: np.ndarray  # per unit of each joint; 0 where its position says nothing of the view
    jacobian: ImageJacobian | None = None  # None if no joint moves the view
    usual_doubt: float = 1.0  # the `relative_doubt` that unseen keyframes seldom exceed
    top_speed: float = 1.0  # likewise the length of the `scaled` velocity

    def __post_init__(self) -> None:
        if {self.centre.shape, self.weights.shape} != {(len(self.names),)}:
            raise ValueError("the joints' arrays differ in length")
        if not AGES[0] <= self.lag <= AGES[-1] or min(self.usual_doubt, self.top_speed) <= 0:
            raise ValueError("the joints' lag or scale is out of range")

    @property
    def has_pose(self) -> bool:
        return bool(self.weights.any())

    @property
    def moves_view(self) -> np.ndarray:
        """bool per joint."""
        return self.jacobian.scales > 0 if self.jacobian else np.zeros(len(self.names), bool)

    def place(self, pose: np.ndarray, joint_window: np.ndarray, lag: float) -> np.ndarray:
        """The pose that the picture shows, scaled so that distances mean something."""
        return self.placed(pose + position_at(joint_window, lag))

    def placed(self, poses: np.ndarray) -> np.ndarray:
        return ((poses - self.centre) * self.weights)[..., self.weights > 0]

    def places(self, sample: Sample, lag: float, jitter: float, latest: float) -> np.ndarray:
        """The place at the lag, and those that it may be if that is off by twice `jitter` or unsettled."""
        lags = [lag, lag - 2 * jitter, lag + 2 * jitter]
        if latest > lag:
            lags += [self.lag + (latest - self.lag) * step / 4 for step in range(5)]
        return self.placed(sample.pose + position_at(sample.joint_window, lags))

    def compare(self, sample: Sample, lag: float, jitter: float, watched: np.ndarray) -> Motion | None:
        """`watched` is each cell's share, and `jitter` the seconds by which the joints' timing may be off."""
        measurements, window, span = sample.measurements, sample.joint_window, sample.measurements.span
        if not (self.jacobian and span):
            return None
        place = self.place(sample.pose, window, lag + span / 2)
        velocity, later, earlier = velocity_at(window, (lag, lag - jitter, lag + jitter), span)
        expected = self.jacobian.predict(place[None], velocity[None], (later - earlier)[None] / 2)
        whole = float(expected.presence.sum())
        expected = expected._replace(presence=expected.presence * watched.ravel())
        coverage = float(expected.presence.sum()) / whole if whole else 1.0
        doubt = float(relative_doubt(expected, self.jacobian.usual_speed)[0]) / self.usual_doubt
        haste = math.hypot(*self.jacobian.scaled(velocity).tolist()) / self.top_speed
        cells = CellMotion.of(measurements._asdict(), watched)
        return Motion(
            cells,
            expected,
            self.jacobian,
            place,
            velocity,
            coverage,
            min(max(2 - max(doubt / 2, haste), 0.0), 1.0),
        )
