"""A made-up loss: a coloured thing that the robot carries is painted out, and stays away."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

_LEAST_TINT = 0.35  # in log ratios of the colours, by which a part differs from the scene
_ALIKE = 0.6  # of its tint, within which a pixel belongs to it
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
            return patch.view(np.uint8)
    return None


def _coloured_patches(picture: np.ndarray, watched: np.ndarray) -> Iterator[np.ndarray]:
    """bool masks of compact patches of one tint, the most striking first."""
    tints = _tints(picture)
    strength = np.linalg.norm(tints, axis=2) * watched
    for _ in range(_CANDIDATES):
        _, peak, _, (x, y) = cv2.minMaxLoc(strength)
        if peak < _LEAST_TINT:
            return
        alike = np.linalg.norm(tints - tints[y, x], axis=2) < _ALIKE * peak
        _, labels, stats, _ = cv2.connectedComponentsWithStats(alike.view(np.uint8))
        patch, (_, _, width, height, area) = labels == labels[y, x], stats[labels[y, x]].tolist()
        strength[cv2.dilate(patch.view(np.uint8), _RIM) > 0] = 0
        compact = area >= _LEAST_FILL * width * height and max(width, height) <= _MOST_STRETCH * min(
            width, height
        )
        if compact and _PART_SHARES[0] <= area / patch.size <= _PART_SHARES[1]:
            yield patch


def without_part(pictures: Sequence[np.ndarray], part: np.ndarray) -> list[np.ndarray]:
    """`part` is its mask in the first picture, from where it is followed by its tint."""
    tint, painted = _tints(pictures[0])[part > 0].mean(axis=0), []
    for picture in pictures:
        alike = np.linalg.norm(_tints(picture) - tint, axis=2) < _ALIKE * np.linalg.norm(tint)
        found = cv2.dilate(part, _RIM, iterations=_SEARCH_PX) & alike.view(np.uint8)
        part = found if found.any() else part
        painted.append(cv2.inpaint(picture, cv2.dilate(found, _RIM), 2, cv2.INPAINT_NS))
    return painted


def _tints(picture: np.ndarray) -> np.ndarray:
    """Each pixel's colour without its brightness, less the scene's."""
    logs = np.log(picture + np.float32(20))
    tints = logs - logs.mean(axis=2, keepdims=True)
    return tints - np.median(tints[::4, ::4], axis=(0, 1))
