"""A bounded memory of normal patches, which finds what none of them resembles."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import resize
from dense_armor_ros.vision.base import FrameDetector
from dense_armor_ros.vision.patches.patch_features import NAMES, PatchFeatures
from dense_armor_ros.vision.patches.patch_search import PatchSearch

_PICTURES = 24  # the latest, kept whole: they calibrate the threshold
_CORESET = 24  # for each place, the patches of all earlier pictures that differ most from each other


class _Reading(NamedTuple):
    patches: np.ndarray
    size: tuple[int, int]
    search: "_Snapshot | None"


class _Snapshot:
    """The memory at one moment. Its search is built when first needed, so learning alone is cheap."""

    def __init__(
        self, slots: list[np.ndarray], pictures: int, learned: int, by_place: bool, seed: int
    ) -> None:
        self._slots, self._settings = slots, (pictures, learned, by_place, seed)
        self._search: PatchSearch | None = None

    def heat(self, patches: np.ndarray) -> np.ndarray:
        self._search = self._search or PatchSearch(np.array(self._slots), *self._settings)
        return self._search.heat(patches)


class PatchMemory(FrameDetector):
    """Scores a picture by its patch that is least like any of good pictures. Above 1 is a defect.

    With `by_place`, a patch is compared with those seen within 8 px of its place, which suits parts
    in a fixture and textures. Without, it may match anywhere: slower, and blind to misplaced things.
    Larger pictures are shrunk to `pixels`. The threshold needs five or more different good pictures.

    >>> rng = np.random.default_rng(0)
    >>> cloth = rng.integers(100, 140, (11, 96, 96), np.uint8)
    >>> memory = PatchMemory()
    >>> for picture in cloth[:10]:
    ...     memory = memory.learn_one(picture)
    >>> memory.is_outlier(cloth[10])
    False
    >>> cloth[10, 60:70, 20:30] = 60
    >>> heat = memory.heat_map(cloth[10])
    >>> memory.is_outlier(cloth[10]), bool(heat[65, 25] > 1 > heat[20, 70])
    (True, True)
    """

    threshold = 1.0
    _search: _Snapshot | None

    def __init__(self, by_place: bool = True, pixels: int = 256 * 256, seed: int = 0) -> None:
        if pixels < 256:
            raise InputError(f"pixels is {pixels}: a patch alone has 256")
        self.by_place, self.pixels, self.seed = by_place, pixels, seed
        self._features = PatchFeatures()
        self._restart()

    def working_size(self, width: int, height: int) -> tuple[int, int]:
        """The size at which a picture of this size is read."""
        shrink = min(math.sqrt(self.pixels / (width * height)), 1.0)
        return self._features.whole_strides(width * shrink, height * shrink)

    def heat_map(self, x: Any, t: float | None = None) -> np.ndarray:
        """The score at each pixel, float32; NaN where nothing can be judged."""
        reading = self._work(x, t, learning=False)
        if reading is None or reading.search is None:
            return np.full(reading.size[::-1] if reading else (self.shape_ or (1, 1))[:2], np.nan, np.float32)
        return to_pixels(reading.search.heat(reading.patches), reading.size)

    def is_outlier(self, x: Any, t: float | None = None) -> bool:
        """Whether the score is above the threshold, or cannot be given."""
        return not self.score_one(x, t) <= self.threshold

    def calibrate(self) -> None:
        """Bring scores up to date. Past 24 pictures, they may otherwise leave out the latest fifth."""
        if self._pictures:
            slots = [*self._pictures, *self._coreset.copy()]
            self._search = _Snapshot(slots, len(self._pictures), self.n_learned_, self.by_place, self.seed)
            self._calibrate_at = self.n_learned_ + min(1 + self.n_learned_ // 4, 100)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """What has been learned, as plain arrays."""
        return {
            "pictures": np.array(self._pictures),
            "coreset": self._coreset,
            "gaps": self._gaps,
            "shape": np.array(self.shape_ or (), int),
            "settings": np.array([self.by_place, self.pixels, self.seed, self.n_learned_]),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "PatchMemory":
        """The inverse of `to_arrays`, calibrated."""
        by_place, pixels, seed, count = arrays["settings"].astype(int).tolist()
        memory = cls(bool(by_place), pixels, abs(seed))
        if count > 0:
            memory.n_learned_, memory.shape_ = count, tuple(arrays["shape"].astype(int).tolist())
            pictures, coreset, gaps = (arrays[k].astype(np.float32) for k in ("pictures", "coreset", "gaps"))
            grid = tuple(side // 8 - 1 for side in memory.working_size(*memory.shape_[1::-1])[::-1])
            kept = min(max(count - _PICTURES, 0), _CORESET)
            shapes = ((min(count, _PICTURES), *grid, len(NAMES)), (kept, *grid, len(NAMES)), (kept, *grid))
            sound = all((np.abs(values) < 1e6).all() for values in (pictures, coreset))
            if not sound or shapes != (pictures.shape, coreset.shape, gaps.shape):
                raise InputError("the patch memory's arrays do not fit together: learn it anew")
            memory._pictures, memory._coreset, memory._gaps = list(pictures), coreset, gaps
            memory.calibrate()
        return memory

    def _restart(self) -> None:
        self.n_learned_ = 0
        self._pictures: list[np.ndarray] = []
        self._coreset = self._gaps = np.empty(0, np.float32)
        self._search, self._calibrate_at = None, 1

    def _compute(self, image: np.ndarray, t: float | None) -> _Reading:
        size = (image.shape[1], image.shape[0])
        return _Reading(self._features.describe(resize(image, self.working_size(*size))), size, self._search)

    def _score(self, work: _Reading) -> float:
        return math.nan if work.search is None else float(work.search.heat(work.patches).max())

    def _learn(self, image: np.ndarray, t: float | None, work: _Reading) -> None:
        if not self._pictures:
            self._coreset = np.empty((0, *work.patches.shape), np.float32)
            self._gaps = np.empty(self._coreset.shape[:3], np.float32)
        self._pictures.append(work.patches)
        if len(self._pictures) > _PICTURES:
            self._retire(self._pictures.pop(0))
        self.n_learned_ += 1
        if self.n_learned_ <= _PICTURES or self.n_learned_ >= self._calibrate_at:
            self.calibrate()

    def _retire(self, patches: np.ndarray) -> None:
        """At each place, let the patch replace the slot that added least, if it adds more."""
        differences = self._coreset - patches
        gap = np.einsum("...i,...i", differences, differences).min(axis=0, initial=1e6)
        if len(self._coreset) < _CORESET:
            self._coreset = np.concatenate([self._coreset, patches[None]])
            self._gaps = np.concatenate([self._gaps, gap[None]])
            return
        rows, columns = np.nonzero(gap > self._gaps.min(axis=0))
        slots = (self._gaps[:, rows, columns].argmin(axis=0), rows, columns)
        self._coreset[slots], self._gaps[slots] = patches[rows, columns], gap[rows, columns]


def to_pixels(heat: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Patch scores at (width, height), each at its patch's centre."""
    doubled = cv2.resize(heat, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    # Patches overlap, so their centres stop half a stride short of a plain grid's.
    return cv2.resize(cv2.copyMakeBorder(doubled, 1, 1, 1, 1, cv2.BORDER_REPLICATE), size)
