"""The simulated cell at work: a part carried to and fro, and faults at set times."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from dense_armor_ros.recordings.cell.camera import PART_SIZE, CellCamera
from dense_armor_ros.recordings.cell.kinematics import GRIP, OPEN, link_frames, pose_at
from dense_armor_ros.recordings.cell.scenery import PADS
from dense_armor_ros.recordings.cell.speed import SpeedOverride

CYCLE_SECONDS = 8.0  # on average: the part goes to the other pad and comes back

_CARRY_SECONDS = CYCLE_SECONDS / 2
_STEP_SECONDS = np.array([0.7, 0.5, 0.2, 0.45, 1.1, 0.5, 0.2, 0.85])  # relative lengths of a carry's moves
_GRIPPED, _RELEASED = 3, 6  # the hand holds the part from the first of these moves until the second
_FAULT_RAMP_SECONDS = 0.5


class Fault(NamedTuple):
    """Someone reaches in, the arm jams while its joints go on, or the lens is covered. Times in seconds."""

    cause: Literal["intrusion", "joint_mismatch", "camera_covered"]
    start: float
    end: float


class SimulatedCell:
    """What the cell's joints and camera report at any time. Cycles vary a little, by `seed`.

    `override` slows and stops the arm. Faults keep to the clock.

    >>> cell = SimulatedCell(size=(160, 120), faults=[Fault("intrusion", 2.0, 5.0)])
    >>> positions, velocities = cell.joints(3.0)
    >>> positions.shape, cell.image(3.0).shape, cell.cause(1.0), cell.cause(3.0)
    ((9,), (120, 160, 3), '', 'intrusion')
    """

    def __init__(
        self,
        size: tuple[int, int] = (320, 240),
        seed: int = 0,
        noise: float = 2.0,
        faults: Sequence[Fault] = (),
    ) -> None:
        self.camera = CellCamera(size, seed, noise)
        self.faults = tuple(faults)
        self.override = SpeedOverride()
        self._seed = seed

    def joints(self, t: float) -> tuple[np.ndarray, np.ndarray]:
        """Positions and velocities, in the order of `JOINT_NAMES`. They know nothing of faults."""
        program_time, speed = self.override.at(t)
        positions, velocities = self._state(program_time)[:2]
        return positions, speed * velocities

    def cause(self, t: float) -> str:
        """The cause that a monitor should name at `t`; empty during normal work."""
        return next((fault.cause for fault in self.faults if fault.start <= t < fault.end), "")

    def image(self, t: float) -> np.ndarray:
        """The camera's RGB picture."""
        arm_time, reach, cover = self.override.at(t)[0], 0.0, 0.0
        for cause, start, end in self.faults:
            if not start <= t < end:
                continue
            coming, going = (_ease(seconds / _FAULT_RAMP_SECONDS)[0] for seconds in (t - start, end - t))
            if cause == "intrusion":
                reach = min(coming, going) * (0.96 + 0.04 * math.cos(3 * (t - start)))
            elif cause == "camera_covered":
                cover = min(coming, going)
            else:
                arm_time -= going * (arm_time - self.override.at(start)[0])  # it stands, then catches up
        pose, _, move, index = self._state(arm_time)
        if _GRIPPED <= move < _RELEASED:
            part = link_frames(pose)[-1, :3] @ (0, 0, GRIP, 1)
        else:
            part = _plan(self._seed, index + (move >= _RELEASED)).part
        return self.camera.render(pose, part, reach, cover)

    def _state(self, t: float) -> tuple[np.ndarray, np.ndarray, int, int]:
        """Positions, velocities, and which move of which carry is under way."""
        index = math.floor(t / _CARRY_SECONDS + 0.5)
        index -= t < _plan(self._seed, index).start
        times, poses = _waypoints(self._seed, index)
        move = min(int(times.searchsorted(t, "right")), len(times) - 1) - 1
        seconds, way = times[move + 1] - times[move], poses[move + 1] - poses[move]
        done, rate = _ease((t - times[move]) / seconds)
        return poses[move] + done * way, rate / seconds * way, move, index


class _Plan(NamedTuple):
    start: float
    part: np.ndarray  # where the part lies at the start
    rest: np.ndarray  # the arm's pose at the start
    pace: np.ndarray
    lift: float


@lru_cache(maxsize=16)
def _plan(seed: int, index: int) -> _Plan:
    """What chance decides for one carry. It depends on nothing before it, so any time is as cheap."""
    random = np.random.default_rng([seed, index % 2**32])
    rest = pose_at(*(np.array([0.42, 0.0, 0.36]) + random.uniform(-0.01, 0.01, 3)))
    rest[[2, 4]] = (0.15, -0.2)
    return _Plan(
        start=index * _CARRY_SECONDS + (random.uniform(-0.15, 0.15) if index else 0.0),
        part=np.array([*(PADS[index % 2] + random.uniform(-0.008, 0.008, 2)), PART_SIZE / 2]),
        rest=rest,
        pace=_STEP_SECONDS * random.uniform(0.92, 1.08, len(_STEP_SECONDS)),
        lift=random.uniform(0.17, 0.19),
    )


@lru_cache(maxsize=16)
def _waypoints(seed: int, index: int) -> tuple[np.ndarray, np.ndarray]:
    """The times and poses at which the arm stops during one carry."""
    plan, following = _plan(seed, index), _plan(seed, index + 1)
    pick, place, closed = plan.part, following.part, PART_SIZE / 2
    poses = [
        plan.rest,
        pose_at(pick[0], pick[1], plan.lift),
        pose_at(*pick),
        pose_at(pick[0], pick[1], pick[2], closed),
        pose_at(pick[0], pick[1], plan.lift, closed),
        pose_at(place[0], place[1], plan.lift, closed),
        pose_at(place[0], place[1], place[2], closed),
        pose_at(place[0], place[1], place[2], OPEN),
        following.rest,
    ]
    shares = np.cumsum([0, *plan.pace]) / plan.pace.sum()
    return plan.start + shares * (following.start - plan.start), np.array(poses)


def _ease(share: float) -> tuple[float, float]:
    """A smooth step from 0 to 1, and its slope."""
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share), 6 * share * (1 - share)
