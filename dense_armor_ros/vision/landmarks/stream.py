"""Points that a pose estimator or a marker system reports, and a source of them."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dense_armor_ros.errors import InputError


class Landmarks(NamedTuple):
    points: np.ndarray  # (n, 2) or (n, 3) float64; NaN where unknown
    confidence: np.ndarray  # (n,), 0..1
    t: float | None = None


def as_landmarks(x: Any, t: float | None = None) -> Landmarks | None:
    """From Landmarks, an array of points or {"points": ..., "confidence": ...}; None if misshapen."""
    confidence = own_t = None
    if isinstance(x, Landmarks):
        x, confidence, own_t = x
    elif isinstance(x, Mapping):
        x, confidence, own_t = x.get("points"), x.get("confidence"), x.get("t")
    try:
        points = np.array(x, np.float64)
        if points.ndim != 2 or points.shape[1] not in (2, 3) or not len(points):
            return None
        sure = np.ones(len(points)) if confidence is None else np.array(confidence, np.float64)
    except (TypeError, ValueError):
        return None
    if sure.shape != (len(points),):
        return None
    unknown = ~((np.abs(points) < 1e100).all(axis=1) & (sure > 0))
    points[unknown], sure[unknown] = np.nan, 0
    return Landmarks(points, sure, own_t if t is None else t)


class LandmarkStream:
    """`Landmarks` from (frames, n, 2) or (frames, n, 3) `points`, at `times` or at i / `fps`.

    >>> stream = LandmarkStream(np.zeros((3, 17, 2)), fps=10)
    >>> len(stream), [(each.t, each.points.shape) for each in stream][-1]
    (3, (0.2, (17, 2)))
    """

    def __init__(
        self,
        points: ArrayLike,
        confidences: ArrayLike | None = None,
        fps: float = 30,
        times: ArrayLike | None = None,
    ) -> None:
        if not fps > 0:
            raise InputError(f"fps is {fps}: give a rate above 0")
        try:
            self.points = np.asarray(points, np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(
                "the frames differ in their points: write NaN for one that is missing"
            ) from error
        shape = self.points.shape
        if len(shape) != 3 or shape[2] not in (2, 3) or not shape[1]:
            raise InputError(
                f"the points have shape {shape}: give (frames, points, 2) or (frames, points, 3)"
            )
        self.confidences = np.ones(shape[:2]) if confidences is None else np.asarray(confidences, np.float64)
        self.times = np.arange(shape[0]) / fps if times is None else np.asarray(times, np.float64)
        if self.confidences.shape != shape[:2] or self.times.shape != shape[:1]:
            raise InputError(
                f"the points have shape {shape}: give {shape[:2]} confidences and {shape[0]} times"
            )

    def __len__(self) -> int:
        return len(self.points)

    def __iter__(self) -> Iterator[Landmarks]:
        for points, confidence, t in zip(self.points, self.confidences, self.times.tolist(), strict=True):
            yield Landmarks(points.copy(), confidence.copy(), t)
