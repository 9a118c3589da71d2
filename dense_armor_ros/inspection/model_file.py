"""The inspector's model file. Format 2 keeps pictures and networks; a pose of format 1 stays as it is."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.npz import load_versioned, nested, save_arrays, within
from dense_armor_ros.inspection.patch_pose import PatchPose
from dense_armor_ros.inspection.taught_pose import TaughtPose
from dense_armor_ros.vision.patches.posed_patches import MAX_POSES, Viewpoint

_KIND, _VERSION = "inspector model", 2
Pose = TaughtPose | PatchPose


@dataclass
class InspectorModel:
    """The first picture taught fixes the joints' names, and whether pictures are grey or in colour."""

    joint_names: tuple[str, ...] = ()
    tolerance: float = 0.05
    shape: tuple[int, ...] = ()  # of that picture
    poses: list[Pose] = field(default_factory=list)

    def save(self, path: str | Path) -> None:
        arrays = {
            "joint_names": np.array(self.joint_names, str),
            "shape": np.array(self.shape, int),
            "tolerance": np.array(self.tolerance),
            "poses": np.array([pose.joints for pose in self.poses]),
        }
        for index, pose in enumerate(self.poses):
            arrays |= nested(str(index), pose.to_arrays())
        save_arrays(path, _KIND, _VERSION, arrays)

    @classmethod
    def load(cls, path: str | Path) -> "InspectorModel":
        arrays = load_versioned(path, _KIND, _VERSION)[1]
        try:
            names = tuple(str(name) for name in arrays["joint_names"])
            model = cls(names, float(arrays["tolerance"]), tuple(arrays["shape"].astype(int).tolist()))
            for index, joints in enumerate(arrays["poses"].astype(float)):
                sound = len(model.shape) in (2, 3) and min(model.shape) > 0 and index < MAX_POSES
                if not sound or joints.shape != (len(names),):
                    raise ValueError("the arrays do not fit together")
                own = within(str(index), arrays)
                model.poses.append(
                    PatchPose(Viewpoint.from_arrays(joints, own), model.shape[1] / model.shape[0])
                    if "coreset" in own
                    else TaughtPose.from_arrays(joints, own)
                )
        except (LookupError, TypeError, ValueError, ArithmeticError) as error:
            raise InputError(f"{path} is a damaged {_KIND}. Learn it anew.") from error
        return model
