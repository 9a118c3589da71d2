"""Steps on shapes, tracks, landmarks and events, and the ways from one of these to another."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import as_image, gray_float
from dense_armor_ros.pipelines.kinds import Kind
from dense_armor_ros.pipelines.steps.base import PipelineStep
from dense_armor_ros.vision.features.orientations import Orientation
from dense_armor_ros.vision.tracking.track import Track

_MOST_SHAPES = 64
_DARK = 0.05  # of white: added before the logarithm, so that noise in shadows makes no events


def as_tracks(shapes: Sequence[Orientation]) -> list[Track]:
    """Shapes in the form that is drawn and published, numbered from the largest."""
    return [
        Track(
            number,
            (shape.center[0] - width / 2, shape.center[1] - height / 2, width, height),
            angle=shape.angle,
            lengths=(2 * shape.eigenvalues[0] ** 0.5, 2 * shape.eigenvalues[1] ** 0.5),
        )
        for number, shape in enumerate(shapes)
        for width, height in [cv2.boundingRect(np.asarray(shape.contour))[2:]]
    ]


class ShapesStep(PipelineStep):
    has_state = False

    def _new_component(self) -> Any:
        return partial(self._make, **self.settings)

    def run(self, inputs: Sequence[Any], t: float, wanted: bool) -> list[Orientation] | None:
        image = as_image(inputs[0])
        if image is None:
            return None
        return self.component(image > 0 if Kind.MASK in self.reads.values() else image)[:_MOST_SHAPES]


class TrackerStep(PipelineStep):
    """Follows what moves in pictures, or the boxes of shapes."""

    def _prepare(self, inputs: Sequence[Any], t: float) -> Any:
        if isinstance(inputs[0], list):
            return {"boxes": [cv2.boundingRect(shape.contour) for shape in inputs[0]]}
        return inputs[0]


class LandmarkStep(PipelineStep):
    """Reads landmarks, or the centres of shapes or tracks. Of those, one that is gone is unknown."""

    _count = 0

    def _prepare(self, inputs: Sequence[Any], t: float) -> Any:
        if not isinstance(inputs[0], list):
            return inputs[0]
        centres = [each.center for each in inputs[0][:_MOST_SHAPES]]
        self._count = max(self._count, len(centres))
        return centres + [(np.nan, np.nan)] * (self._count - len(centres))


class EventStep(PipelineStep):
    """Reads events, or makes them from pictures: one where log brightness has moved by `contrast`."""

    own_settings: ClassVar = {"size": (tuple[int, int] | None, None), "contrast": (float, 0.15)}

    def __init__(self, make: Any, settings: Mapping[str, Any], reads: Mapping[str, Kind]) -> None:
        self._simulates = Kind.EVENTS not in reads.values()
        if settings["size"] is None and not self._simulates:
            raise InputError("it needs the sensor's size: add size: [WIDTH, HEIGHT]")
        self._levels = np.zeros((0, 0), np.float32)  # of each pixel at its last event
        super().__init__(make, settings, reads)

    def _new_component(self) -> Any:
        size = self._levels.shape[::-1] if self._levels.size else self.settings["size"] or (1, 1)
        return self._make(size, **{name: self.settings[name] for name in self.settings.keys() & {"decay_s"}})

    def _prepare(self, inputs: Sequence[Any], t: float) -> Any:
        image = as_image(inputs[0]) if self._simulates else None
        if image is None:
            return None if self._simulates else inputs[0]
        levels = np.log(np.maximum(gray_float(image), 0) + np.float32(_DARK))
        if levels.shape != self._levels.shape:
            self._levels = levels
            self.restart()
        change = levels - self._levels
        y, x = np.nonzero(np.abs(change) > self.settings["contrast"])
        self._levels[y, x] = levels[y, x]
        return np.column_stack([x, y, change[y, x] > 0, np.full(len(x), t)])

    def run(self, inputs: Sequence[Any], t: float, wanted: bool) -> np.ndarray | None:
        events = self._prepare(inputs, t)
        # A sensor's events carry its own clock, which need not be that of the messages.
        picture = self.component.update(events, t if self._simulates else None)
        return None if self.component.skipped_ else picture
