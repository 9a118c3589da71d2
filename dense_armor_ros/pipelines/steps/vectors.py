"""Steps that learn from named values: the reducers and the detector."""

import random
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from dense_armor_ros.learning.inliers import rare_distance
from dense_armor_ros.learning.named import Named
from dense_armor_ros.learning.vector import Arrays, stored
from dense_armor_ros.pipelines.kinds import Kind
from dense_armor_ros.pipelines.steps.base import ModelStep, ValuesStep, selected

_MOST_SAMPLES, _MOST_SAMPLED_VALUES = 2048, 2**21
_LARGEST = 1e60  # a larger value, or NaN, is not learned
# The fitted threshold is this many times this quantile of the scores of what was learned.
_THRESHOLD_QUANTILE, _THRESHOLD_MARGIN = 0.998, 1.25


class ReducerStep(ValuesStep, ModelStep):
    """Keeps a uniform sample of its inputs.

    A reducer's axes turn while it learns, so what the next step learned early is outdated. On freezing,
    that step learns anew from the sample, as the final axes show it.
    """

    #: The reducer that this step reads, if it reads just that.
    upstream: "ReducerStep | None" = None

    def __init__(self, make: Any, settings: Mapping[str, Any], reads: Mapping[str, Kind]) -> None:
        super().__init__(make, settings, reads)
        self.sample: list[Named] = []
        self._seen, self._dice = 0, random.Random(0)

    @property
    def ready(self) -> bool:
        return self.component.dim_ > 0

    def _prepare(self, inputs: Sequence[Any], t: float) -> Named | None:
        x = super()._prepare(inputs, t)
        known = self.component.names_
        if x is not None and known and x.names != known:
            x = selected(x, known)
        if x is not None and not self.frozen and self.upstream is None and np.abs(x.vector).max() < _LARGEST:
            self._keep(x)
        return x

    def _keep(self, x: Named) -> None:
        self._seen += 1
        if len(self.sample) < min(_MOST_SAMPLES, _MOST_SAMPLED_VALUES // max(len(x), 1)):
            self.sample.append(x)
        elif (place := self._dice.randrange(self._seen)) < len(self.sample):
            self.sample[place] = x

    def freeze(self) -> None:
        if self.upstream:
            self.sample = [self.upstream.component.transform_one(x) for x in self.upstream.sample]
            self.component = self._new_component()
            for x in self.sample:
                self.component.learn_one(x)
        super().freeze()


class ProjectionStep(ReducerStep):
    own_settings: ClassVar = {"seed": (int, 0)}  # so that a replay repeats


class MahalanobisStep(ReducerStep):
    """Freezing takes all that was learned as normal, and fits the threshold to it unless one is set.

    The robust estimate would leave out rare work, such as a gripper's closing, and score it in the millions.
    """

    alarm_after_s = 0.15  # a lost frame doubles the flow of the next, which is no fault
    _fitted = 0.0

    @property
    def ready(self) -> bool:
        return self.component.ready_

    @property
    def threshold(self) -> float:
        given = self.settings.get("threshold")
        return max(self._fitted, rare_distance(self.component.dim_ or 1)) if given is None else given

    def _read(self, x: Any, t: float) -> float:
        return self.component.score_one(x, t)

    def freeze(self) -> None:
        super().freeze()
        self.component.trust(np.array([x.vector for x in self.sample]))
        scores = [self.component.score_one(x) for x in self.sample]
        self._fitted = _THRESHOLD_MARGIN * float(np.quantile(scores, _THRESHOLD_QUANTILE))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return super().to_arrays() | {"fitted_threshold": np.array(self._fitted)}

    def load(self, arrays: Arrays) -> None:
        super().load(arrays)
        self._fitted = float(stored(arrays, "fitted_threshold"))
