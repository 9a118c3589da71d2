"""Something in view that neither the remembered pictures nor the scene's own colours account for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.frames.frame import resize
from dense_armor_ros.monitor.channels.base import Channel, Reading
from dense_armor_ros.monitor.model.lighting import CELLS
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.model.pose_memory import unexplained
from dense_armor_ros.monitor.model.surprise import LEAST_SURPRISE, SurpriseTable, pixel_kinds
from dense_armor_ros.monitor.model.suspects import UsualSuspects, patch_at
from dense_armor_ros.monitor.training.training_set import TrainingSet

_MOST_FRAMES = 900
_MOST_REGIONS = 6
_SMOOTH_S = 0.25
_RESTING = 0.03  # picture widths a second
_MATCHING = 8  # a residual
_GLARING = 0.15  # a log gain
_BLACK, _NEARLY_WHITE = np.zeros(3), np.full(3, 249.0)
_HARMLESS = 2.0  # a peak below this is not looked into
_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)
_SOFTNESS = np.log(np.arange(256, dtype=np.float32).clip(5, 60) / 60)


class _Region(NamedTuple):
    peak: float
    centre: tuple[int, int]
    pixels: np.ndarray


@dataclass(eq=False)
class Intrusion(Channel):
    """Reads the surprise, in nats, of the most surprising region.

    A region counts for more the larger it is, the less it resembles anything in normal work, and the
    less it moves with its surroundings.
    """

    name = "intrusion"
    cause = "intrusion"
    floor = 4.8
    margin = 1.0

    table: SurpriseTable
    suspects: UsualSuspects
    usual_distance: float

    def __post_init__(self) -> None:
        if self.usual_distance <= 0:
            raise ValueError("the usual distance is not positive")
        self._t, self._smooth = -math.inf, 0.0

    @classmethod
    def fit(cls, training: TrainingSet) -> "Intrusion":
        held_out = training.held_out
        step = len(held_out) // _MOST_FRAMES + 1
        table = SurpriseTable.fit([(each.measurements.picture, each.recall) for each in held_out[::step]])
        patches = [
            patch_at(each.measurements.picture, region.centre)
            for each in held_out[step // 2 :: step]
            for region in islice(_regions(_heat(each, table)), 3)
        ]
        in_colour = np.ptp(held_out[0].measurements.picture, axis=2).any()
        return cls(table, UsualSuspects.fit(patches), 20.0 if in_colour else 12.0)

    def read(self, evidence: Evidence) -> Reading:
        heat = _heat(evidence, self.table)
        value, scores = max(float(heat.max()), 0.0) / 2, None
        if value >= _HARMLESS / 2:
            scores = np.zeros(heat.shape, np.float32)
            for region in islice(_regions(heat), _MOST_REGIONS):
                scores[region.pixels] = self._score(region, evidence)
                if region.peak < _HARMLESS + 1:
                    break
            value = max(float(scores.max()), _HARMLESS / 2)
        # A glint passes and an intruder stays, so a faint reading must last; a strong one need not wait.
        self._smooth -= math.expm1(-abs(evidence.t - self._t) / _SMOOTH_S) * (value - self._smooth)
        self._t = evidence.t
        return Reading(min(max(self._smooth, value / 1.3), 1.5 * value), scores)

    def _score(self, region: _Region, evidence: Evidence) -> float:
        distance = self.suspects.distance(patch_at(evidence.measurements.picture, region.centre))
        strangeness = min(math.log((distance + 4) / self.usual_distance), 0.8)
        size = math.log(min(max(int(np.count_nonzero(region.pixels)), 15), 120) / 40)
        support = 4 * strangeness + 0.7 * size + _independence(region.pixels, evidence.measurements.flow)
        score = region.peak + min(support, 1.2 * (region.peak - _HARMLESS - 0.5))  # it makes no case alone
        # From a pose never seen, a camera on the robot sees things never seen.
        return score if evidence.fixed else score * (0.8 + 0.2 * evidence.pose_familiarity)


def _heat(evidence: Evidence, table: SurpriseTable) -> np.ndarray:
    kinds = pixel_kinds(evidence.measurements.picture, evidence.recall)
    surprise = table.surprise(kinds, evidence.pose_familiarity)
    if evidence.recall.light.max() > _GLARING:  # clipped colours are not the scene's own
        clipped = cv2.inRange(evidence.measurements.picture, _BLACK, _NEARLY_WHITE) == 0
        surprise[clipped & (evidence.recall.residual < _MATCHING)] = LEAST_SURPRISE
    if len(evidence.accepted):
        surprise[unexplained(evidence.measurements.picture, evidence.accepted) < _MATCHING] = LEAST_SURPRISE
    surprise[~evidence.watched] = LEAST_SURPRISE
    heat: np.ndarray = cv2.blur(surprise, (5, 5), borderType=cv2.BORDER_CONSTANT)
    # A thing stands out from its surroundings and has an outline; a glare or a shadow is soft.
    heat -= 0.5 * cv2.blur(surprise, (31, 31))
    heat += cv2.LUT(cv2.dilate(cv2.blur(kinds.edges, (3, 3)), _NEIGHBOURHOOD), _SOFTNESS)
    return heat


def _independence(pixels: np.ndarray, flow: np.ndarray) -> float:
    """Nats: below 0 for a region that drifts with its surroundings, 0 at rest, above 0 if it moves apart."""
    vectors = flow.view(np.complex64)[..., 0]
    share = resize(pixels.astype(np.float32), CELLS)
    near = cv2.dilate((share > 0.2).view(np.uint8), _NEIGHBOURHOOD)
    around = vectors[cv2.dilate(near, _NEIGHBOURHOOD) > near]
    if not around.size:
        return 0.0
    own = complex((share * vectors).sum() / share.sum())
    others = complex(np.sort(around.real)[around.size // 2], np.sort(around.imag)[around.size // 2])
    both = abs(own) + abs(others)
    return (4.2 * abs(own - others) - 1.6 * both) / (both + _RESTING)


def _regions(heat: np.ndarray) -> Iterator[_Region]:
    """The hottest first, each reaching out to half its peak. This uses up `heat`."""
    while True:
        _, peak, _, (x, y) = cv2.minMaxLoc(heat)
        labels = cv2.connectedComponents((heat >= min(peak, max(0.4 * peak, _HARMLESS))).view(np.uint8))[1]
        pixels = labels == labels[y, x]
        yield _Region(peak, (x, y), pixels)
        heat[cv2.dilate(pixels.view(np.uint8), _NEIGHBOURHOOD, iterations=2).view(bool)] = -np.inf
