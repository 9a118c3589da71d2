"""A patch memory for each pose of the robot, so that a new viewpoint is not taken for a defect."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.npz import nested, within
from dense_armor_ros.frames.frame import as_image, resize, to_dtype, to_rgb
from dense_armor_ros.vision.patches.alignment import jitter, laid_over, leveled, moved_back
from dense_armor_ros.vision.patches.patch_memory import PatchMemory

MAX_POSES = 80  # of 3 MB each, which a model file holds


@dataclass(eq=False)
class Viewpoint:
    pose: np.ndarray  # the mean of those learned here
    reference: np.ndarray  # the first picture, RGB uint8 at the working size; the others are laid over it
    memory: PatchMemory

    def heat_map(self, image: np.ndarray) -> np.ndarray:
        """The score at each place of a sound picture, at the working size."""
        picture, back = self.aligned(image)
        return moved_back(self.memory.heat_map(picture), back)

    def aligned(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The picture laid over the reference, and the 2x3 map back to where it was."""
        size = (self.reference.shape[1], self.reference.shape[0])
        picture = to_dtype(to_rgb(resize(image, size)), np.float32)
        back = jitter(self.reference, picture)
        return laid_over(self.reference, picture, back), back

    def learn_one(self, image: np.ndarray, pose: np.ndarray) -> None:
        self.memory.learn_one(self.aligned(image)[0]).calibrate()
        self.pose = self.pose + (pose - self.pose) / self.memory.n_learned_

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.memory.to_arrays() | {"reference": self.reference}

    @classmethod
    def from_arrays(cls, pose: np.ndarray, arrays: Mapping[str, np.ndarray]) -> "Viewpoint":
        view = cls(pose, arrays["reference"].astype(np.uint8), PatchMemory.from_arrays(arrays))
        if view.reference.shape != view.memory.shape_ or view.reference.shape[2:] != (3,):
            raise InputError("a viewpoint's arrays do not fit together: learn it anew")
        return view


class PosedPatchMemory:
    """Poses within `tolerance` of each other, in every joint, share a viewpoint. Elsewhere scores are NaN.

    >>> rng = np.random.default_rng(0)
    >>> front, back = rng.integers(50, 200, (2, 12, 12), np.uint8).repeat(8, 1).repeat(8, 2)
    >>> memory = PosedPatchMemory().learn_one(front, pose=[0.0]).learn_one(back, pose=[3.1])
    >>> memory.score_one(back, [3.1]) < 1 < memory.score_one(back, [0.0]), memory.score_one(back, [1.5])
    (True, nan)
    """

    def __init__(self, tolerance: float = 0.05) -> None:
        self.tolerance = tolerance
        self.viewpoints: list[Viewpoint] = []
        self.n_missing_ = 0

    def nearest(self, pose: ArrayLike) -> tuple[int, float]:
        """The index of the nearest viewpoint, and the largest difference from it in any joint."""
        joints = np.atleast_1d(np.asarray(pose, float))
        if self.viewpoints and joints.shape != self.viewpoints[0].pose.shape:
            raise InputError(f"the pose has {joints.size} joints: give {self.viewpoints[0].pose.size}")
        gaps = [np.abs(view.pose - joints).max(initial=0) for view in self.viewpoints]
        return (int(np.argmin(gaps)), float(np.min(gaps))) if gaps else (-1, math.inf)

    def at(self, pose: ArrayLike) -> Viewpoint | None:
        """The viewpoint that this pose belongs to."""
        index, gap = self.nearest(pose)
        return self.viewpoints[index] if gap <= self.tolerance else None

    def learn_one(self, x: Any, pose: ArrayLike) -> "PosedPatchMemory":
        """Add a picture of a good part."""
        image, joints = as_image(x), np.array(pose, float, ndmin=1)
        if image is None or not np.isfinite(joints).all():
            self.n_missing_ += 1
            return self
        view = self.at(joints)
        if view is None:
            if len(self.viewpoints) == MAX_POSES:
                raise InputError(f"{MAX_POSES} poses are the most that one model holds: start another")
            size = PatchMemory().working_size(*image.shape[1::-1])
            view = Viewpoint(
                joints, leveled(to_rgb(resize(image, size))), PatchMemory(pixels=math.prod(size))
            )
            self.viewpoints.append(view)
        view.learn_one(image, joints)
        return self

    def heat_map(self, x: Any, pose: ArrayLike) -> np.ndarray | None:
        """The score at each place of the picture, at the working size; None where it cannot be judged."""
        image, view = as_image(x), self.at(pose)
        self.n_missing_ += image is None
        return None if image is None or view is None else view.heat_map(image)

    def score_one(self, x: Any, pose: ArrayLike) -> float:
        """The heat map's peak. Above 1 is a defect."""
        heat = self.heat_map(x, pose)
        return math.nan if heat is None else float(heat.max())

    def to_arrays(self) -> dict[str, np.ndarray]:
        """What has been learned, as plain arrays."""
        arrays = {"poses": np.array([view.pose for view in self.viewpoints])}
        for index, view in enumerate(self.viewpoints):
            arrays |= nested(str(index), view.to_arrays())
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], tolerance: float = 0.05) -> "PosedPatchMemory":
        """The inverse of `to_arrays`."""
        posed = cls(tolerance)
        for index, pose in enumerate(arrays["poses"].astype(float)):
            posed.viewpoints.append(Viewpoint.from_arrays(pose, within(str(index), arrays)))
        return posed
