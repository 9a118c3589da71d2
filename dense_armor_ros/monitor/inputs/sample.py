"""A frame with its joints: the unit that is judged, learned from and remembered."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dense_armor_ros.monitor.inputs.preprocessor import FrameMeasurements

_LONGEST_STEP_S = 12.0
Columns = Mapping[str, np.ndarray]  # many samples, by field


class Sample(NamedTuple):
    t: float
    segment: int  # samples of one segment follow each other without a break
    measurements: FrameMeasurements
    pose: np.ndarray  # the joints as the frame arrived; empty without joints
    joint_window: np.ndarray  # float32 (len(AGES), joints): the joints before then, less `pose`
    marked: bool = False  # the user called it normal after it alarmed: it teaches, but sets no threshold


_OWN = tuple(name for name in Sample._fields if name != "measurements")


def to_columns(samples: Sequence[Sample]) -> dict[str, np.ndarray]:
    own = {name: np.array([getattr(s, name) for s in samples]) for name in _OWN}
    return own | {
        name: np.array([getattr(s.measurements, name) for s in samples]) for name in FrameMeasurements._fields
    }


def running_time(keyframes: Columns) -> np.ndarray:
    """Seconds through all segments, end to end."""
    steps = np.where(np.diff(keyframes["segment"]) == 0, np.diff(keyframes["t"]), 0.1)
    return np.concatenate([[0], np.cumsum(steps.clip(0, _LONGEST_STEP_S))])


def from_columns(columns: Columns, row: int) -> Sample:
    measurements = FrameMeasurements(*(columns[name][row] for name in FrameMeasurements._fields))
    return Sample(measurements=measurements, **{name: columns[name][row] for name in _OWN})
