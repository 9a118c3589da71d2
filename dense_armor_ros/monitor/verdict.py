"""What the monitor says of one frame."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

State = Literal["learning", "watching", "alarm", "blind"]

CAUSES = {
    "intrusion": "something is in view that the robot does not account for",
    "part_missing": "something that belongs in view is gone",
    "joint_mismatch": "the joints and the picture disagree",
    "camera_frozen": "the camera repeats one picture",
    "camera_covered": "the lens is covered",
    "camera_blurred": "the picture is out of focus",
    "camera_moved": "the camera has been moved",
    "unusual_scene": "the scene is unlike any seen in learning",
    "no_images": "no usable images arrive",
    "no_joints": "joints that the model relies on do not arrive",
    "check_unavailable": "one of the model's checks cannot run",
}
BLIND_CAUSES = ("no_images", "no_joints", "check_unavailable")  # those of the state `blind`


@dataclass(frozen=True)
class Verdict:
    """One frame's judgement. Pictures are small, cover the whole view, and are never written to again."""

    stamp: float  # the image's stamp in seconds; its arrival time where stamps are zero
    state: State
    score: float = math.nan  # 1 is the threshold; NaN where nothing can be judged
    cause: str = ""  # a key of CAUSES in `alarm` and `blind`, else empty
    label: str = ""  # the taught class of this event, if the model is sure of one
    confidence: float = math.nan  # 0..1: how well learning covered this pose and speed
    channels: Mapping[str, float] = field(default_factory=dict)  # on the scale of `score`
    lag: float = math.nan  # seconds by which the picture trails the joints
    dropped: int = 0  # frames lost so far, judging by gaps between stamps
    joint_motion: float = math.nan  # picture motion that the joints predict, in picture widths a second
    picture_motion: float = math.nan  # picture motion seen, in the same unit
    seen: np.ndarray | None = None  # (h, w, 3) uint8 RGB: the frame as the monitor saw it
    expected: np.ndarray | None = None  # like `seen`: the nearest remembered picture
    mask: np.ndarray | None = None  # (h, w) uint8, 255 where unexplained; None is an empty mask
    flow: np.ndarray | None = None  # (h, w, 2) float32 since the last frame, in its own pixels
    notes: tuple[str, ...] = ()  # things to tell the user, each said once
    causes: tuple[str, ...] = ()  # all that are raised, `cause` first
    joint: str = ""  # in a `joint_mismatch`, the joint at fault if one stands out
    unavailable: Mapping[str, str] = field(default_factory=dict)  # why, for each channel that cannot judge

    def __post_init__(self) -> None:
        if self.causes[:1] != (self.cause,):
            object.__setattr__(self, "causes", (self.cause,) if self.cause else ())

    def unjudged(self) -> "Verdict":
        """This state, for a frame that cannot be judged."""
        return Verdict(
            0.0,
            self.state,
            cause=self.cause,
            causes=self.causes,
            label=self.label,
            joint=self.joint,
            unavailable=self.unavailable,
        )

    @property
    def alarm(self) -> bool:
        """Whether someone should look: true in `alarm` and in `blind`."""
        return self.state in ("alarm", "blind")
