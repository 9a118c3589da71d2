"""A made-up loss: the most striking small thing in a picture is painted out, and stays away."""

from collections.abc import Sequence

import cv2
import numpy as np

_GROUND_PX = 17  # the side of the window whose median colour a part stands out from
_PART_LEVELS = 35  # by which it stands out
_PART_SHARES = (0.002, 0.04)  # of the picture
_LEAST_FILL = 0.5  # of its bounding box
_MOST_STRETCH = 2.5
_SEARCH_PX = 10  # that it may move between two pictures
_RIM = np.ones((3, 3), np.uint8)


def find_part(picture: np.ndarray, watched: np.ndarray) -> np.ndarray | None:
    """The uint8 mask of the compact patch whose colour differs most from its surroundings, if any."""
    difference = picture.astype(np.float32) - cv2.medianBlur(picture, _GROUND_PX)
    tint = np.ptp(difference, axis=2)  # shadows and highlights have none
    for contrast in (tint, np.abs(difference).max(axis=2)):
        striking = cv2.morphologyEx(
            ((contrast > _PART_LEVELS) & watched).view(np.uint8), cv2.MORPH_OPEN, _RIM
        )
        _, labels, stats, _ = cv2.connectedComponentsWithStats(striking)
        parts = [
            labels == label
            for label, (_, _, width, height, area) in enumerate(stats.tolist())
            if _PART_SHARES[0] <= area / labels.size <= _PART_SHARES[1]
            and area >= _LEAST_FILL * width * height
            and max(width, height) <= _MOST_STRETCH * min(width, height)
        ]
        if parts:
            best = max(parts, key=lambda part: contrast[part].mean())
            return cv2.dilate(best.view(np.uint8), _RIM)
    return None


def without_part(pictures: Sequence[np.ndarray], part: np.ndarray) -> list[np.ndarray]:
    """`part` is its mask in the first picture, from where it is followed."""
    x, y, width, height = cv2.boundingRect(part)
    shape, look = part[y : y + height, x : x + width], pictures[0][y : y + height, x : x + width]
    painted = []
    for picture in pictures:
        left, top = max(x - _SEARCH_PX, 0), max(y - _SEARCH_PX, 0)
        near = picture[top : y + height + _SEARCH_PX, left : x + width + _SEARCH_PX]
        across, down = cv2.minMaxLoc(cv2.matchTemplate(near, look, cv2.TM_SQDIFF))[2]
        x, y, mask = left + across, top + down, np.zeros_like(part)
        mask[y : y + height, x : x + width] = shape
        painted.append(cv2.inpaint(picture, cv2.dilate(mask, _RIM), 2, cv2.INPAINT_NS))
    return painted
