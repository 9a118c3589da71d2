"""The picture motion that a joint velocity leads us to expect near a pose."""

from typing import NamedTuple

import numpy as np

from dense_armor_ros.monitor.model.speed_metric import SpeedMetric

_NEIGHBOURS = 40
_NEIGHBOURS_IN_POSE = 100


class Motion(NamedTuple):
    """In picture widths a second, averaged over the watched part of the picture."""

    seen: float
    expected: float
    gain: float  # how much more than on average the joints move the picture near this pose
    least: float  # what slow and fast neighbours showed, scaled to this speed
    most: float
    unsensed: float  # what moves near this pose without the joints: a gripper that reports nothing
    slack: float  # motion that means nothing
    agreement: float  # cosine between the flow and its prediction, weighted by how predictable it is here
    familiarity: float  # 0..1: 1 at speeds that learning covered


class ExpectedMotion:
    """Scales the motion of remembered moments, near in pose and in direction, to the present speed."""

    def __init__(
        self, metric: SpeedMetric, velocities: np.ndarray, flows: np.ndarray, watched: np.ndarray
    ) -> None:
        self.metric = metric
        self._weights = (watched / max(watched.sum(), 1e-6)).astype(np.float32).ravel()
        self._flows = flows.reshape(len(flows), -1)
        self._flow_lengths = np.linalg.norm(self._flows, axis=1) + np.float32(1e-9)
        self._watched_values = np.repeat(self._weights > 0, 2)
        motions, speeds = self.amount(flows), metric(velocities)
        usual = float(np.quantile(speeds, 0.8)) + 1e-9
        self.slack = max(metric.rest, 0.05 * usual, 2e-4)
        self._headings = (velocities @ metric.axes / (speeds[:, None] + 0.2 * usual)).astype(np.float32)
        self._gains = np.maximum(motions - metric.rest, 0.1 * motions) / (speeds + 0.02 * usual)
        self._surplus = np.maximum(motions - 4 * speeds, 0)
        self._fastest = np.quantile(np.abs(velocities), 0.999, axis=0)
        # A joint that stood still in learning may twitch without being called new.
        self._familiar = np.maximum(self._fastest, 0.15 * np.quantile(self._fastest, 0.75)) + 1e-9

    def amount(self, flow: np.ndarray) -> np.ndarray:
        """The mean length of a flow, or of each of several."""
        lengths = np.abs(flow.view(np.complex64))
        return lengths.reshape(*flow.shape[:-3], -1) @ self._weights

    def sure_speeds(self, velocities: np.ndarray) -> np.ndarray:
        """The metric, with no joint taken for faster than learning saw it."""
        return self.metric(np.minimum(np.maximum(velocities, -self._fastest), self._fastest))

    def compare(self, flow: np.ndarray, velocities: np.ndarray, pose_distances: np.ndarray) -> Motion:
        """`velocities` are those at the lag, and a little before and after it."""
        speeds, sure = self.metric(velocities).tolist(), self.sure_speeds(velocities).tolist()
        heading = (velocities[0] @ self.metric.axes / (speeds[0] + 1e-12)).astype(np.float32)
        cosines = self._headings @ heading
        near = _smallest(pose_distances - 4 * cosines, _NEIGHBOURS)
        count = len(near)
        low, middle, high = np.sort(self._gains[near])[[count // 6, count // 2, -1 - count // 6]].tolist()
        seen, most = float(self.amount(flow)), max(high, 0.5) * max(speeds)
        unsensed = 0.0
        if seen > most:
            unsensed = float(np.sort(self._surplus[_smallest(pose_distances, _NEIGHBOURS_IN_POSE)])[-2])
        overspeed = float((np.abs(velocities[0]) / self._familiar).max())
        return Motion(
            seen,
            middle * sure[0],
            middle,
            low * min(sure),
            most,
            unsensed,
            self.slack,
            self._agreement(flow, cosines[near], near),
            min(max(2.25 - overspeed, 0.0), 1.0),
        )

    def _agreement(self, flow: np.ndarray, cosines: np.ndarray, near: np.ndarray) -> float:
        """Compare with the flows of the neighbours that moved the same way."""
        seen = flow.ravel() * self._watched_values
        alike = self._flows[near] @ seen / self._flow_lengths[near]
        return float(np.maximum(cosines, 0) @ alike / (len(near) * np.sqrt(seen @ seen) + 1e-9))


def _smallest(values: np.ndarray, count: int) -> np.ndarray:
    count = min(count, len(values) // 2)
    return np.argpartition(values, count)[:count]
