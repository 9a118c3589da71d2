"""Picture motion that disagrees with the joints' velocity."""

import math
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from dense_armor_ros.learning.mlp import MLP
from dense_armor_ros.monitor.channels.base import Channel, Reading, unavailable
from dense_armor_ros.monitor.model.joint_space import JITTER_S, Motion
from dense_armor_ros.monitor.model.motion.agreement import agreement, comparable, expected_speed
from dense_armor_ros.monitor.model.observation import NO_FLOW, Evidence, watched_cells
from dense_armor_ros.monitor.training.jacobian_fit import FOLDS, folds_of
from dense_armor_ros.monitor.training.motion_examples import motion_examples
from dense_armor_ros.monitor.training.training_set import TrainingSet

_STEPS, _DECAY = 1500, 0.15  # so strong a decay keeps the networks calm on work that they have not seen
_DRIFTS = np.arange(13) / 4  # log-odds that count as nothing; learning takes the least that is quiet
# Where the joints explain less of the picture than this, later work strays further than held-out keyframes.
_WELL_EXPLAINED, _LOOSE_DRIFT = 0.85, 0.5
_MOST_RISE, _MOST_FALL = 5.0, 1.0  # in a second
# Where the joints explain little or come seldom, timing is loose, and a sudden stop disagrees for a moment.
_TIMED_EXPLAINED, _LOOSE_RISE = 0.6, 3.3
_MEMORY_S = 2.0
_SURE_STEP_S = 0.4  # flow between frames further apart counts the less, the further
_FALSE_ALARM_S = 3600.0
_CEILING = 1.3  # thresholds, to which the first agreement brings the sum: a long fault clears no later
_LEAST_COVERAGE = 0.5  # with less of the robot in regions given after learning, it is out of view
_AT_WORK = 0.5  # usual speeds, at which agreement shows that a fault is over


@dataclass(eq=False)
class WrongMotion(Channel):
    """Reads a cumulative sum, in seconds, of the log-odds that flow and joints disagree.

    The odds come from a network that learned made-up jams, drags, runaways, reversals and slips.
    """

    name = "motion"
    cause = "joint_mismatch"
    floor = 1.0
    cumulative = True

    network: MLP
    drift: float
    rise: float  # the most in a second
    joint_names: tuple[str, ...]  # those that move the view

    def __post_init__(self) -> None:
        self._sum, self._t, self._joint = 0.0, -math.inf, ""
        self._blame = np.zeros(len(self.joint_names))

    @classmethod
    def fit(cls, training: TrainingSet) -> "WrongMotion | None":
        joints = training.mount.joints
        if joints is None or joints.jacobian is None:
            return None
        rows = np.flatnonzero(training.keyframes["span"] > 0)
        keyframes = {name: column[rows] for name, column in training.keyframes.items()}
        cells = watched_cells(training.watched)
        plain, made = motion_examples(keyframes, joints, cells, training.mount.fixed)
        networks, folds, odds = [], folds_of(len(rows)), np.zeros(len(training.clock))
        for fold in range(FOLDS):
            others, own = folds[made.rows] != fold, folds[plain.rows] == fold
            x, y = made.features[others], made.faulty[others, None]
            networks.append(MLP.fit(x, y, steps=_STEPS, decay=_DECAY, seed=fold))
            odds[rows[plain.rows[own]]] = networks[-1](plain.features[own])[:, 0]
        steps = np.minimum(np.diff(training.clock, prepend=0), training.keyframes["span"])
        rise = _MOST_RISE if joints.explained >= _TIMED_EXPLAINED else _LOOSE_RISE
        for drift in _DRIFTS[(joints.explained >= _WELL_EXPLAINED) | (_DRIFTS >= _LOOSE_DRIFT)]:
            if training.threshold(_sums(np.minimum(odds - drift, rise), steps), _FALSE_ALARM_S) <= cls.floor:
                break
        names = tuple(np.array(joints.names)[joints.moves_view].tolist())
        return cls(MLP.mean_of(networks), float(drift), rise, names)

    @property
    def own_threshold(self) -> float:
        return self.floor

    def read(self, evidence: Evidence) -> Reading:
        motion, elapsed = evidence.motion, evidence.t - self._t
        if motion is None:
            if evidence.timing.passing:
                return Reading(self._sum, detail=self._joint, inconclusive=True)
            self._sum = 0.0
            return unavailable(evidence.timing.trouble or NO_FLOW)
        if len(self.joint_names) != np.count_nonzero(motion.jacobian.scales):
            raise ValueError("the motion channel has other joints than the Jacobian")
        usual = motion.jacobian.usual_speed
        odds = float(self.network(agreement(motion.cells, motion.prediction, usual))[0, 0]) - self.drift
        rise = self.rise if evidence.timing.jitter <= JITTER_S else _LOOSE_RISE
        odds = min(odds, rise if motion.coverage >= _LEAST_COVERAGE else 0.0)
        self._t, step = evidence.t, min(elapsed, evidence.measurements.span, 2 * evidence.measurements.step)
        self._sum = _summed(self._sum if odds > 0 else min(self._sum, _CEILING * self.floor), odds, step)
        if not self._sum:
            self._blame[:] = 0
        elif odds > 0:
            self._blame = self._blame * math.exp(-step / _MEMORY_S) + step * _blame(motion)
            self._joint = self.joint_names[self._blame.argmax()]
        at_work = expected_speed(motion.prediction)[0] > _AT_WORK * usual
        return Reading(self._sum, detail=self._joint, inconclusive=not (at_work and odds < 0))


def _summed(so_far: float, odds: float, step: float) -> float:
    rate, step = max(odds, -_MOST_FALL), min(step, _SURE_STEP_S**2 / max(step, 1e-9))
    return max(so_far * math.exp(-step / _MEMORY_S) + rate * step, 0.0)


def _sums(odds: np.ndarray, steps: np.ndarray) -> np.ndarray:
    pairs = zip(odds.tolist(), steps.tolist(), strict=True)
    return np.array(list(accumulate(pairs, lambda so_far, pair: _summed(so_far, *pair), initial=0.0))[1:])


def _blame(motion: Motion) -> np.ndarray:
    """For each joint, the share of the disagreement that would go if its velocity alone were wrong."""
    jacobian = motion.jacobian
    flow, columns = comparable(
        motion.cells, motion.prediction.presence, jacobian.at(motion.place[None])[0], jacobian.usual_speed
    )
    scaled = jacobian.scaled(motion.velocity)
    miss, sizes = flow - scaled @ columns, np.square(columns).sum(axis=1)
    # Of joints that move the picture alike, that which needs the least change is to blame.
    return np.square(columns @ miss) / ((sizes + 0.05 * sizes.mean()) * (miss @ miss) + 1e-12)
