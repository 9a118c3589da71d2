"""A familiar picture at the wrong pose."""

import math
from dataclasses import dataclass

import numpy as np

from dense_armor_ros.monitor.channels.base import Channel, Reading, unavailable
from dense_armor_ros.monitor.channels.sustained import SustainedMinimum
from dense_armor_ros.monitor.model.observation import Evidence, watched_cells
from dense_armor_ros.monitor.training.training_set import TrainingSet

_DIMENSIONS = 48
_NEIGHBOURS = 24
_SHARED_ERROR = 0.3  # of the usual covariance of the errors, that is added to the neighbours' own
_LEAST_ERROR = 0.012  # in placed units, in which the learned poses spread by 1
_PARKED_SHARE = 0.3  # of the widest joint's spread: a narrower one was not seen to move
_PARKED_REACH = 0.15  # in placed units: once such a joint is this far off, no picture is known
_SUSTAIN_S = 0.3  # for a moment, another pose can look the more alike by chance
_FALSE_ALARM_S = 3600.0


@dataclass(eq=False)
class WrongPose(Channel):
    """Reads the Mahalanobis distance of the joints from the poses of the most similar keyframes.

    It shrinks as the picture grows unfamiliar: a robot that really is somewhere new resembles nothing.
    """

    name = "pose"
    cause = "joint_mismatch"
    floor = 6.0
    margin = 2.0

    joint_names: tuple[str, ...]  # the placed joints
    judged: np.ndarray  # bool for each of them
    cells: np.ndarray  # the watched share of each
    mean_look: np.ndarray
    axes: np.ndarray
    looks: np.ndarray  # of the keyframes, along `axes`
    places: np.ndarray
    covariance: np.ndarray  # that is added to the neighbours' own
    usual_distance: float = 1.0  # squared, from a look to the nearest of another pass
    threshold: float = floor

    def __post_init__(self) -> None:
        if self.judged.shape != (len(self.joint_names),) or self.judged.dtype != bool:
            raise ValueError("the pose channel's joints differ from their names")
        self._sustained = SustainedMinimum(_SUSTAIN_S)
        self._value, self._joint, self._squares = 0.0, "", np.square(self.looks).sum(axis=1)
        self._reach = np.where(self.judged, np.inf, np.abs(self.places).max(axis=0) + _PARKED_REACH)

    @classmethod
    def fit(cls, training: TrainingSet) -> "WrongPose | None":
        joints, keyframes = training.mount.joints, training.keyframes
        if joints is None or not (joints.moves_view & (joints.weights > 0)).any():
            return None
        rows = zip(keyframes["pose"], keyframes["joint_window"], strict=True)
        places = np.array([joints.place(pose, window, joints.lag) for pose, window in rows], np.float32)
        spread, placed = places.std(axis=0), joints.weights > 0
        judged = joints.moves_view[placed] & (spread >= _PARKED_SHARE * spread.max())
        cells = watched_cells(training.watched).ravel()
        flat = keyframes["look"].reshape(len(places), -1) * cells
        mean = flat.mean(axis=0)
        axes = np.linalg.eigh((flat - mean).T @ (flat - mean))[1][:, -_DIMENSIONS:].copy()
        names = tuple(np.array(joints.names)[placed].tolist())
        channel = cls(names, judged, cells, mean, axes, (flat - mean) @ axes, places, np.eye(judged.sum()))
        found = [
            channel._neighbours(each, training.passes.exclusion(row) * 1e3) for row, each in enumerate(flat)
        ]
        errors = places[:, judged] - np.array([each[0] for each in found])
        channel.usual_distance = float(np.median([each[2] for each in found]))
        channel.covariance = _SHARED_ERROR * errors.T @ errors / len(errors) + _LEAST_ERROR**2 * np.eye(
            judged.sum()
        )
        readings = [
            channel._sustained(t, channel._distance(place[None], *each)[0])
            for t, place, each in zip(training.clock.tolist(), places, found, strict=True)
        ]
        channel.threshold = max(
            cls.floor, cls.margin * training.threshold(np.array(readings), _FALSE_ALARM_S)
        )
        return channel.fresh()

    @property
    def own_threshold(self) -> float:
        return self.threshold

    def read(self, evidence: Evidence) -> Reading:
        if evidence.places is None:
            if not evidence.timing.passing:
                self._value, self._sustained = 0.0, SustainedMinimum(_SUSTAIN_S)
                return unavailable(evidence.timing.trouble or "the joints do not arrive")
            return Reading(self._value, detail=self._joint)
        distance, known = 0.0, (np.abs(evidence.places[0]) <= self._reach).all()
        if known:
            look = evidence.measurements.look.ravel() * self.cells
            distance, self._joint = self._distance(evidence.places, *self._neighbours(look))
        self._value = self._sustained(evidence.t, distance)
        return Reading(self._value, detail=self._joint, inconclusive=not known)

    def _neighbours(
        self, look: np.ndarray, excluded: np.ndarray | float = 0.0
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """The mean and covariance of the most similar keyframes' poses, and the nearest one's distance."""
        centred = look - self.mean_look
        distances = self._squares - 2 * (self.looks @ (centred @ self.axes)) + (centred @ centred + excluded)
        near = np.argpartition(distances, min(_NEIGHBOURS, len(distances) - 1))[:_NEIGHBOURS]
        distances = np.maximum(distances[near], 1.0)
        weights, places = np.square(distances.min() / distances), self.places[near][:, self.judged]
        weights /= weights.sum()
        mean = weights @ places
        return mean, (places - mean).T * weights @ (places - mean), float(distances.min())

    def _distance(
        self, places: np.ndarray, mean: np.ndarray, covariance: np.ndarray, nearest: float
    ) -> tuple[float, str]:
        """Of the closest of `places`, and the joint that alone explains most of it."""
        strangeness = (nearest / self.usual_distance + 1) / 2
        precision = np.linalg.inv(covariance + strangeness**2 * self.covariance)
        errors = places[:, self.judged] - mean
        pulls = errors @ precision
        squares = (pulls * errors).sum(axis=1)
        best = squares.argmin()
        joint = np.flatnonzero(self.judged)[(pulls[best] ** 2 / precision.diagonal()).argmax()]
        return math.sqrt(max(squares[best], 0.0)), self.joint_names[joint]
