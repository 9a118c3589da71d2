"""A made-up loss: a coloured thing that the robot carries is painted out, and stays away."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

_LEAST_TINT = 0.35  # in log ratios of the colours, by which a part differs from the scene
_PART_SHARES = (0.0012, 0.15)  # of the picture
_LEAST_FILL = 0.45  # of its bounding box
_MOST_STRETCH = 2.5
_CANDIDATES = 5
_SAME_LEVELS = 30  # the mean difference within which a patch still shows the same
_ABSENT_SHARE = 0.2  # of the time, in which a part is not in its place
_SCENE_LEVELS = 6  # the mean difference that shows a camera to have moved
_SEARCH_PX = 10  # that a part may move between two pictures
_RIM = np.ones((3, 3), np.uint8)


def carried_part(
    pictures: Sequence[np.ndarray], others: np.ndarray, watched: np.ndarray, fixed: bool
) -> np.ndarray | None:
    """The uint8 mask, in the first of `pictures`, of a thing that goes with the robot, if there is one.

    It moves before a fixed camera and keeps its place before a moving one. `others` are from other times.
    """
    first = pictures[0].astype(np.int16)
    change = np.abs(pictures[-1] - first).max(axis=2)
    for patch in _coloured_patches(pictures[0], watched):
        stays = change[patch].mean() < _SAME_LEVELS
        carried = not stays if fixed else stays and change.mean() > _SCENE_LEVELS
        absent = np.abs(others[:, patch] - first[patch]).max(axis=2).mean(axis=1) > _SAME_LEVELS
        if carried and absent.mean() >= _ABSENT_SHARE:
            return cv2.dilate(patch.view(np.uint8), _RIM)
    return None


def _coloured_patches(picture: np.ndarray, watched: np.ndarray) -> Iterator[np.ndarray]:
    """bool masks of compact patches of one tint, the most striking first."""
    logs = np.log(picture + np.float32(20))
    tints = logs - logs.mean(axis=2, keepdims=True)
    tints -= np.median(tints[::4, ::4], axis=(0, 1))
    strength = np.linalg.norm(tints, axis=2) * watched
    for _ in range(_CANDIDATES):
        _, peak, _, (x, y) = cv2.minMaxLoc(strength)
        if peak < _LEAST_TINT:
            return
        alike = np.linalg.norm(tints - tints[y, x], axis=2) < 0.6 * peak
        _, labels, stats, _ = cv2.connectedComponentsWithStats(alike.view(np.uint8))
        patch, (_, _, width, height, area) = labels == labels[y, x], stats[labels[y, x]].tolist()
        strength[cv2.dilate(patch.view(np.uint8), _RIM) > 0] = 0
        compact = area >= _LEAST_FILL * width * height and max(width, height) <= _MOST_STRETCH * min(
            width, height
        )
        if compact and _PART_SHARES[0] <= area / patch.size <= _PART_SHARES[1]:
            yield patch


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
        painted.append(cv2.inpaint(picture, mask, 2, cv2.INPAINT_NS))
    return painted
