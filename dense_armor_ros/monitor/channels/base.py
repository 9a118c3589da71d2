"""What a channel is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, TypeVar

import numpy as np

from dense_armor_ros.monitor.model.observation import Evidence

Self = TypeVar("Self", bound="Channel")


class Reading(NamedTuple):
    value: float  # from 0 up, in the channel's own unit; NaN where it cannot judge
    heat: np.ndarray | None = None  # per pixel, in the same unit


@dataclass(eq=False)
class Channel(ABC):
    """Turns evidence into one reading. A subclass is a dataclass, whose fields the model file stores.

    Its threshold is `margin` times the highest readings of normal work, and no less than `floor`.
    """

    name: ClassVar[str]
    cause: ClassVar[str]
    floor: ClassVar[float]
    margin: ClassVar[float] = 1.45
    fade_s: ClassVar[float] = 0.0  # how slowly a reading above the threshold fades while nothing refutes it

    @classmethod
    def fit(cls: type[Self], lessons: Sequence[Evidence]) -> Self:
        """Learn from normal work, each frame of which was compared with other passes only."""
        return cls()

    @abstractmethod
    def read(self, evidence: Evidence) -> Reading: ...

    def fresh(self: Self) -> Self:
        """A copy that has read nothing yet."""
        return replace(self)

    def accepting(self: Self, evidence: Evidence) -> Self:
        """This channel, changed so that the present scene is normal."""
        return self
