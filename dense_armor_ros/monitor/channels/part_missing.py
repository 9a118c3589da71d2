"""Something that is always there at this point of the work, and now is not."""

from dataclasses import dataclass

import cv2
import numpy as np

from dense_armor_ros.monitor.channels.base import Channel, Reading, unavailable
from dense_armor_ros.monitor.channels.sustained import SustainedMinimum
from dense_armor_ros.monitor.model.appearance.appearance_model import Appearance
from dense_armor_ros.monitor.model.appearance.log_colour import (
    BLUE_YELLOW,
    LUMA,
    PICTURE_SIZE,
    RED_GREEN,
)
from dense_armor_ros.monitor.model.appearance.residuals import by_cell, match_light, residuals
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet
from dense_armor_ros.vision.shrink import half

_GROUND_CELLS = 15  # the side of the window whose mean colour a part stands out from
_PART_CELLS = (2, 4)  # a small and a large part. Slivers along misplaced edges pass only for the small one
_SUSTAIN_S = 0.15  # a grasp may come a moment later than in any cycle before
_GLARE_LEVEL = 248  # a cell that is brighter than this has lost its contrast to the light
_LEAST_LEVELS = (60.0, 40.0)  # of log contrast, for each size
_FALSE_ALARM_EVERY_S = 3600.0


@dataclass(eq=False)
class PartMissing(Channel):
    """Reads the contrast that every cycle had at this phase and the picture lacks, over its usual limit.

    A cell counts where the cycles agree with each other, the picture differs from them all, and it stands
    out from its surroundings less than they did.
    """

    name = "part_missing"
    cause = "part_missing"
    floor = 1.0
    margin = 1.25

    limits: np.ndarray  # log levels, for each of _PART_CELLS

    def __post_init__(self) -> None:
        self._sustained = SustainedMinimum(_SUSTAIN_S)

    @property
    def own_threshold(self) -> float:
        return self.floor

    @classmethod
    def fit(cls, training: TrainingSet) -> "PartMissing | None":
        readings = np.zeros((len(training.held_out), len(_PART_CELLS)))
        known = [(row, each, each.phase) for row, each in enumerate(training.held_out) if each.phase]
        if not any(phase.rows for _, _, phase in known):
            return None
        for row, evidence, phase in known:
            if phase.rows:
                readings[row] = _throughout(_lost_contrast(evidence.appearance, phase.rows))
        for column in readings.T:
            column[:] = list(map(SustainedMinimum(_SUSTAIN_S), training.clock, column))
        limits = [training.threshold(each, _FALSE_ALARM_EVERY_S) for each in readings.T]
        return cls(np.maximum(cls.margin * np.array(limits), _LEAST_LEVELS))

    def read(self, evidence: Evidence) -> Reading:
        if evidence.phase is None:
            return unavailable("the joints do not arrive")
        if not evidence.phase.rows:  # nothing is always there at a point that the work seldom reaches
            return Reading(self._sustained(evidence.t, 0.0))
        lost = _lost_contrast(evidence.appearance, evidence.phase.rows)
        values = _throughout(lost) / self.limits
        if not (value := self._sustained(evidence.t, float(values.max()))):
            return Reading(0.0)
        side, limit = _PART_CELLS[values.argmax()] - 1, self.limits[values.argmax()]
        heat = cv2.morphologyEx(lost, cv2.MORPH_OPEN, np.ones((side, side), np.uint8)) / np.float32(limit)
        return Reading(value, cv2.resize(heat, PICTURE_SIZE))


def _lost_contrast(appearance: Appearance, rows: list[int]) -> np.ndarray:
    """uint8 per cell."""
    stack = np.array([*(appearance.model.packed[row] for row in rows), appearance.packed])
    match_light(stack)
    gone = by_cell(residuals(stack).beyond[:-1]).min(axis=0)
    spread = by_cell((stack[:-1].max(axis=0) - stack[:-1].min(axis=0))[None])[0]
    seen, usual = _colours(stack[-1]), _colours(stack[0])
    ground = cv2.blur(seen, (_GROUND_CELLS, _GROUND_CELLS))
    fainter = cv2.subtract(_distance(usual, ground), _distance(seen, ground))
    return cv2.min(cv2.subtract(gone, spread), fainter) * (appearance.judged & (seen[..., 0] < _GLARE_LEVEL))


def _throughout(lost: np.ndarray) -> np.ndarray:
    """For each size of part, the most that all cells of some square have lost."""
    return np.array(
        [cv2.erode(lost, np.ones((side, side), np.uint8), borderValue=(0,)).max() for side in _PART_CELLS]
    )


def _colours(picture: np.ndarray) -> np.ndarray:
    return cv2.merge([half(picture[LUMA]), picture[RED_GREEN], picture[BLUE_YELLOW]])


def _distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return cv2.transform(cv2.absdiff(first, second), np.ones((1, 3), np.float32))
