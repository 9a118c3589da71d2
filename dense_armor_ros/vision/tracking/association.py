"""Which sighting belongs to which track, also where blobs merge and split."""

import math
from bisect import bisect
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from dense_armor_ros.vision.tracking.box_filter import BoxFilter
from dense_armor_ros.vision.tracking.track import Box

_MOST_MISMATCH = 10.0
_INSIDE = 0.5  # the share of one box in another that ties them
_PIECE = 0.35  # a box with less than this share of another's area is a piece of it


def best_pairs(
    filters: Sequence[BoxFilter], boxes: Sequence[Box], ranks: Sequence[float], greedy: bool = False
) -> dict[int, int]:
    """Filter index to box index, at the least total mismatch. A filter's rank is added to its costs.

    `greedy` takes the closest pairs first instead, which needs no SciPy.
    """
    order = sorted(range(len(boxes)), key=lambda j: boxes[j][0] + boxes[j][2] / 2)
    centres = [boxes[j][0] + boxes[j][2] / 2 for j in order]
    near = []
    for i, each in enumerate(filters):
        reach = math.sqrt(_MOST_MISMATCH * each.gate_variance)
        for j in order[bisect(centres, each.x - reach) : bisect(centres, each.x + reach)]:
            if (cost := each.mismatch(boxes[j])) < _MOST_MISMATCH:
                near.append((i, j, cost + ranks[i] - 2 * _MOST_MISMATCH))
    pairs: dict[int, int] = {}
    for i, j, _ in sorted(near, key=lambda pair: pair[2]):
        if i not in pairs and j not in pairs.values():
            pairs[i] = j
    if greedy or len(pairs) == len(near):
        return pairs
    from scipy.optimize import linear_sum_assignment  # slow to import, and needed only for a contest

    costs = np.zeros((len(filters), len(boxes)))
    for i, j, cost in near:
        costs[i, j] = cost
    return {int(i): int(j) for i, j in zip(*linear_sum_assignment(costs), strict=True) if costs[i, j] < 0}


def merged_into(box: Box, blobs: Sequence[Box]) -> int | None:
    """The blob that has swallowed a track which found none of its own."""
    share, index = max((share_inside(box, blob), j) for j, blob in enumerate(blobs))
    return index if share > _INSIDE else None


def split_from(blob: Box, matched: Mapping[int, tuple[Box, Box]]) -> int | None:
    """The track of which a spare blob is a piece. `matched` gives each track's box and its own blob.

    Blobs of like size are not pieces, but objects that entered together.
    """
    for index, (box, own) in matched.items():
        if area(blob) < _PIECE * area(own) and share_inside(blob, box) > _INSIDE:
            gap = max(max(blob[k] - own[k] - own[k + 2], own[k] - blob[k] - blob[k + 2]) for k in (0, 1))
            if gap < min(own[2:]) / 2:
                return index
    return None


def is_hidden(box: Box, others: Sequence[Box]) -> bool:
    """Whether a box is lost in a far larger one, so that their blob says nothing of it."""
    return any(area(box) < _PIECE * area(other) and share_inside(box, other) > _INSIDE for other in others)


def area(box: Box) -> float:
    return box[2] * box[3]


def share_inside(box: Box, other: Box) -> float:
    """The share of `box` that lies in `other`."""
    width = min(box[0] + box[2], other[0] + other[2]) - max(box[0], other[0])
    if width <= 0:
        return 0.0
    height = min(box[1] + box[3], other[1] + other[3]) - max(box[1], other[1])
    return max(width * height, 0.0) / area(box)


def share_out(outline: np.ndarray, boxes: Sequence[Box]) -> list[Box]:
    """Where each of several objects lies in their common blob: its box, pulled to its part of the outline."""
    left, top, width, height = cv2.boundingRect(outline)
    placed = [list(box) for box in boxes]
    for axis, start, end in ((0, left, left + width), (1, top, top + height)):
        first = min(placed, key=lambda box: box[axis])
        last = max(placed, key=lambda box: box[axis] + box[axis + 2])
        if first is last:
            first[axis] = (start + end - first[axis + 2]) / 2
        else:
            first[axis], last[axis] = start, end - last[axis + 2]
        for box in placed:
            box[axis + 2] = min(box[axis + 2], end - start)
            box[axis] = min(max(box[axis], start), end - box[axis + 2])
    sides = np.array(placed)
    nearest = (
        (np.abs(outline - sides[:, :2] - sides[:, 2:] / 2) - sides[:, 2:] / 2).max(axis=2).argmin(axis=1)
    )
    parts = []
    for index, (x, y, w, h) in enumerate(placed):
        own = outline[nearest == index]
        px, py, pw, ph = cv2.boundingRect(own) if len(own) else (x, y, w, h)
        # An object may be partly hidden by another, so its box grows here but does not shrink.
        (x, w), (y, h) = (px, pw) if pw > w else (x, w), (py, ph) if ph > h else (y, h)
        parts.append((x, y, w, h))
    return parts
