"""Checks parts against good ones seen from the same pose: a picture and joints in, a finding out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.npz import load_arrays, save_arrays
from dense_armor_ros.frames.frame import as_image
from dense_armor_ros.inspection.settings import InspectorSettings
from dense_armor_ros.vision.patches.posed_patches import PosedPatchMemory

_KIND, _VERSION = "inspector model", 1
_ASPECT_TOLERANCE = 0.02
_LEAST_SIDE = 32


@dataclass(frozen=True, eq=False)
class Finding:
    """What the inspector says of one picture."""

    result: Literal["pass", "fail", "unknown"]
    reason: str
    score: float = math.nan  # 1 is the threshold
    heat: np.ndarray | None = None  # float32 scores over the whole picture, at a reduced size

    def __str__(self) -> str:
        return f"{self.result}: {self.reason}"


class Inspector:
    """The first picture taught fixes the joints' names and the picture's shape. No joints make one pose."""

    def __init__(self, settings: InspectorSettings | None = None) -> None:
        self.settings = settings or InspectorSettings()
        self.memory = PosedPatchMemory()
        self.memory.tolerance = self.settings.pose_tolerance or self.memory.tolerance
        self.joint_names = self.settings.joints
        self._shape: tuple[int, ...] = ()

    @classmethod
    def load(cls, path: str | Path, settings: InspectorSettings | None = None) -> "Inspector":
        inspector, arrays = cls(settings), load_arrays(path, _KIND, _VERSION)
        try:
            tolerance = inspector.settings.pose_tolerance or float(arrays["tolerance"])
            memory = PosedPatchMemory.from_arrays(arrays, tolerance)
            names = tuple(str(name) for name in arrays["joint_names"])
            shape = tuple(arrays["shape"].astype(int).tolist())
            poses_fit = all(view.pose.shape == (len(names),) for view in memory.viewpoints)
            if memory.viewpoints and not (poses_fit and len(shape) in (2, 3) and min(shape) > 0):
                raise ValueError("the arrays do not fit together")
        except (KeyError, TypeError, ValueError, ArithmeticError) as error:
            raise InputError(f"{path} is a damaged {_KIND}. Learn it anew.") from error
        inspector.memory = memory
        if memory.viewpoints:
            if inspector.joint_names and set(inspector.joint_names) != set(names):
                raise InputError(f"{path} has the joints {', '.join(names) or 'none'}. Leave `joints` empty.")
            inspector.joint_names, inspector._shape = names, shape
        return inspector

    def save(self, path: str | Path) -> None:
        own = {
            "joint_names": np.array(self.joint_names, str),
            "shape": np.array(self._shape, int),
            "tolerance": np.array(self.memory.tolerance),
        }
        save_arrays(path, _KIND, _VERSION, self.memory.to_arrays() | own)

    def teach(self, image: np.ndarray, joints: Mapping[str, float]) -> str:
        """Learn a good part, and say how its pose now stands."""
        names = self.joint_names if self.joint_names or self.memory.viewpoints else tuple(sorted(joints))
        picture, pose = self._picture(image), _pose(names, joints)
        self.memory.learn_one(picture, pose)
        self.joint_names, self._shape = names, self._shape or picture.shape
        return self._standing(self.memory.nearest(pose)[0])

    def forget(self, joints: Mapping[str, float]) -> str:
        """Drop all that was taught at this pose."""
        index = self._viewpoint(joints)
        del self.memory.viewpoints[index]
        return f"forgot pose {index + 1}"

    def check(self, image: np.ndarray, joints: Mapping[str, float]) -> Finding:
        """Judge a part. Whatever stands in the way of that gives `unknown`."""
        try:
            picture, index = self._picture(image), self._viewpoint(joints)
        except InputError as error:
            return Finding("unknown", str(error))
        view = self.memory.viewpoints[index]
        if view.memory.n_learned_ < self.settings.least_parts:
            return Finding("unknown", self._standing(index))
        heat = view.heat_map(picture) * np.float32(self.settings.sensitivity)
        score = float(heat.max())
        return Finding(
            "pass" if score <= 1 else "fail", f"score {score:.2f} at pose {index + 1}", score, heat
        )

    def summary(self) -> list[str]:
        """The joints, then a line for each pose."""
        joints = ", ".join(self.joint_names) or "none, so every picture counts as the same view"
        return [f"joints: {joints}", *map(self._standing, range(len(self.memory.viewpoints)))]

    def _standing(self, index: int) -> str:
        taught = self.memory.viewpoints[index].memory.n_learned_
        lacking = self.settings.least_parts - taught
        words = f"pose {index + 1} has {taught} good part{'s' * (taught != 1)}"
        return f"{words}, and needs {lacking} more before it is judged" if lacking > 0 else words

    def _viewpoint(self, joints: Mapping[str, float]) -> int:
        if not self.memory.viewpoints:
            raise InputError("nothing has been taught. Teach good parts first.")
        pose = _pose(self.joint_names, joints)
        index, gap = self.memory.nearest(pose)
        if not gap <= self.memory.tolerance:
            joint = self.joint_names[np.abs(pose - self.memory.viewpoints[index].pose).argmax()]
            raise InputError(
                f"this pose has not been taught: {joint} is {gap:.3g} from pose {index + 1}, the nearest, "
                f"and pose_tolerance is {self.memory.tolerance:g}."
            )
        return index

    def _picture(self, image: np.ndarray) -> np.ndarray:
        picture = as_image(image)
        if picture is None or min(picture.shape[:2]) < _LEAST_SIDE:
            raise InputError(f"the picture is unusable. Give finite pixels, {_LEAST_SIDE} or more each way.")
        (height, width), (taught_height, taught_width) = picture.shape[:2], (self._shape or picture.shape)[:2]
        if abs(width * taught_height / (height * taught_width) - 1) > _ASPECT_TOLERANCE:
            raise InputError(
                f"the picture is {width}x{height}, and those taught were {taught_width}x{taught_height}. "
                "Use the same aspect ratio."
            )
        if self._shape and picture.ndim != len(self._shape):
            given, taught = ("grey", "in colour") if picture.ndim == 2 else ("in colour", "grey")
            raise InputError(f"the picture is {given}, and those taught were {taught}. Use the same kind.")
        return picture


def _pose(names: tuple[str, ...], joints: Mapping[str, float]) -> np.ndarray:
    if lacking := [name for name in names if not math.isfinite(joints.get(name, math.nan))]:
        raise InputError(f"no position is given for {', '.join(lacking)}. Give the pose with the picture.")
    return np.array([joints[name] for name in names], float)
