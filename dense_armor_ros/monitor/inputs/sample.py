"""A frame with its joints: the unit that is judged, learned from and remembered."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dense_armor_ros.monitor.inputs.preprocessor import FrameMeasurements

Columns = Mapping[str, np.ndarray]  # many samples, by field


class Sample(NamedTuple):
    t: float
    take: int  # samples of one take follow each other without a break
    view: FrameMeasurements
    pose: np.ndarray  # the joints as the frame arrived; empty without joints
    trail: np.ndarray  # float32 (len(AGES), joints): the joints before then, less `pose`


def to_columns(samples: Sequence[Sample]) -> dict[str, np.ndarray]:
    own = {name: np.array([getattr(s, name) for s in samples]) for name in Sample._fields if name != "view"}
    return own | {
        name: np.array([getattr(s.view, name) for s in samples]) for name in FrameMeasurements._fields
    }


def from_columns(columns: Columns, row: int) -> Sample:
    view = FrameMeasurements(*(columns[name][row] for name in FrameMeasurements._fields))
    return Sample(columns["t"][row], columns["take"][row], view, columns["pose"][row], columns["trail"][row])
