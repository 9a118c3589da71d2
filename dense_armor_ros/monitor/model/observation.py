"""Sets a sample beside what learning leads us to expect."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dense_armor_ros.frames.frame import resize
from dense_armor_ros.monitor.inputs.preprocessor import FrameMeasurements
from dense_armor_ros.monitor.inputs.sample import Columns, Sample
from dense_armor_ros.monitor.model.appearance_index import AppearanceIndex
from dense_armor_ros.monitor.model.expected_motion import ExpectedMotion, Motion
from dense_armor_ros.monitor.model.joint_space import JointSpace
from dense_armor_ros.monitor.model.lighting import CELLS, log_thumbnail
from dense_armor_ros.monitor.model.pose_memory import PoseMemory, Recall
from dense_armor_ros.sync.joint_window import AGES, velocity_at

NO_FLOW = "the images come too rarely to show motion"
_JITTER_S = 0.04  # the lag is known no better than this
_NO_POSE = np.full(len(AGES), math.nan)


@dataclass(frozen=True, eq=False)
class Mount:
    """What learning found out about camera and robot."""

    fixed: bool  # whether the camera stands still while the robot moves
    joints: JointSpace | None
    look_axes: np.ndarray
    usual_pose_distance: float = math.inf  # that fresh normal work keeps from the remembered poses
    usual_look_distance: float = math.inf  # and from the remembered pictures

    def likeness(self, recall: Recall) -> float:
        """1 for a familiar picture, down to 0: a robot that really is somewhere new resembles nothing."""
        return min(max(3 - 2 * recall.look_distance / self.usual_look_distance, 0.0), 1.0)


class Timing(NamedTuple):
    """How the joints line up with a frame."""

    lag: float
    on_trial: bool = False  # whether the lag may yet prove wrong
    known_s: float = math.inf  # for how long the joints have been heard
    trouble: str = ""  # why the joints do not tell their motion, if they do not


class Evidence(NamedTuple):
    """All that a channel has to go on."""

    t: float
    measurements: FrameMeasurements
    timing: Timing
    recall: Recall
    motion: Motion | None  # None without joints
    pose_familiarity: float  # 0..1: 1 at poses that learning covered
    pose_errors: np.ndarray  # at each of AGES, from the poses of the most similar pictures; NaN without one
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
        self.motion: ExpectedMotion | None = None
        if joints:
            rows = list(zip(samples["pose"], samples["joint_window"], samples["span"], strict=True))
            poses = np.array([joints.place(pose, joint_window, joints.lag) for pose, joint_window, _ in rows])
            velocities = np.array(
                [velocity_at(joint_window, joints.lag, span) for _, joint_window, span in rows]
            )
            self.motion = ExpectedMotion(joints.metric, velocities, samples["flow"], cells)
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
        distances = motion = None
        if joints and self.motion and sample.pose.size:
            distances = self._memory.pose_distances(
                joints.place(sample.pose, sample.joint_window, timing.lag)
            )
            if measurements.span and not timing.trouble:
                lags = (timing.lag, timing.lag - _JITTER_S, timing.lag + _JITTER_S)
                velocities = np.array(
                    [velocity_at(sample.joint_window, each, measurements.span) for each in lags]
                )
                flow = (
                    measurements.flow
                    if muted is None
                    else measurements.flow * (watched_cells(muted) == 0)[..., None]
                )
                motion = self.motion.compare(flow, velocities, distances + exclusion)
        posed = joints is not None and joints.has_pose and distances is not None
        recall = self._memory.recall(measurements.picture, distances if posed else None, daylight, exclusion)
        strangeness = recall.pose_distance / self.mount.usual_pose_distance
        familiarity = max(2 - strangeness, 0.0) if strangeness > 1 else 1.0
        errors = _NO_POSE
        if joints and posed and not timing.trouble:
            errors = self.mount.likeness(recall) * joints.errors(
                sample.pose, sample.joint_window, recall.similar_poses
            )
        return Evidence(
            sample.t,
            measurements,
            timing,
            recall,
            motion,
            familiarity,
            errors,
            self._watched,
            self.mount.fixed,
            self._accepted,
            muted,
        )
