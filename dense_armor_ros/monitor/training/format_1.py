"""Reads the model files of release 0.1, whose channels are fitted anew from their keyframes."""

from collections.abc import Mapping

import numpy as np

from dense_armor_ros.files.records import from_arrays
from dense_armor_ros.monitor.inputs.camera import Camera
from dense_armor_ros.monitor.labels import EventLabeller
from dense_armor_ros.monitor.training.keyframe_pairs import remeasured
from dense_armor_ros.monitor.training.normal_work import NormalWork

_KEPT = "t pose picture fastest contrast sharpness repeated grain"
_COLUMNS = {"segment": "take", "joint_window": "trail"} | {name: name for name in _KEPT.split()}


def read_format_1(arrays: Mapping[str, np.ndarray]) -> NormalWork:
    """Raises KeyError, TypeError or ValueError where the arrays are no such model."""

    def array(name: str) -> np.ndarray:
        return from_arrays(np.ndarray, arrays, f"model.{name}")

    return NormalWork(
        camera=from_arrays(Camera, arrays, "model.camera"),
        joint_names=tuple(map(str, arrays.get("model.rig.joints.names", ()))),
        keyframes=remeasured({name: array(f"samples.{old}") for name, old in _COLUMNS.items()})
        | {"marked": np.zeros(len(array("samples.t")), bool)},
        seconds=from_arrays(float, arrays, "model.seconds"),
        accepted=array("channels.intrusion.accepted"),
        realign=array("realign"),
        labeller=from_arrays(EventLabeller | None, arrays, "model.labeller"),
    )
