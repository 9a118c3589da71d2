"""All that a model is fitted from."""

from dataclasses import dataclass, field

import numpy as np

from dense_armor_ros.monitor.inputs.camera import Camera
from dense_armor_ros.monitor.inputs.sample import Columns
from dense_armor_ros.monitor.labels import EventLabeller
from dense_armor_ros.monitor.model.appearance.log_colour import PICTURE_SIZE


@dataclass(frozen=True)
class Topics:
    """The topics that a model learned from; empty where unknown."""

    image: str = ""
    joints: tuple[str, ...] = ()
    odometry: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class NormalWork:
    """What was seen, and what the user said of it. Every refit keeps all of this."""

    camera: Camera
    joint_names: tuple[str, ...]  # those that the model relies on
    keyframes: Columns
    seconds: float  # of normal work seen
    watched: np.ndarray = field(
        default_factory=lambda: np.ones(PICTURE_SIZE[::-1], bool)
    )  # in the learned view
    declared_mount: str = "auto"  # the `mount` setting
    topics: Topics = Topics()
    # Pictures of scenes that the user has accepted, in the learned view.
    accepted: np.ndarray = field(default_factory=lambda: np.empty((0, *PICTURE_SIZE[::-1], 3), np.uint8))
    # 2x3: where an accepted move of the camera has put the learned view.
    realign: np.ndarray = field(default_factory=lambda: np.eye(2, 3))
    labeller: EventLabeller | None = None

    def __post_init__(self) -> None:
        if len({len(column) for column in self.keyframes.values()}) != 1:
            raise ValueError("its arrays differ in length")
        if self.keyframes["pose"].shape[1:] != (len(self.joint_names),):
            raise ValueError("its joints differ from their names")
        if self.watched.shape != PICTURE_SIZE[::-1] or self.watched.dtype != bool or not self.watched.any():
            raise ValueError("its regions are no mask")
        for pictures in (self.keyframes["picture"], self.accepted):
            if pictures.shape[1:] != (*PICTURE_SIZE[::-1], 3) or pictures.dtype != np.uint8:
                raise ValueError("its pictures have the wrong size or type")
        if self.realign.shape != (2, 3) or self.realign.dtype != float or np.abs(self.realign).max() > 1e6:
            raise ValueError("its alignment is no shift of the view")
