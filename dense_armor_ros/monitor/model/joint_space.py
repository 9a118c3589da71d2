"""What the joints mean for this camera: their lag, their scales, and which of them set the view."""

import math
from dataclasses import dataclass

import numpy as np

from dense_armor_ros.monitor.model.speed_metric import SpeedMetric
from dense_armor_ros.sync.joint_window import AGES, LAGS, STEP_S, position_at, velocities, velocity_at
from dense_armor_ros.sync.lag import LagEstimator
from dense_armor_ros.sync.timeline import ODOMETRY_JOINTS


@dataclass(frozen=True, eq=False)
class JointSpace:
    names: tuple[str, ...]
    lag: float
    metric: SpeedMetric
    explained: float  # 0..1: the share of the variance in picture motion that the joints account for
    centre: np.ndarray
    weights: np.ndarray  # per unit of each joint; 0 where its position says nothing of the view
    tolerances: np.ndarray  # per placed joint: how far apart alike pictures put it; inf if it never moved

    def __post_init__(self) -> None:
        per_joint = {self.centre.shape, self.weights.shape, self.metric.axes.shape[:-1]}
        if per_joint != {(len(self.names),)} or self.tolerances.shape != (np.sum(self.weights > 0),):
            raise ValueError("the joints' arrays differ in length")
        if not AGES[0] <= self.lag <= AGES[-1] or self.metric.rest < 0:
            raise ValueError("the joints' lag or scale is out of range")

    @property
    def has_pose(self) -> bool:
        return bool(self.weights.any())

    def place(self, pose: np.ndarray, joint_window: np.ndarray, lag: float) -> np.ndarray:
        """The pose that the picture shows, scaled so that distances mean something."""
        return ((pose + position_at(joint_window, lag) - self.centre) * self.weights)[self.weights > 0]

    def errors(self, pose: np.ndarray, joint_window: np.ndarray, others: np.ndarray) -> np.ndarray:
        """How near each age's pose is to any of the placed `others`, in the worst joint's tolerance."""
        places = ((pose + joint_window - self.centre) * self.weights).T[self.weights > 0]
        gaps = np.abs(places[:, None] - others[..., None]) / self.tolerances[:, None, None]
        return gaps.max(axis=0).min(axis=0)

    @classmethod
    def fit(
        cls,
        names: tuple[str, ...],
        poses: np.ndarray,
        joint_windows: np.ndarray,
        spans: np.ndarray,
        motions: np.ndarray,
        twins: np.ndarray,
    ) -> "JointSpace":
        """`twins` holds, for each sample, the row of the most similar picture from another time."""
        at_lags = np.array(list(map(velocities, joint_windows, spans)))
        smooth = (np.abs(at_lags) <= _jump_speeds(at_lags)).all(axis=(1, 2))
        smooth &= motions <= 2 * np.minimum(motions[5:], motions[:-5]).max(initial=0)
        smooth |= smooth.mean() < 0.6  # then such spikes are the work itself
        lag, explained = _find_lag(at_lags[smooth], motions[smooth])
        at_lag = np.array(
            [
                velocity_at(joint_window, lag, span)
                for joint_window, span in zip(joint_windows, spans, strict=True)
            ]
        )
        poses = poses + np.array([position_at(joint_window, lag) for joint_window in joint_windows])
        wheels = np.array([name in ODOMETRY_JOINTS or "wheel" in name.lower() for name in names])
        metric = SpeedMetric.fit(at_lag[smooth], motions[smooth])
        return cls(names, lag, metric, explained, poses.mean(axis=0), *_pose_weights(poses, twins, wheels))


def _jump_speeds(at_lags: np.ndarray) -> np.ndarray:
    """For each joint, the speed beyond which it has not moved but jumped, as at a splice in a recording."""
    kept_up = np.minimum(np.abs(at_lags[:, 3]), np.abs(at_lags[:, 12])).max(axis=0)  # a jump is briefer
    return 3 * np.maximum(kept_up, np.quantile(kept_up, 0.75))


def jumps(joint_windows: np.ndarray, spans: np.ndarray, lag: float) -> np.ndarray:
    """Which samples caught a joint in a jump."""
    at_lags = np.array(list(map(velocities, joint_windows, spans)))
    return (np.abs(at_lags[:, np.abs(LAGS - lag) < 0.1]) > _jump_speeds(at_lags)).any(axis=(1, 2))


def _find_lag(at_lags: np.ndarray, motions: np.ndarray) -> tuple[float, float]:
    """The metric needs the lag and the lag the metric: try several starts, and keep the best pair."""
    best = 0.0, 0.0
    for start in range(3, len(LAGS), 8):
        metric = SpeedMetric.fit(at_lags[:, start], motions)
        estimator = LagEstimator(LAGS[-1], STEP_S)
        columns = np.searchsorted(LAGS, estimator.lags - STEP_S / 2).clip(max=len(LAGS) - 1)
        expected = np.sqrt(np.hypot(metric(at_lags), metric.rest))[:, columns] * (
            estimator.lags > LAGS[0] - 0.01
        )
        for seen, row in zip(np.sqrt(motions).tolist(), expected, strict=True):
            estimator.add(seen, row, 1.0)
        fit = float(estimator.correlation.max()) ** 2
        if not math.isnan(estimator.lag) and fit > best[1]:
            best = max(estimator.lag, LAGS[0]), fit
    return best


def _pose_weights(poses: np.ndarray, twins: np.ndarray, wheels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A joint sets the view if pictures that look alike agree on it. Wheel angles do not."""
    spread, errors = poses.std(axis=0), np.abs(poses - poses[twins])
    by_chance = np.abs(poses - np.random.default_rng(0).permutation(poses)).mean(axis=0)
    telling = (spread > 0) & (errors.mean(axis=0) < 0.75 * by_chance) & ~wheels
    if not telling.any():
        return np.zeros(len(spread)), np.zeros(0)
    typical = np.quantile(spread[telling], 0.75)
    # A joint that barely moved must not count its noise as a change of pose, but a real move is one.
    parked = (spread < 0.15 * typical) & ~wheels
    weights = np.where(telling, 1 / np.maximum(spread, 0.15 * typical), parked / (0.5 * typical))
    weights /= np.linalg.norm(weights * spread)
    tolerances = np.where(telling, np.maximum(np.quantile(errors, 0.95, axis=0), 0.05 * typical), np.inf)
    return weights, tolerances[weights > 0] * weights[weights > 0]
