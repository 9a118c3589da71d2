"""What good parts show at each place, and the classifier's inputs that follow from it."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.frames.frame import to_gray
from dense_armor_ros.inspection.cell_features import (
    CELL,
    cell_features,
    cell_maxima,
    cell_means,
    fine_pattern,
)

_SHARED_VARIANCE = 0.1  # of the mean over all places, added at each: few pictures understate it somewhere
_LEAST_VARIANCE = 1e-4
_BORDER_CELLS = 1.5  # how far the picture's border is felt


class CellDescription(NamedTuple):
    cells: np.ndarray
    pattern: np.ndarray

    @classmethod
    def of(cls, picture: np.ndarray) -> "CellDescription":
        return cls(cell_features(picture), fine_pattern(picture))


class Template:
    """The mean and deviation of descriptions, at each place."""

    def __init__(self, means: list[np.ndarray], variances: list[np.ndarray], count: int) -> None:
        self._means, self._variances, self._count = means, variances, count
        self._weights = [
            (each + _SHARED_VARIANCE * each.mean(axis=(0, 1)) + np.float32(_LEAST_VARIANCE)) ** -0.5
            for each in variances
        ]
        y, x = np.mgrid[: means[0].shape[0], : means[0].shape[1]].astype(np.float32)
        self._borders = np.exp(np.dstack([y, y[::-1], x, x[:, ::-1]]) / np.float32(-_BORDER_CELLS))

    @classmethod
    def of(cls, pictures: Iterable[np.ndarray]) -> "Template":
        """From two or more aligned pictures, by Welford's method."""
        means: list[np.ndarray] = []
        for count, description in enumerate(map(CellDescription.of, pictures), 1):
            if not means:
                means, squares = list(description), [np.zeros_like(each) for each in description]
            for values, mean, square in zip(description, means, squares, strict=True):
                change = values - mean
                mean += change / count
                square += change * (values - mean)
        return cls(means, [square / count for square in squares], count)

    @property
    def feature_count(self) -> int:
        return self._means[0].shape[2]

    def without(self, taught: CellDescription) -> "Template":
        """As if this picture had not been taught, so that it looks as a new good part would."""
        share = 1 / (self._count - 1)
        changes = [values - mean for values, mean in zip(taught, self._means, strict=True)]
        means = [mean - share * change for mean, change in zip(self._means, changes, strict=True)]
        variances = [
            np.maximum(variance - share * change * change, 0) * (1 + share)
            for variance, change in zip(self._variances, changes, strict=True)
        ]
        return Template(means, variances, self._count - 1)

    def inputs(self, seen: CellDescription) -> np.ndarray:
        """A row for each cell: how unusual its features are there, then its place and its pixels."""
        cells, pattern = ((seen[k] - self._means[k]) * self._weights[k] for k in range(2))
        gray, side = to_gray(pattern), CELL // 2
        pixels = [
            cell_means(np.abs(gray), side),
            np.sqrt(np.einsum("...i,...i", cells, cells) / cells.shape[2]),
        ]
        for unusual in (gray, cv2.blur(gray, (5, 5))):
            pixels += [cell_maxima(unusual, side), cell_maxima(-unusual, side)]
        overall = np.arcsinh(cv2.merge(pixels))
        columns = [cells, self._borders, overall, cv2.blur(overall, (3, 3))]
        return np.dstack(columns).reshape(overall.shape[0] * overall.shape[1], -1)

    def change(self, before: CellDescription, after: CellDescription) -> np.ndarray:
        """For each cell, the mean square of its features' changes, in their deviations there."""
        steps = (after.cells - before.cells) * self._weights[0]
        return np.einsum("...i,...i", steps, steps).ravel() / self.feature_count
