"""Made-up faults of the joints. The numbers are ranges to draw from."""

from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.monitor.inputs.cell_motion import flow_between, levelled, sampled
from dense_armor_ros.monitor.training.synthetic.things import Rng


class JointFault(NamedTuple):
    """For each of n moments, the joints report `gain * velocity + creep`, while the robot goes at `pace`."""

    gain: np.ndarray  # (n, joints)
    creep: np.ndarray  # (n, joints), in each joint's usual speed
    pace: np.ndarray  # (n, 1); at 0 the picture stands


def log_uniforms(rng: Rng, low: float, high: float, count: int) -> np.ndarray:
    """float32 (count, 1)."""
    return (low * (high / low) ** rng.random((count, 1))).astype(np.float32)


def slowed(pair: list[np.ndarray], share: float) -> list[np.ndarray]:
    """Two small grey pictures, had the robot made only a `share` of the way between them."""
    travel = flow_between(*map(levelled, pair))
    return [pair[0], sampled(pair[0], travel * np.float32(-share), cv2.INTER_CUBIC)]


def healthy(rng: Rng, count: int, joints: int) -> JointFault:
    """The same work at another pace."""
    pace = log_uniforms(rng, 0.5, 1.6, count)
    return JointFault(pace.repeat(joints, axis=1), np.zeros((count, joints)), pace)


def jam(rng: Rng, count: int, joints: int) -> JointFault:
    """The robot is stuck, or its wheels spin."""
    return healthy(rng, count, joints)._replace(pace=np.zeros((count, 1), np.float32))


def drag(rng: Rng, count: int, joints: int) -> JointFault:
    """It makes only a part of the way: a slipping belt, wheel or clutch."""
    fault, root = healthy(rng, count, joints), np.sqrt(log_uniforms(rng, 0.3, 0.6, count))
    return fault._replace(gain=fault.gain / root, pace=fault.pace * root)


def runaway(rng: Rng, count: int, joints: int) -> JointFault:
    """It goes further than the joints say: it is pushed, or the encoders are dead."""
    fault = healthy(rng, count, joints)
    return fault._replace(gain=fault.gain * np.maximum(rng.uniform(-0.6, 0.4, (count, 1)), 0))


def reversal(rng: Rng, count: int, joints: int) -> JointFault:
    """Some joints, or all, count the wrong way."""
    fault = healthy(rng, count, joints)
    wrong = rng.random((count, joints)) < rng.uniform(0.5, 1.5, (count, 1))
    return fault._replace(gain=np.where(wrong, -fault.gain, fault.gain))


def slip(rng: Rng, count: int, joints: int) -> JointFault:
    """One joint's reading runs away from the truth."""
    fault = healthy(rng, count, joints)
    speeds = log_uniforms(rng, 1.5, 10, count)[:, 0] * rng.choice([-1, 1], count)
    fault.creep[np.arange(count), rng.integers(joints, size=count)] = speeds
    return fault
