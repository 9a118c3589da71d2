"""Checks parts against good ones seen from the same pose: a picture and joints in, a finding out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import as_image
from dense_armor_ros.inspection.model_file import InspectorModel
from dense_armor_ros.inspection.region import LEAST_SIDE, Region
from dense_armor_ros.inspection.settings import InspectorSettings
from dense_armor_ros.inspection.summary import pose_details, pose_standing
from dense_armor_ros.inspection.taught_pose import TaughtPose
from dense_armor_ros.vision.patches.posed_patches import MAX_POSES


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
    """Poses within the tolerance of each other, in every joint, are one. No joints make one pose."""

    def __init__(
        self, settings: InspectorSettings | None = None, model: InspectorModel | None = None
    ) -> None:
        self.settings, self.model = settings or InspectorSettings(), model or InspectorModel()
        self.model.tolerance = self.settings.pose_tolerance or self.model.tolerance
        if not self.model.poses:
            self.model.joint_names, self.model.shape = self.settings.joints, ()

    @classmethod
    def load(cls, path: str | Path, settings: InspectorSettings | None = None) -> "Inspector":
        inspector = cls(settings, InspectorModel.load(path))
        asked, names = inspector.settings.joints, inspector.model.joint_names
        if asked and set(asked) != set(names):
            raise InputError(f"{path} has the joints {', '.join(names) or 'none'}. Leave `joints` empty.")
        return inspector

    def save(self, path: str | Path) -> None:
        self.model.save(path)

    def teach(
        self, image: np.ndarray, joints: Mapping[str, float], name: str = "", region: Region | None = None
    ) -> int:
        """Keep a good part, and return its pose's index. A new pose takes `region`, or the settings'."""
        model = self.model
        names = model.joint_names if model.joint_names or model.poses else tuple(sorted(joints))
        picture, positions = self._picture(image), _positions(names, joints)
        index, gap = self._nearest(positions)
        if not gap <= model.tolerance:
            if len(model.poses) == MAX_POSES:
                raise InputError(f"{MAX_POSES} poses are the most that one model holds: start another")
            index = len(model.poses)
            model.poses.append(
                TaughtPose(positions, region or Region.of(self.settings.watch, self.settings.ignore))
            )
        elif region and not np.array_equal(region.mask, model.poses[index].region.mask):
            raise InputError(
                f"pose {index + 1} was taught with another region. Give that or none, or start anew."
            )
        model.poses[index].teach(picture, positions, name)
        model.joint_names, model.shape = names, model.shape or picture.shape
        return index

    def teach_bad(self, image: np.ndarray, joints: Mapping[str, float], name: str = "") -> int:
        """Keep a bad part for its pose's threshold, and return the pose's index."""
        picture, index = self._picture(image), self._index(joints)
        pose = self.model.poses[index]
        if not isinstance(pose, TaughtPose):
            raise InputError(f"pose {index + 1} is from a model of format 1. Teach it anew to use bad parts.")
        pose.teach_bad(picture, name)
        return index

    def fit(self, index: int, if_due: bool = False) -> None:
        """Fit a pose to its pictures, which takes seconds. `if_due` lets a few that pass wait for more."""
        pose = self.model.poses[index]
        if pose.due or not if_due:
            waiting = isinstance(pose, TaughtPose) and len(pose.good) < self.settings.least_parts
            if not waiting:
                pose.fit()

    def forget(self, joints: Mapping[str, float]) -> str:
        """Drop all that was taught at this pose."""
        index = self._index(joints)
        del self.model.poses[index]
        return f"forgot pose {index + 1}"

    def check(self, image: np.ndarray, joints: Mapping[str, float]) -> Finding:
        """Judge a part. Whatever stands in the way of that gives `unknown`."""
        try:
            picture, index = self._picture(image), self._index(joints)
            self.fit(index, if_due=True)
            if self.model.poses[index].count < self.settings.least_parts:
                return Finding("unknown", self.standing(index))
            scores = self.model.poses[index].scores(picture)
        except InputError as error:
            return Finding("unknown", str(error))
        sensitivity = self.settings.sensitivity
        score = scores.peak * sensitivity
        if scores.sure_peak * sensitivity <= 1 < score:
            return Finding("unknown", scores.doubt)
        heat = scores.heat * np.float32(sensitivity)
        return Finding(
            "pass" if score <= 1 else "fail", f"score {score:.2f} at pose {index + 1}", score, heat
        )

    def standing(self, index: int) -> str:
        """How many parts a pose has, and what is expected of it."""
        return f"pose {index + 1} {pose_standing(self.model.poses[index], self.settings)}"

    def report(self, index: int) -> str:
        """A pose's lines of the summary, as one."""
        details = pose_details(self.model.poses[index], self.settings)
        return "; ".join([self.standing(index), *details])

    def latest_is_set_aside(self, index: int) -> bool:
        pose = self.model.poses[index]
        return isinstance(pose, TaughtPose) and pose.good[-1] in pose.set_aside

    def summary(self) -> list[str]:
        """The joints, then lines for each pose."""
        lines = [
            f"joints: {', '.join(self.model.joint_names) or 'none, so every picture counts as the same view'}"
        ]
        for index, pose in enumerate(self.model.poses):
            lines += [self.standing(index), *(f"  {line}" for line in pose_details(pose, self.settings))]
        return lines

    def _nearest(self, positions: np.ndarray) -> tuple[int, float]:
        gaps = [np.abs(pose.joints - positions).max(initial=0) for pose in self.model.poses]
        return (int(np.argmin(gaps)), float(np.min(gaps))) if gaps else (-1, math.inf)

    def _index(self, joints: Mapping[str, float]) -> int:
        model = self.model
        if not model.poses:
            raise InputError("nothing has been taught. Teach good parts first.")
        positions = _positions(model.joint_names, joints)
        index, gap = self._nearest(positions)
        if not gap <= model.tolerance:
            joint = model.joint_names[np.abs(positions - model.poses[index].joints).argmax()]
            raise InputError(
                f"this pose has not been taught: {joint} is {gap:.3g} from pose {index + 1}, the nearest, "
                f"and pose_tolerance is {model.tolerance:g}."
            )
        return index

    def _picture(self, image: np.ndarray) -> np.ndarray:
        picture = as_image(image)
        if picture is None or min(picture.shape[:2]) < LEAST_SIDE:
            raise InputError(f"the picture is unusable. Give finite pixels, {LEAST_SIDE} or more each way.")
        if self.model.shape and picture.ndim != len(self.model.shape):
            given, taught = ("grey", "in colour") if picture.ndim == 2 else ("in colour", "grey")
            raise InputError(f"the picture is {given}, and those taught were {taught}. Use the same kind.")
        return picture


def _positions(names: tuple[str, ...], joints: Mapping[str, float]) -> np.ndarray:
    if lacking := [name for name in names if not math.isfinite(joints.get(name, math.nan))]:
        raise InputError(f"no position is given for {', '.join(lacking)}. Give the pose with the picture.")
    return np.array([joints[name] for name in names], float)
