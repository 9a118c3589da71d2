"""What is fitted to the good pictures of one pose, and the map of scores that it gives for another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.frames.frame import to_dtype, to_gray
from dense_armor_ros.inspection.cell_features import CELL, cell_means, fine_pattern
from dense_armor_ros.inspection.classifier import FOLDS, CellClassifier, fit_classifier
from dense_armor_ros.inspection.kept_picture import KeptPicture
from dense_armor_ros.inspection.region import LEAST_SIDE, MAX_PIXELS, Region, working_size
from dense_armor_ros.inspection.screening import (
    BLOCKS,
    block_distances,
    coarse_features,
    detail,
    least_detail,
    unlike_the_rest,
)
from dense_armor_ros.inspection.synthetic import LIGHT_GAIN, harmless_change
from dense_armor_ros.inspection.template import CellDescription, Template
from dense_armor_ros.inspection.threshold import MAX_SCORE, Peaks, to_score
from dense_armor_ros.vision.patches.alignment import jitter, laid_over, leveled, moved_back

_DARK_LEVEL = 12  # of 255: a picture whose brightest hundredth stays below shows nothing
_LEAST_LIKENESS = 0.5  # correlation of aligned fine patterns, below which parts are a texture
_ALIGNMENT_TRIALS = 9  # pictures that tell this
_ODD_SCORE = 3.0  # a taught picture that scores this much when left out shows a defect
_ODD_PICTURES = 10  # with fewer, a good one may well stand out, so it takes a higher score
_ODD_SHARE = 0.2  # more such pictures than this are the way that parts vary
_CLIPPED_LEVEL = 250
_BRIGHTER = 1.03  # times the 98th percentile of taught brightness: beyond, clipping may be the light's doing
_GLARE_CELLS = 7  # across, around clipped pixels, whose features these change


class AlignedCells(NamedTuple):
    """A picture's cells, aligned with the taught ones."""

    logits: np.ndarray  # of a defect
    unlikeness: np.ndarray  # above 1 where even the coarse look is unlike any taught
    glare: np.ndarray  # bool: washed out by more light than was taught
    move: np.ndarray


class _Memory(NamedTuple):
    template: Template
    coarse: np.ndarray
    brightness: float
    least_detail: float


@dataclass(frozen=True, eq=False)
class _Layout:
    """Brings pictures to one size and, unless they show a texture, lays them over one of them."""

    size: tuple[int, int]
    reference: np.ndarray | None

    def move(self, picture: KeptPicture) -> np.ndarray:
        return np.eye(2, 3) if self.reference is None else jitter(self.reference, picture.pixels(self.size))

    def place(self, picture: KeptPicture, move: np.ndarray) -> np.ndarray:
        pixels = picture.pixels(self.size)
        return (
            pixels if self.reference is None else to_dtype(laid_over(self.reference, pixels, move), np.uint8)
        )


@dataclass(frozen=True, eq=False)
class PoseModel:
    """The file holds the pictures and the networks. The template is made anew when needed."""

    region: Region
    pictures: list[KeptPicture]  # those that were not set aside
    moves: np.ndarray  # the jitter of each
    size: tuple[int, int]
    reference: int  # the picture that the others are laid over, or -1
    unlike_distance: float
    classifier: CellClassifier
    good_peaks: np.ndarray
    made_up_peaks: np.ndarray

    @classmethod
    def fit(cls, pictures: Sequence[KeptPicture], region: Region) -> "PoseModel | None":
        """Leaves out pictures that are dark, or unlike the rest. None if that is all of them."""
        lit = [each for each in pictures if np.quantile(each.pixels()[::4, ::4], 0.99) >= _DARK_LEVEL]
        if not lit:
            return None
        model = cls._fit_alike(lit, region)
        peaks = model.good_peaks[: len(model.pictures)]
        odd = to_score(peaks, model._own_threshold) > _ODD_SCORE * max(_ODD_PICTURES / len(peaks), 1)
        if not 0 < odd.mean() <= _ODD_SHARE:
            return model
        # The networks that did see such a picture have learned that its defect is good.
        without = cls._fit_alike([model.pictures[index] for index in np.flatnonzero(~odd)], region)
        # One network alone may take a good part for defective, so all of the new ones must agree.
        readings = (without.read(model.pictures[index]) for index in np.flatnonzero(odd))
        return without if any(each.logits.max() > without._own_threshold for each in readings) else model

    @classmethod
    def _fit_alike(cls, pictures: list[KeptPicture], region: Region) -> "PoseModel":
        height, width = np.median([each.pixels().shape[:2] for each in pictures], axis=0)
        size = working_size(width, height)
        typical = _most_typical(pictures, size)
        layout = _Layout(size, leveled(typical.pixels(size)))
        if not _repeats(pictures, typical, layout):
            layout = _Layout(size, None)
        moves = np.array([layout.move(each) for each in pictures])
        placed = [layout.place(*pair) for pair in zip(pictures, moves, strict=True)]
        unlike, distance = unlike_the_rest(np.array([coarse_features(each) for each in placed]))
        details = [detail(each) for each in placed]
        unlike |= np.less(details, least_detail(details))
        kept = [index for index, each in enumerate(pictures) if each is typical or not unlike[index]]
        pictures, placed = [pictures[index] for index in kept], _enough([placed[index] for index in kept])
        fitted = fit_classifier(placed, Template.of(placed), region.judged(size))
        reference = -1 if layout.reference is None else pictures.index(typical)
        return cls(region, pictures, moves[kept], size, reference, distance, *fitted)

    def read(self, picture: KeptPicture) -> AlignedCells:
        move, memory = self._layout.move(picture), self._memory
        placed = self._layout.place(picture, move)
        inputs, grid = memory.template.inputs(CellDescription.of(placed)), self._judged_cells.shape
        logits = self.classifier.logits(inputs).reshape(grid)
        distances = block_distances(memory.coarse, coarse_features(placed))
        nearest = distances[distances.max(axis=1).argmin()].reshape(BLOCKS, BLOCKS) / self.unlike_distance
        nearest = np.maximum(nearest, memory.least_detail / detail(placed))
        # Squared, so that it stays well under the networks' scores in good parts.
        unlikeness = cv2.resize(
            np.minimum(nearest**2, MAX_SCORE), grid[::-1], interpolation=cv2.INTER_NEAREST
        )
        glare: np.ndarray = np.zeros(grid, np.uint8)
        if placed.mean() > _BRIGHTER * memory.brightness:
            clipped = np.maximum.reduce(cv2.split(placed)) > _CLIPPED_LEVEL
            glare = (cell_means(clipped.astype(np.float32), CELL) > 0.25).astype(np.uint8)
            glare = cv2.dilate(glare, np.ones((_GLARE_CELLS, _GLARE_CELLS), np.uint8))
            # In more light than the networks have seen, they cannot vouch for what is washed out.
            excess = float(placed.mean()) / (LIGHT_GAIN * memory.brightness)
            unlikeness = np.maximum(unlikeness, glare * np.float32(excess if excess > 1 else 0))
        judged = self._judged_cells
        return AlignedCells(np.where(judged, logits, -np.inf), unlikeness * judged, glare > 0, move)

    def to_pixels(self, cells: np.ndarray, move: np.ndarray) -> np.ndarray:
        """A reading's map over the cut-out, where things lay in it."""
        pixels = cv2.resize(cells.astype(np.float32), self.size, interpolation=cv2.INTER_NEAREST)
        return moved_back(cv2.blur(pixels, (CELL - 3, CELL - 3)), move)

    @property
    def _own_threshold(self) -> float:
        return Peaks(self.good_peaks, self.made_up_peaks, np.empty(0)).threshold()

    @cached_property
    def _layout(self) -> _Layout:
        aligned = self.reference >= 0
        return _Layout(
            self.size, leveled(self.pictures[self.reference].pixels(self.size)) if aligned else None
        )

    @cached_property
    def _judged_cells(self) -> np.ndarray:
        return cell_means(self.region.judged(self.size).astype(np.float32), CELL) > 0

    @cached_property
    def _memory(self) -> _Memory:
        placed = [self._layout.place(*pair) for pair in zip(self.pictures, self.moves, strict=True)]
        coarse = np.array([coarse_features(each) for each in placed])
        brightness = float(np.quantile([each.mean() for each in placed], 0.98))
        least = least_detail([detail(each) for each in placed])
        return _Memory(Template.of(_enough(placed)), coarse, brightness, least)

    def to_arrays(self, taught: list[KeptPicture]) -> dict[str, np.ndarray]:
        """Plain arrays, which name the pictures by their places in `taught`."""
        arrays = {
            "pictures": np.array([taught.index(each) for each in self.pictures]),
            "moves": self.moves,
            "layout": np.array([*self.size, self.reference]),
            "unlike_distance": np.array(self.unlike_distance),
            "good_peaks": self.good_peaks,
            "made_up_peaks": self.made_up_peaks,
        }
        return arrays | self.classifier.to_arrays()

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], taught: list[KeptPicture], region: Region
    ) -> "PoseModel":
        """The inverse of `to_arrays`. Raises one of Python's own errors where they do not fit together."""
        pictures = [taught[index] for index in arrays["pictures"].astype(int)]
        width, height, reference = arrays["layout"].astype(int).tolist()
        moves, good, made_up = (
            arrays[name].astype(float) for name in ("moves", "good_peaks", "made_up_peaks")
        )
        classifier = CellClassifier.from_arrays(arrays)
        distance = float(arrays["unlike_distance"])
        blank = pictures[0].pixels((LEAST_SIDE, LEAST_SIDE))
        inputs = Template.of([blank]).inputs(CellDescription.of(blank))
        logits = classifier.logits(inputs)
        if not (
            all(np.all(np.abs(values) < 1e6) for values in (moves, good, made_up, logits, np.array(distance)))
            and (moves.shape, good.shape) == ((len(pictures), 2, 3), (max(len(pictures), FOLDS),))
            and min(width, height) >= LEAST_SIDE
            and width * height < 2 * MAX_PIXELS
            and width % CELL == height % CELL == 0
            and reference < len(pictures)
            and distance > 0
            and made_up.ndim == 1
            and made_up.size
        ):
            raise ValueError("a pose's arrays do not fit together")
        return cls(region, pictures, moves, (width, height), reference, distance, classifier, good, made_up)


def _most_typical(pictures: list[KeptPicture], size: tuple[int, int]) -> KeptPicture:
    coarse = np.array([coarse_features(each.pixels(size)) for each in pictures])
    return pictures[block_distances(coarse, np.median(coarse, axis=0)).mean(axis=1).argmin()]


def _repeats(pictures: list[KeptPicture], typical: KeptPicture, layout: _Layout) -> bool:
    """Whether parts show the same pattern. Aligning those that do not would only distort them."""
    others = [each for each in pictures if each is not typical]
    pattern = fine_pattern(to_gray(typical.pixels(layout.size)))
    likeness = [
        cv2.matchTemplate(
            fine_pattern(to_gray(layout.place(each, layout.move(each)))), pattern, cv2.TM_CCOEFF_NORMED
        )
        for each in others[:: len(others) // _ALIGNMENT_TRIALS + 1]
    ]
    return not others or bool(np.median(likeness) > _LEAST_LIKENESS)


def _enough(pictures: list[np.ndarray]) -> list[np.ndarray]:
    """One picture for each fold at least, where `least_parts` lets a pose be judged on fewer."""
    rng = np.random.default_rng(0)
    return pictures + [harmless_change(pictures[0], rng) for _ in range(FOLDS - len(pictures))]
