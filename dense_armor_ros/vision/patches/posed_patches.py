"""A patch memory for each pose of the robot, so that a new viewpoint is not taken for a defect."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import as_image, resize, to_dtype, to_gray, to_rgb
from dense_armor_ros.vision.motion.dense_flow import DenseFlow
from dense_armor_ros.vision.patches.patch_memory import PatchMemory

MAX_POSES = 80  # of 3 MB each, which a model file holds
# Anything more than jitter is left in the picture, so that a part that lies wrongly fails.
_MAX_JITTER = 0.15  # of the picture's longer side
_INERTIA = 0.01  # a picture with nothing to match stays where it is


@dataclass(eq=False)
class Viewpoint:
    pose: np.ndarray  # the mean of those learned here
    reference: np.ndarray  # the first picture, RGB uint8 at the working size; the others are laid over it
    memory: PatchMemory

    def heat_map(self, image: np.ndarray) -> np.ndarray:
        """The score at each place of a sound picture, at the working size."""
        picture, back = self.aligned(image)
        heat = self.memory.heat_map(picture)
        return cv2.warpAffine(heat, back, (heat.shape[1], heat.shape[0]), borderMode=cv2.BORDER_REPLICATE)

    def aligned(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The picture laid over the reference, and the 2x3 map back to where it was."""
        size = (self.reference.shape[1], self.reference.shape[0])
        picture = to_dtype(to_rgb(resize(image, size)), np.float32)
        back = _jitter(to_gray(self.reference), _stretched(to_gray(picture)))
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        moved = cv2.warpAffine(picture, back, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        in_view = cv2.warpAffine(np.ones(size[::-1], np.float32), back, size, flags=cv2.WARP_INVERSE_MAP)
        # What has slid out of view is taken from the reference, in the present light and without a seam.
        seen = cv2.blur(in_view, (5, 5))[..., None] ** 2
        reference = self.reference.astype(np.float32)
        light = (cv2.blur(moved * seen, (61, 61)) + 1e-4) / (cv2.blur(reference * seen, (61, 61)) + 1e-2)
        return seen * moved + (1 - seen) * light * reference, back


def _jitter(reference: np.ndarray, picture: np.ndarray) -> np.ndarray:
    """The affine map that best fits the flow, wherever the flow does bring the two pictures together.

    A part and the table under it move apart. Least squares settles between them, the same way each
    time, where a vote would jump from one to the other. A freer warp would straighten bent parts.
    """
    first, second = cv2.pyrDown(reference), cv2.pyrDown(picture)
    flow = DenseFlow(accurate=True).between(first, second)
    places = np.dstack(np.meshgrid(*map(np.arange, first.shape[::-1]))).astype(np.float32)
    undone = cv2.remap(second, places + flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    a, b = (each - cv2.GaussianBlur(each.astype(np.float32), (0, 0), 3) for each in (first, undone))
    likeness = 2 * cv2.GaussianBlur(a * b, (0, 0), 6) / (cv2.GaussianBlur(a * a + b * b, (0, 0), 6) + 2)
    weights = np.clip((likeness.reshape(-1, 1) - 0.5) / 0.4, 0, 1) ** 2
    terms = np.c_[2 * places.reshape(-1, 2), np.ones(first.size)]
    normal = terms.T @ (terms * (weights + _INERTIA))
    change = np.linalg.solve(normal, (terms * weights).T @ (2 * flow.reshape(-1, 2))).T
    return np.eye(2, 3) + change * (np.abs(change @ terms.T).max() < _MAX_JITTER * max(reference.shape))


def _stretched(image: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(image, alpha=110 / (image.mean() + 1e-6))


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
                joints, _stretched(to_rgb(resize(image, size))), PatchMemory(pixels=math.prod(size))
            )
            self.viewpoints.append(view)
        view.memory.learn_one(view.aligned(image)[0]).calibrate()
        view.pose = view.pose + (joints - view.pose) / view.memory.n_learned_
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
            own = view.memory.to_arrays() | {"reference": view.reference}
            arrays |= {f"{index}/{name}": array for name, array in own.items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], tolerance: float = 0.05) -> "PosedPatchMemory":
        """The inverse of `to_arrays`."""
        posed = cls(tolerance)
        for index, pose in enumerate(arrays["poses"].astype(float)):
            prefix = f"{index}/"
            own = {name[len(prefix) :]: array for name, array in arrays.items() if name.startswith(prefix)}
            view = Viewpoint(pose, own["reference"].astype(np.uint8), PatchMemory.from_arrays(own))
            if view.reference.shape != view.memory.shape_ or view.reference.shape[2:] != (3,):
                raise InputError("a viewpoint's arrays do not fit together: learn it anew")
            posed.viewpoints.append(view)
        return posed
