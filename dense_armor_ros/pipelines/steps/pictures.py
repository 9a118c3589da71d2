"""Steps on pictures whose components differ from the plain form."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import to_dtype
from dense_armor_ros.learning.kmeans import OnlineKMeans
from dense_armor_ros.learning.named import Named
from dense_armor_ros.learning.vector import Arrays, stored
from dense_armor_ros.pipelines.kinds import Kind
from dense_armor_ros.pipelines.steps.base import ModelStep, PipelineStep


class FlowStep(PipelineStep):
    parts = dict.fromkeys(("u", "v", "magnitude"), Kind.IMAGE)


class FusionStep(PipelineStep):
    parts: ClassVar = {"lag": Kind.VALUES}
    own_settings: ClassVar = {"fps": (None, None)}  # every frame has a time
    needs_joints = True

    def part(self, name: str, reading: Any) -> Named:
        return Named(("seconds",), [self.component.lag_])

    def restart(self) -> None:
        """The lag outlasts a gap."""


class CutStep(PipelineStep):
    alarm_after_s = 0.0

    @property
    def threshold(self) -> float:
        return self.component.threshold

    def run(self, inputs: Sequence[Any], t: float, wanted: bool) -> float | None:
        score = super().run(inputs, t, wanted)
        return 0.0 if score is not None and math.isnan(score) else score  # a first frame follows no cut

    def restart(self) -> None:
        """A recording that loops has a cut there."""


class ReferenceStep(ModelStep):
    """Its model is the reference picture. The component goes on following the view when frozen."""

    own_settings: ClassVar = {"reference": (None, None)}

    @property
    def ready(self) -> bool:
        return self.component.reference_ is not None

    def run(self, inputs: Sequence[Any], t: float, wanted: bool) -> Any:
        return PipelineStep.run(self, inputs, t, wanted)

    def freeze(self) -> None:
        self.load(self.to_arrays())  # a given reference outlasts a change of size
        super().freeze()

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {"reference": self.component.reference_}

    def load(self, arrays: Arrays) -> None:
        self.component = self._make(stored(arrays, "reference", None, None).astype(np.uint8))


class ClusterStep(ModelStep):
    """Its model is the component's k-means."""

    @property
    def ready(self) -> bool:
        return self.component.kmeans_.dim_ > 0

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.component.kmeans_.to_arrays()

    def load(self, arrays: Arrays) -> None:
        kmeans = OnlineKMeans.from_arrays(arrays)
        if kmeans.centers_.shape != (self.component.kmeans_.k, getattr(self.component, "n_bins", 3)):
            raise InputError("its centres do not fit the step")
        self.component.kmeans_ = kmeans


class PaletteStep(ClusterStep):
    parts: ClassVar = {"distance": Kind.IMAGE}

    def run(self, inputs: Sequence[Any], t: float, wanted: bool) -> np.ndarray | None:
        self._seen = super().run(inputs, t, wanted)
        return None if self._seen is None else to_dtype(self._seen["frame"], np.uint8)

    def part(self, name: str, reading: Any) -> np.ndarray:
        return self._seen[name]
