"""Steps that describe patches, and that remember the normal ones."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from dense_armor_ros.learning.vector import Arrays
from dense_armor_ros.pipelines.kinds import Kind
from dense_armor_ros.pipelines.steps.base import ModelStep, PipelineStep, selected
from dense_armor_ros.vision.patches.patch_features import PatchFeatures

_LEAST_PICTURES = 5  # that a threshold needs
_STILL_S = 0.3  # that the joints must rest before the picture is sharp and belongs to them
_STILL_SHARE = 0.1  # of the pose's tolerance: joints that move less are at rest


class PatchFeaturesStep(PipelineStep):
    parts = dict.fromkeys(PatchFeatures.names, Kind.IMAGE)
    has_state = False

    def part(self, name: str, reading: Any) -> np.ndarray:
        return np.ascontiguousarray(reading[..., PatchFeatures.names.index(name)])


class PatchMemoryStep(ModelStep):
    """Learns a frame in `every_seconds`: neighbouring frames are so alike as to tighten the threshold."""

    parts: ClassVar = {"heat": Kind.IMAGE, "mask": Kind.MASK}
    own_settings: ClassVar = {
        "every_seconds": (float, 0.3)
    }  # a whole second would beat with many work cycles
    threshold, alarm_after_s = 1.0, 0.0
    _learned_at = -math.inf

    def _new_component(self) -> Any:
        return self._make(**{name: value for name, value in self.settings.items() if name != "every_seconds"})

    @property
    def ready(self) -> bool:
        return self.component.n_learned_ >= _LEAST_PICTURES

    def run(self, inputs: Sequence[Any], t: float, wanted: bool) -> float | None:
        self._heat = self._heat_map(inputs) if wanted and self.ready else None
        if not self.frozen and abs(t - self._learned_at) >= self.settings["every_seconds"]:
            self._learned_at = t
            self._learn(inputs)
        return None if self._heat is None else float(self._heat.max())

    def _heat_map(self, inputs: Sequence[Any]) -> np.ndarray | None:
        return self.component.heat_map(inputs[0])

    def _learn(self, inputs: Sequence[Any]) -> None:
        self.component.learn_one(inputs[0])

    def part(self, name: str, reading: Any) -> np.ndarray:
        assert self._heat is not None
        return self._heat if name == "heat" else (self._heat > self.threshold) * np.uint8(255)

    def freeze(self) -> None:
        self.load(self.to_arrays())  # which calibrates on all that was learned
        super().freeze()


class PosedPatchStep(PatchMemoryStep):
    """Reads a picture and a pose, and runs only while the pose stands still."""

    _names: tuple[str, ...] = ()
    _rest: tuple[np.ndarray, float] | None = None  # where the joints stopped, and when

    @property
    def ready(self) -> bool:
        return any(view.memory.n_learned_ >= _LEAST_PICTURES for view in self.component.viewpoints)

    def restart(self) -> None:
        self._rest = None

    def is_due(self, inputs: Sequence[Any], t: float) -> bool:
        if inputs[1] is None or not np.isfinite(inputs[1].vector).all():
            return True
        pose, play = self._pose(inputs), _STILL_SHARE * self.component.tolerance
        if self._rest is None or np.abs(pose - self._rest[0]).max() > play:
            self._rest = pose, t
        return t - self._rest[1] >= _STILL_S

    def _pose(self, inputs: Sequence[Any]) -> np.ndarray:
        self._names = self._names or inputs[1].names
        return selected(inputs[1], self._names).vector

    def _heat_map(self, inputs: Sequence[Any]) -> np.ndarray | None:
        return None if inputs[1] is None else self.component.heat_map(inputs[0], self._pose(inputs))

    def _learn(self, inputs: Sequence[Any]) -> None:
        if inputs[1] is not None:
            self.component.learn_one(inputs[0], self._pose(inputs))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return super().to_arrays() | {"names": np.array(self._names, str)}

    def load(self, arrays: Arrays) -> None:
        self.component = self._make.from_arrays(arrays, self.component.tolerance)
        self._names = tuple(map(str, arrays["names"]))
