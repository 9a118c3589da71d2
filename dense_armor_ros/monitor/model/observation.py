"""Sets a sample beside what learning leads us to expect."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dense_armor_ros.frames.frame import resize
from dense_armor_ros.monitor.inputs.preprocessor import FrameMeasurements
from dense_armor_ros.monitor.inputs.sample import Columns, Sample
from dense_armor_ros.monitor.model.appearance_index import AppearanceIndex
from dense_armor_ros.monitor.model.joint_space import JITTER_S, JointSpace, Motion
from dense_armor_ros.monitor.model.lighting import CELLS, log_thumbnail
from dense_armor_ros.monitor.model.pose_memory import PoseMemory, Recall

NO_FLOW = "the images come too rarely to show motion"


@dataclass(frozen=True, eq=False)
class Mount:
    """What learning found out about camera and robot."""

    fixed: bool  # whether the camera stands still while the robot moves
    joints: JointSpace | None
    look_axes: np.ndarray
    usual_pose_distance: float = math.inf  # that fresh normal work keeps from the remembered poses


class Timing(NamedTuple):
    """How the joints line up with a frame."""

    lag: float
    jitter: float = JITTER_S  # seconds by which it may be off
    latest: float = 0.0  # the longest that it may yet prove to be
    trouble: str = ""  # why the joints do not tell their motion, if they do not
    passing: bool = False  # whether that has only just begun, so that the last reading still stands


class Evidence(NamedTuple):
    """All that a channel has to go on."""

    t: float
    measurements: FrameMeasurements
    timing: Timing
    recall: Recall
    motion: Motion | None  # None where the joints do not tell their motion
    pose_familiarity: float  # 0..1: 1 at poses that learning covered
    places: np.ndarray | None  # see `JointSpace.places`; None likewise
    watched: np.ndarray  # bool per pixel
    fixed: bool
    accepted: np.ndarray  # pictures of the scenes that the user has accepted; perhaps none
    muted: np.ndarray | None  # bool per pixel: where a muted intruder is, whose motion is not the robot's

    @property
    def confidence(self) -> float:
        return self.pose_familiarity * (self.motion.familiarity if self.motion else 1.0)


def watched_cells(watched: np.ndarray) -> np.ndarray:
    return resize(watched.astype(np.float32), CELLS)


class ObservationModel:
    def __init__(
        self, samples: Columns, mount: Mount, watched: np.ndarray, accepted: np.ndarray | None = None
    ) -> None:
        self.mount, self._watched = mount, watched
        self._accepted = samples["picture"][:0] if accepted is None else accepted
        joints, cells = mount.joints, watched_cells(watched)
        thumbnails = np.array([log_thumbnail(picture) for picture in samples["picture"]])
        poses = np.empty((len(thumbnails), 0))
        self._cells = cells
        if joints:
            rows = list(zip(samples["pose"], samples["joint_window"], samples["span"], strict=True))
            poses = np.array([joints.place(pose, joint_window, joints.lag) for pose, joint_window, _ in rows])
        passes = samples["segment"] * 2**32 + samples["t"].astype(np.int64)
        looks = AppearanceIndex(thumbnails, mount.look_axes, cells)
        self._memory = PoseMemory(samples["picture"], thumbnails, looks, poses, passes, mount.fixed)

    def compare(
        self,
        sample: Sample,
        timing: Timing,
        daylight: np.ndarray,
        exclusion: np.ndarray | float = 0.0,
        muted: np.ndarray | None = None,
    ) -> Evidence:
        joints, measurements = self.mount.joints, sample.measurements
        distances = motion = places = None
        if joints and sample.pose.size:
            distances = self._memory.pose_distances(
                joints.place(sample.pose, sample.joint_window, timing.lag)
            )
            if not timing.trouble:
                cells = self._cells if muted is None else self._cells * (watched_cells(muted) == 0)
                motion = joints.compare(sample, timing.lag, timing.jitter, cells)
                places = joints.places(sample, timing.lag, timing.jitter, timing.latest)
        posed = joints is not None and joints.has_pose and distances is not None
        recall = self._memory.recall(measurements.picture, distances if posed else None, daylight, exclusion)
        strangeness = recall.pose_distance / self.mount.usual_pose_distance
        familiarity = max(2 - strangeness, 0.0) if strangeness > 1 else 1.0
        return Evidence(
            sample.t,
            measurements,
            timing,
            recall,
            motion,
            familiarity,
            places,
            self._watched,
            self.mount.fixed,
            self._accepted,
            muted,
        )
