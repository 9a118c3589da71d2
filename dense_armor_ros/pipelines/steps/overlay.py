"""The step that draws other steps' readings over a picture."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from dense_armor_ros.frames.frame import as_image
from dense_armor_ros.pipelines.kinds import Kind
from dense_armor_ros.pipelines.steps.base import PipelineStep
from dense_armor_ros.pipelines.steps.points import as_tracks
from dense_armor_ros.render.lettering import banner, line_width

_SHOWN_VALUES = 5  # of one reading, which is about what fits a line
_LANDMARK_COLOR = (255, 90, 220)


class OverlayStep(PipelineStep):
    has_state = False

    def run(self, inputs: Sequence[Any], t: float, wanted: bool) -> np.ndarray | None:
        if as_image(inputs[0], finite=False) is None:
            return None
        layers: dict[str, Any] = {"tracks": []}
        lines, points = [], []
        for (name, kind), reading in list(zip(self.reads.items(), inputs, strict=True))[1:]:
            if reading is None:
                lines.append(f"{name}: no reading")
            elif kind in (Kind.MASK, Kind.FLOW):
                layers[kind.name.lower()] = reading
            elif kind in (Kind.TRACKS, Kind.SHAPES):
                layers["tracks"] += reading if kind is Kind.TRACKS else as_tracks(reading)
            elif kind is Kind.LANDMARKS:
                points += reading.points[:, :2].tolist()
            elif kind is Kind.SCORE:
                lines.append(f"{name} {_figure(reading)}")
            else:
                shown = list(reading.items())[:_SHOWN_VALUES]
                label = (
                    f"{name} "
                    if len(shown) == 1 and "*" not in name and not name.endswith(shown[0][0])
                    else ""
                )
                lines.append(label + "  ".join(f"{key} {_figure(value)}" for key, value in shown))
        picture = self.component.draw(inputs[0], **layers)
        for x, y in points:
            if 0 <= x < picture.shape[1] and 0 <= y < picture.shape[0]:
                centre, radius = (round(x), round(y)), 3 * line_width(picture)
                cv2.circle(picture, centre, radius, _LANDMARK_COLOR, cv2.FILLED, cv2.LINE_AA)
        for row, line in enumerate(lines):
            banner(picture, line, row=row)
        return picture


def _figure(value: float) -> str:
    return "?" if math.isnan(value) else f"{value:.2f}" if abs(value) < 100 else f"{value:.4g}"
