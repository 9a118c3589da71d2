"""What a channel learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dense_armor_ros.monitor.inputs.sample import Columns, Sample, from_columns
from dense_armor_ros.monitor.model.lighting import no_light
from dense_armor_ros.monitor.model.observation import Evidence, Mount, ObservationModel, Timing

HELD_OUT_S = 12.0  # a keyframe is not compared with those this near to it in its own segment


def running_time(keyframes: Columns) -> np.ndarray:
    """Seconds through all segments, end to end."""
    steps = np.where(np.diff(keyframes["segment"]) == 0, np.diff(keyframes["t"]), 0.1)
    return np.concatenate([[0], np.cumsum(steps.clip(0, HELD_OUT_S))])


def exclusion(keyframes: Columns, clock: np.ndarray, row: int) -> np.ndarray:
    """To add to the distances from a keyframe to all others: its own pass would explain it too well."""
    near = np.abs(clock - clock[row]) < min(HELD_OUT_S, clock[-1] / 8)
    return (near & (keyframes["segment"] == keyframes["segment"][row])) * np.float32(1e6)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The keyframes of normal work, in runs of consecutive frames. A channel may learn from `rows`."""

    keyframes: Columns  # with `segment` and `t`, the time within it
    clock: np.ndarray  # each keyframe's `running_time`
    watched: np.ndarray  # bool per pixel
    observation: ObservationModel  # of all keyframes
    rows: np.ndarray
    held_out: Sequence[Evidence] = ()  # the `evidence` for each of `rows`, at varied exposure

    @property
    def mount(self) -> Mount:
        return self.observation.mount

    def sample(self, row: int) -> Sample:
        """A keyframe, timed by `clock`."""
        return from_columns(self.keyframes, row)._replace(t=self.clock[row])

    def evidence(self, row: int, sample: Sample | None = None) -> Evidence:
        """A keyframe, or a `sample` made from it, compared with other passes only."""
        timing = Timing(self.mount.joints.lag if self.mount.joints else 0.0)
        excluded = exclusion(self.keyframes, self.clock, row)
        return self.observation.compare(sample or self.sample(row), timing, no_light(), excluded)

    def subset(self, chosen: np.ndarray) -> "TrainingSet":
        """With those of `rows` for which the bool array is true."""
        held_out = [each for each, kept in zip(self.held_out, chosen, strict=True) if kept]
        return replace(self, rows=self.rows[chosen], held_out=held_out)
