"""Picture motion that disagrees with the joints' velocity."""

import math
from dataclasses import dataclass

from dense_armor_ros.monitor.channels.base import Channel, Reading, Self, unavailable
from dense_armor_ros.monitor.model.expected_motion import Motion
from dense_armor_ros.monitor.model.observation import NO_FLOW, Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet

_SURE_STEP_S = 0.12


@dataclass(eq=False)
class _MotionChannel(Channel):
    @classmethod
    def fit(cls: type[Self], training: TrainingSet) -> Self | None:
        return cls() if training.mount.joints else None


def _inconclusive(motion: Motion) -> bool:
    """A jam is not over because the joints have stopped: only motion that agrees shows that."""
    return min(motion.seen, motion.expected) <= 2 * motion.slack


@dataclass(eq=False)
class Stall(_MotionChannel):
    """Reads the log of how much less the picture moves than it should: a jam, a spinning wheel."""

    name = "stall"
    cause = "joint_mismatch"
    floor = 1.4
    margin = 1.7

    def read(self, evidence: Evidence) -> Reading:
        if (motion := evidence.motion) is None:
            return unavailable(evidence.timing.trouble or NO_FLOW)
        # Flow loses track of what leaps between frames that are far apart.
        least = motion.least * min(1.0, (_SURE_STEP_S / evidence.measurements.step) ** 1.5)
        ratio = (least + 1e-9) / (motion.seen + motion.slack / 3)
        # At a pose never seen, the robot may just be out of view.
        value = max(math.log(ratio), 0.0) * (evidence.pose_familiarity if evidence.fixed else 1.0)
        return Reading(value, inconclusive=_inconclusive(motion))


@dataclass(eq=False)
class Runaway(_MotionChannel):
    """Reads the log of how much more the picture moves than it should: a pushed robot, a dead encoder."""

    name = "runaway"
    cause = "joint_mismatch"
    floor = 1.0

    def __post_init__(self) -> None:
        self._unbroken = 0.0  # the least motion since the joints last moved

    def read(self, evidence: Evidence) -> Reading:
        if (motion := evidence.motion) is None:
            self._unbroken = 0.0
            return unavailable(evidence.timing.trouble or NO_FLOW)
        driven = motion.most > 2 * motion.slack
        self._unbroken = motion.seen if driven else min(self._unbroken, motion.seen)
        most = motion.most / max(evidence.pose_familiarity, 0.2)
        # A gripper starts once the arm has stopped, so it excuses no motion that went on without a break.
        coasting = 0.0 if driven else _excess(self._unbroken, most, motion) * evidence.pose_familiarity
        value = max(_excess(motion.seen, most + motion.unsensed, motion), 0.9 * coasting)
        return Reading(value, inconclusive=_inconclusive(motion))


def _excess(seen: float, allowed: float, motion: Motion) -> float:
    return max(math.log((seen + motion.slack) / (allowed + 2 * motion.slack)), 0.0) * motion.familiarity


@dataclass(eq=False)
class Reversal(_MotionChannel):
    """Reads how squarely the picture moves against the way it should: swapped wheels, a wrong sign."""

    name = "reversal"
    cause = "joint_mismatch"
    floor = 0.45
    margin = 1.5

    def read(self, evidence: Evidence) -> Reading:
        if (motion := evidence.motion) is None:
            return unavailable(evidence.timing.trouble or NO_FLOW)
        both = min(motion.seen, motion.least)
        return Reading(max(-motion.agreement, 0.0) * both / (both + motion.slack) * evidence.confidence)
