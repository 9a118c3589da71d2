"""The inspector's finding, drawn over the picture of the part."""

import cv2
import numpy as np

from dense_armor_ros.frames.frame import resize
from dense_armor_ros.inspection.inspector import Finding
from dense_armor_ros.render.lettering import banner
from dense_armor_ros.render.overlay import Overlay

_COLORS = {"pass": (20, 120, 60), "fail": (190, 30, 30), "unknown": (150, 100, 0)}


def draw_finding(image: np.ndarray, finding: Finding) -> np.ndarray:
    """An RGB picture with all that scores above 1 outlined, and the result in words."""
    mask = None
    if finding.heat is not None:
        # Enlarging could lose a peak that is barely above 1, so the mask is what is enlarged.
        above = cv2.dilate((finding.heat > 1).view(np.uint8), np.ones((3, 3), np.uint8))
        mask = resize(above * np.uint8(255), (image.shape[1], image.shape[0])) > 127
    picture = Overlay(opacity=0.15).draw(image, mask=mask)
    banner(picture, ":".join(str(finding).split(":")[:2]), _COLORS[finding.result])
    return picture
