"""Finds the keyframes of other cycles at the same point of the work."""

from typing import NamedTuple

import numpy as np

from dense_armor_ros.monitor.inputs.sample import Columns
from dense_armor_ros.monitor.model.joint_space import JointSpace
from dense_armor_ros.sync.joint_window import position_at

_CYCLES = 5  # that must have reached a phase before anything counts as always there
_BEFORE_S = 0.4  # the pose this long ago tells the way there from the way back
_BEFORE_WEIGHT = 0.5
_VISIT_S = 2.0  # keyframes this close in time belong to one visit
_FAR = np.float32(1e6)
_PROBES = 200
_REACH = 4.0  # times the squared distance within which nine keyframes in ten find their cycles
_LEAST_DISTANCE = 0.01  # squared, in placed units


class Phase(NamedTuple):
    rows: list[int]  # a keyframe of each of the nearest visits; none if they lie farther off than is usual
    familiarity: float  # 0..1: 1 at poses that learning covered


class PhaseIndex:
    """A phase is the pose now and a moment ago. `clock` is each keyframe's time, end to end."""

    def __init__(self, joints: JointSpace, keyframes: Columns, clock: np.ndarray) -> None:
        poses, steps = keyframes["pose"], keyframes["joint_window"][:, 1]
        spread = poses.std(axis=0)
        # A gripper counts in metres and travels little, yet tells the phase best. So each joint that goes
        # smoothly over its range again and again counts by that range, whatever its unit.
        repeats = np.min([part.std(axis=0) for part in np.array_split(poses, 2)], axis=0) > spread / 2
        cyclic = repeats & (steps.std(axis=0) < spread / 2) & (joints.weights > 0)
        self._centre = poses.mean(axis=0)
        self._weights = np.where(cyclic, (joints.weights * spread).max() / (spread + 1e-12), joints.weights)
        pairs = zip(keyframes["pose"], keyframes["joint_window"], strict=True)
        self._phases = np.array([self._phase(*pair, joints.lag) for pair in pairs])
        self._squares = (self._phases**2).sum(axis=1)
        self._visits = np.searchsorted(clock, np.column_stack([clock - _VISIT_S, clock + _VISIT_S])).tolist()
        starts = np.flatnonzero(np.diff(keyframes["segment"], prepend=-1, append=-1))
        if len(starts) > 2 * _CYCLES:  # one recording may linger at a pose, with things that only it has
            self._visits = np.column_stack([starts[:-1], starts[1:]]).repeat(np.diff(starts), axis=0).tolist()
        # The first visit that a keyframe finds is its own.
        probes = self._phases[:: len(clock) // _PROBES + 1]
        distances = np.array([self._nearest(phase, _CYCLES + 1, 0.0)[1] for phase in probes])
        self._usual = max(float(np.quantile(distances[:, 1], 0.99)), _LEAST_DISTANCE)
        self._reach = min(
            max(_REACH * float(np.quantile(distances[:, -1], 0.9)), _LEAST_DISTANCE), float(_FAR) / 100
        )

    def find(
        self, pose: np.ndarray, joint_window: np.ndarray, lag: float, exclusion: np.ndarray | float = 0.0
    ) -> Phase:
        rows, distances = self._nearest(self._phase(pose, joint_window, lag), _CYCLES, exclusion)
        familiarity = min(max(2 - (max(distances[0], 0) / self._usual) ** 0.5, 0.0), 1.0)
        return Phase(rows if distances[-1] <= self._reach else [], familiarity)

    def _phase(self, pose: np.ndarray, joint_window: np.ndarray, lag: float) -> np.ndarray:
        both = (position_at(joint_window, (lag, lag + _BEFORE_S)) + (pose - self._centre)) * self._weights
        both[1] *= _BEFORE_WEIGHT
        return both.ravel().astype(np.float32)

    def _nearest(
        self, phase: np.ndarray, count: int, exclusion: np.ndarray | float
    ) -> tuple[list[int], list[float]]:
        distances = self._squares - 2 * (self._phases @ phase) + (phase @ phase + exclusion)
        rows, found = [], []
        for _ in range(count):
            rows.append(row := int(distances.argmin()))
            found.append(float(distances[row]))
            distances[slice(*self._visits[row])] += _FAR
        return rows, found
