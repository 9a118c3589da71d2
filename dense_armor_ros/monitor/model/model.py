"""What learning leaves behind, and its file."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import get_type_hints

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.npz import load_arrays, save_arrays
from dense_armor_ros.files.records import from_arrays, to_arrays
from dense_armor_ros.monitor.channels import CHANNELS
from dense_armor_ros.monitor.channels.base import Channel
from dense_armor_ros.monitor.inputs.camera import Camera
from dense_armor_ros.monitor.inputs.sample import Columns, from_columns
from dense_armor_ros.monitor.labels import EventLabeller
from dense_armor_ros.monitor.model.lighting import no_light
from dense_armor_ros.monitor.model.observation import Mount, ObservationModel, Timing
from dense_armor_ros.monitor.model.pose_memory import SIZE

FORMAT_VERSION = 1
_KIND = "monitor model"
_ENOUGH_S = 30.0
_LEAST_EXPLAINED = 0.2
_MAY_BE_INFINITE = (
    "model.rig.joints.tolerances",
    "model.rig.usual_pose_distance",
    "model.rig.usual_look_distance",
)


@dataclass(frozen=True, eq=False)
class Model:
    camera: Camera
    samples: Columns  # the memory, from which all the rest can be fitted again
    seconds: float  # of normal work seen
    rig: Mount
    channels: dict[str, Channel]
    thresholds: np.ndarray  # in the order of CHANNELS
    realign: np.ndarray  # 2x3: where an accepted move of the camera has put the learned view
    labeller: EventLabeller | None = None

    @property
    def joint_names(self) -> tuple[str, ...]:
        """The joints that it relies on."""
        return self.rig.joints.names if self.rig.joints else ()

    def summary(self) -> list[str]:
        """What learning found, in lines for the user."""
        joints, kept = self.rig.joints, len(self.samples["t"])
        lines = [
            f"learned: {self.seconds:.0f} s of normal work, {kept} pictures kept",
            f"mount: {'fixed' if self.rig.fixed else 'moving'} camera",
        ]
        if joints:
            rates_only = [
                name for name, weight in zip(joints.names, joints.weights, strict=True) if not weight
            ]
            lines += [
                f"joints: {', '.join(joints.names)}",
                *([f"only the rate counts of: {', '.join(rates_only)}"] if rates_only else []),
                f"lag: {round(joints.lag * 1000)} ms from exposure to arrival",
                f"the joints explain {joints.explained:.0%} of the picture's motion",
            ]
        else:
            lines.append("joints: none, so jams and slips go unnoticed")
        if joints and joints.explained < _LEAST_EXPLAINED:
            lines.append(
                "warning: the joints explain next to nothing of the picture, so jams may go unnoticed. "
                "Check that the robot moves in view, and that these are its joints."
            )
        if not np.ptp(self.samples["picture"], axis=(1, 2)).any():
            lines.append(
                "warning: every picture was blank. Check the lens cap, the light and the image topic."
            )
        if self.seconds < _ENOUGH_S:
            lines.append(
                f"warning: {self.seconds:.0f} s is too little to know what is normal, so expect misses and "
                "false alarms. Record a few minutes, with several cycles of the work."
            )
        return lines

    def save(self, path: str | Path) -> None:
        """Write one `.npz`, atomically."""
        arrays = to_arrays(self, "model")
        save_arrays(path, _KIND, FORMAT_VERSION, arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        """Raises InputError for a file that is missing, damaged or no model."""
        arrays = load_arrays(path, _KIND, FORMAT_VERSION)
        try:
            for name, array in arrays.items():
                _check_numbers(name, array)
            hints = get_type_hints(cls)
            plain = [field.name for field in fields(cls) if field.name != "channels"]
            model = cls(
                channels={
                    kind.name: from_arrays(kind, arrays, f"model.channels.{kind.name}") for kind in CHANNELS
                },
                **{name: from_arrays(hints[name], arrays, f"model.{name}") for name in plain},
            )
            model._try_out()
        except (LookupError, TypeError, ValueError, ArithmeticError, cv2.error) as error:
            reason = " ".join(str(error).split())[:80]
            raise InputError(f"{path} is damaged ({reason}). Learn the model anew.") from error
        return model

    def _try_out(self) -> None:
        """Judging one of its own samples proves that the arrays fit each other."""
        if len({len(column) for column in self.samples.values()}) != 1:
            raise ValueError("its arrays differ in length")
        if self.thresholds.shape != (len(CHANNELS),) or self.thresholds.min() <= 0:
            raise ValueError("its thresholds are not positive")
        if self.realign.shape != (2, 3) or self.realign.dtype != float or np.abs(self.realign).max() > 1e6:
            raise ValueError("its alignment is no shift of the view")
        few = {name: column[:20] for name, column in self.samples.items()}
        with np.errstate(all="raise", under="ignore"):
            expectation = ObservationModel(few, self.rig, np.ones(SIZE[::-1], bool))
            evidence = expectation.weigh(from_columns(few, -1), Timing(0.0), no_light())
            for channel in self.channels.values():
                channel.fresh().read(evidence)


def _check_numbers(name: str, array: np.ndarray) -> None:
    if array.dtype.kind == "f" and array.size:
        largest = np.abs(array).max()
        if not (np.isfinite(largest) or (largest > 0 and name in _MAY_BE_INFINITE)):
            raise ValueError(f"{name} is not finite")
