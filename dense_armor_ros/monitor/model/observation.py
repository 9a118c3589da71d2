"""Sets a sample beside what learning leads us to expect."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dense_armor_ros.frames.frame import resize
from dense_armor_ros.monitor.inputs.cell_motion import CELLS
from dense_armor_ros.monitor.inputs.preprocessor import FrameMeasurements
from dense_armor_ros.monitor.inputs.sample import Columns, Sample, running_time
from dense_armor_ros.monitor.model.appearance.appearance_model import Appearance, AppearanceModel
from dense_armor_ros.monitor.model.appearance.history import FrameTriple
from dense_armor_ros.monitor.model.joint_space import JITTER_S, JointSpace, Motion
from dense_armor_ros.monitor.model.phase_index import Phase, PhaseIndex

NO_FLOW = "the images come too rarely to show motion"


@dataclass(frozen=True, eq=False)
class Mount:
    """What learning found out about camera and robot."""

    fixed: bool  # whether the camera stands still while the robot moves
    joints: JointSpace | None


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
    appearance: Appearance
    motion: Motion | None  # None where the joints do not tell their motion
    phase: Phase | None  # None without a pose
    places: np.ndarray | None  # see `JointSpace.places`; None likewise
    watched: np.ndarray  # bool per pixel
    fixed: bool
    muted: np.ndarray | None  # bool per pixel: where a muted intruder is, whose motion is not the robot's

    @property
    def pose_familiarity(self) -> float:
        return self.phase.familiarity if self.phase else 1.0

    @property
    def confidence(self) -> float:
        return self.pose_familiarity * (self.motion.familiarity if self.motion else 1.0)


def watched_cells(watched: np.ndarray) -> np.ndarray:
    return resize(watched.astype(np.float32), CELLS)


class ObservationModel:
    def __init__(
        self, samples: Columns, mount: Mount, watched: np.ndarray, accepted: np.ndarray | None = None
    ) -> None:
        self.mount, self.watched = mount, watched
        self._cells, joints, clock = watched_cells(watched), mount.joints, running_time(samples)
        pictures = samples["picture"]
        accepted = pictures[:0] if accepted is None else accepted
        self.appearance = AppearanceModel(pictures, clock, watched, mount.fixed, accepted)
        self._phases = PhaseIndex(joints, samples, clock) if joints and joints.has_pose else None

    def compare(
        self,
        sample: Sample,
        timing: Timing,
        frames: FrameTriple,
        exclusion: np.ndarray | float = 0.0,
        muted: np.ndarray | None = None,
    ) -> Evidence:
        """`frames` holds the sample's picture and its past. `exclusion` is added to keyframes' distances."""
        joints, motion, phase, places = self.mount.joints, None, None, None
        if joints and sample.pose.size:
            if self._phases:
                phase = self._phases.find(sample.pose, sample.joint_window, timing.lag, exclusion)
            if not timing.trouble:
                cells = self._cells if muted is None else self._cells * (watched_cells(muted) == 0)
                motion = joints.compare(sample, timing.lag, timing.jitter, cells)
                places = joints.places(sample, timing.lag, timing.jitter, timing.latest)
        return Evidence(
            sample.t,
            sample.measurements,
            timing,
            Appearance(self.appearance, frames, exclusion),
            motion,
            phase,
            places,
            self.watched,
            self.mount.fixed,
            muted,
        )
