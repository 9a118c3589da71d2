"""Where shapes lie and which way they point, by the principal components of their pixels."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np

from dense_armor_ros.frames.frame import as_image, to_gray, unwrap


class Orientation(NamedTuple):
    """`eigenvalues` are the variances along the long and the short axis, in px².

    `angle` is the long axis's, in degrees from +x towards +y, within -90..90; a round shape's means nothing.
    """

    center: tuple[float, float]
    eigenvalues: tuple[float, float]
    angle: float
    area: float
    contour: np.ndarray | None = None

    @classmethod
    def of(cls, mask: np.ndarray, origin: tuple[float, float] = (0, 0)) -> "Orientation":
        """Of all the nonzero pixels, at least one, of a uint8 mask whose corner is at `origin`."""
        moments = cv2.moments(mask, binaryImage=True)
        area = moments["m00"]
        xx, xy, yy = moments["mu20"] / area, moments["mu11"] / area, moments["mu02"] / area
        mean, gap = (xx + yy) / 2, math.hypot((xx - yy) / 2, xy)
        center = origin[0] + moments["m10"] / area, origin[1] + moments["m01"] / area
        return cls(
            center, (mean + gap, max(mean - gap, 0.0)), math.degrees(math.atan2(2 * xy, xx - yy)) / 2, area
        )

    @property
    def axes(self) -> np.ndarray:
        """Unit (x, y) vectors along the long and the short axis."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        return np.array([[cos, sin], [-sin, cos]])


def orientations(
    image: Any, area: tuple[float, float] = (100, math.inf), bright: bool | None = None
) -> list[Orientation]:
    """The shapes of an image or mask with an `area` in pixels within the range, largest first.

    Otsu's threshold parts light from dark. The shapes are the `bright` part or the dark one; by default
    a boolean mask's true part, and otherwise the part that has less of the border. Shapes that touch are one.

    >>> picture = cv2.ellipse(np.zeros((120, 160), np.uint8), (80, 50), (40, 10), 30, 0, 360, 200, -1)
    >>> [(np.round(shape.center).tolist(), round(shape.angle)) for shape in orientations(picture)]
    [([80.0, 50.0], 30)]
    """
    pixels = as_image(image)
    if pixels is None:
        return []
    gray = cv2.normalize(to_gray(pixels), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)  # type: ignore[call-overload]
    mask = cv2.threshold(gray, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    if bright is None:
        border = np.concatenate((mask[0], mask[-1], mask[:, 0], mask[:, -1]))
        bright = np.asarray(unwrap(image)[0]).dtype == bool or bool(border.mean() <= 0.5)
    mask = mask if bright else 1 - mask
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    parts = cv2.connectedComponents(mask)[1]
    shapes = []
    for i, contour in enumerate(contours):
        left, top, width, height = cv2.boundingRect(contour)
        is_hole = hierarchy[0, i, 3] >= 0
        if is_hole or width * height < area[0]:
            continue
        x, y = contour[0, 0]
        own = parts[top : top + height, left : left + width] == parts[y, x]
        shape = Orientation.of(own.view(np.uint8), (left, top))
        if area[0] <= shape.area <= area[1]:
            shapes.append(shape._replace(contour=contour[:, 0]))
    return sorted(shapes, key=lambda shape: -shape.area)
