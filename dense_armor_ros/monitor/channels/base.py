"""What a channel is."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, TypeVar

import numpy as np

from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet

Self = TypeVar("Self", bound="Channel")


class Reading(NamedTuple):
    """What a channel makes of one frame. Build one without a value with `unavailable`."""

    value: float  # from 0 up, in the channel's own unit
    heat: np.ndarray | None = None  # float32 per pixel of the small picture, in the same unit
    detail: str = ""  # what is at fault, such as a joint's name
    inconclusive: bool = False  # a low value does not show that a fault is over: a jam, while joints rest
    reason: str = ""  # why the channel cannot judge; `value` is then NaN


def unavailable(reason: str) -> Reading:
    """The reading of a channel that cannot judge this frame. The user is told the reason."""
    return Reading(math.nan, reason=reason)


@dataclass(eq=False)
class Channel(ABC):
    """Turns evidence into one reading. A subclass is a dataclass, whose fields the model file stores.

    Unless it brings its own, its threshold is `margin` times the `tail_threshold` of its readings in
    normal work, and no less than `floor`.
    """

    name: ClassVar[str]
    cause: ClassVar[str]
    floor: ClassVar[float]
    margin: ClassVar[float] = 1.25
    cumulative: ClassVar[bool] = False  # whether its reading is an integral, which grows between frames too

    @classmethod
    def fit(cls: type[Self], training: TrainingSet) -> Self | None:
        """Learn from normal work. None if the channel does not apply to this camera and robot."""
        return cls()

    @property
    def own_threshold(self) -> float | None:
        """A threshold that `fit` found. With None, learning calibrates one by fitting on folds."""
        return None

    @abstractmethod
    def read(self, evidence: Evidence) -> Reading: ...

    def fresh(self: Self) -> Self:
        """A copy that has read nothing yet."""
        return replace(self)
