"""What a channel learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dense_armor_ros.learning.mlp import MLP
from dense_armor_ros.monitor.inputs.sample import Columns, Sample, from_columns
from dense_armor_ros.monitor.model.appearance.cascade import Cascade
from dense_armor_ros.monitor.model.appearance.history import FrameTriple
from dense_armor_ros.monitor.model.observation import Evidence, Mount, ObservationModel, Timing
from dense_armor_ros.monitor.training.classifiers import Classifiers, fit_classifiers
from dense_armor_ros.monitor.training.passes import Passes
from dense_armor_ros.monitor.training.tail import stretch_peaks, tail_threshold


class FoldNetworks(NamedTuple):
    """What a channel leaves for the trials."""

    networks: Sequence[Cascade | MLP]  # for each fold, one that has not seen it
    readings: np.ndarray  # of each keyframe, by that of its fold


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The keyframes of normal work, in runs of consecutive frames. A channel may learn from `rows`."""

    keyframes: Columns  # with `segment` and `t`, the time within it
    clock: np.ndarray  # each keyframe's `running_time`
    watched: np.ndarray  # bool per pixel
    observation: ObservationModel  # of all keyframes
    passes: Passes
    triples: Sequence[FrameTriple]  # each keyframe with its past
    motions: Sequence[np.ndarray | None]  # and the camera's motion since the previous picture
    rows: np.ndarray
    held_out: Sequence[Evidence] = ()  # the `evidence` for each of `rows`, under made-up light
    by_fold: dict[str, FoldNetworks] = field(default_factory=dict)  # by channel

    @property
    def mount(self) -> Mount:
        return self.observation.mount

    def threshold(self, readings: np.ndarray, every_s: float) -> float:
        """The level that normal work exceeds once in `every_s`, from a held-out reading for each keyframe."""
        return tail_threshold(self.peaks(readings), every_s)

    def peaks(self, readings: np.ndarray) -> np.ndarray:
        """The `stretch_peaks` to set a threshold by.

        Marked false alarms were chosen for scoring high, so they set no threshold. Nor does the pass with the
        highest reading: what only one pass showed is strange to the others, but known to the model.
        """
        numbers, fair = self.passes.numbers, ~self.keyframes["marked"]
        lasting = np.minimum(readings, np.roll(readings, 1))
        others = fair & (numbers != numbers[np.where(fair, lasting, -np.inf).argmax()])
        rows = others if others.sum() > fair.sum() / 2 else fair | ~fair.any()
        return stretch_peaks(readings[rows], self.clock[rows])

    @cached_property
    def classifiers(self) -> Classifiers:
        """Fitted once, for the channels that share them."""
        model, marked = self.observation.appearance, self.keyframes["marked"]
        return fit_classifiers(model, self.triples, self.motions, self.passes, marked, self.clock[-1])

    def sample(self, row: int) -> Sample:
        """A keyframe, timed by `clock`."""
        return from_columns(self.keyframes, row)._replace(t=self.clock[row])

    def evidence(self, row: int, sample: Sample | None = None) -> Evidence:
        """A keyframe, or a `sample` made from it, compared with other passes only."""
        timing = Timing(self.mount.joints.lag if self.mount.joints else 0.0)
        sample = sample or self.sample(row)
        frames = self.triples[row]._replace(present=sample.measurements.picture)
        return self.observation.compare(sample, timing, frames, self.passes.exclusion(row))

    def subset(self, chosen: np.ndarray) -> "TrainingSet":
        """With those of `rows` for which the bool array is true."""
        held_out = [each for each, kept in zip(self.held_out, chosen, strict=True) if kept]
        return replace(self, rows=self.rows[chosen], held_out=held_out)
