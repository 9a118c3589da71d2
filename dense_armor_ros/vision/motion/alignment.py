"""How one grey uint8 picture lies against another of the same size.

Small windows are followed by pyramidal Lucas-Kanade and the motion that most of them share wins,
so objects that move through the view do not pull the answer.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

_WINDOW = 11
_LEAST_MATCHES = 4
_AGREEMENT_PX = 0.6
_SURE = 0.6
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02)


class Alignment(NamedTuple):
    """The motion of a picture's content: turned and scaled about the centre, then shifted."""

    dx: float = 0.0  # pixels to the right
    dy: float = 0.0  # pixels down
    angle: float = 0.0  # degrees from +x towards +y: clockwise on a screen
    scale: float = 1.0
    confidence: float = 0.0  # 0..1: the share of textured windows that agree; 0 is "cannot tell"

    def matrix(self, size: tuple[int, int]) -> np.ndarray:
        """The 2x3 map from the first picture's pixels to the second's, for pictures of `size`."""
        matrix = cv2.getRotationMatrix2D(((size[0] - 1) / 2, (size[1] - 1) / 2), -self.angle, self.scale)
        matrix[:, 2] += np.array((self.dx, self.dy))
        return matrix

    def resized(self, factor: float) -> "Alignment":
        """The same motion in pictures that are larger by `factor`."""
        return Alignment(self.dx * factor, self.dy * factor, *self[2:])


def estimate_shift(previous: np.ndarray, current: np.ndarray) -> Alignment:
    """The shift from `previous` to `current`, up to about a third of the picture."""
    height, width = previous.shape
    found = _grid_shift(previous, current)
    if found.confidence < _SURE and min(height, width) >= _WINDOW:
        # The grid may have missed the texture, or the shift is beyond the pyramid's reach.
        leap, _ = cv2.phaseCorrelate(previous.astype(np.float32), current.astype(np.float32))
        retry = _common_shift(*follow(previous, match_gain(current, previous), _corners(previous), leap))
        found = max(found, retry, key=lambda each: each.confidence)
    x, y = round(found.dx), round(found.dy)
    if not 0.05 < max(abs(x) / width, abs(y) / height) < 0.6:
        return found
    # After a long shift the pictures differ in content, and so in mean: match their overlap again.
    rest = _grid_shift(overlap(previous, -x, -y), overlap(current, x, y))
    return rest._replace(dx=x + rest.dx, dy=y + rest.dy) if rest.confidence >= _SURE else found


def register(reference: np.ndarray, image: np.ndarray, guess: Alignment | None = None) -> Alignment:
    """The shift, turn and scale from `reference` to `image`. A near `guess` saves time."""
    size = (image.shape[1], image.shape[0])
    image = match_gain(image, reference)
    found = _refine(reference, image, grid_points(image.shape, 4, 5), (guess or Alignment()).matrix(size))
    if found.confidence >= _SURE / 2:  # with twenty windows, and passers-by in both pictures
        return found
    retry = _refine(reference, image, _corners(reference), _match_keypoints(reference, image))
    return max(found, retry, key=lambda each: each.confidence)


def match_gain(image: np.ndarray, like: np.ndarray) -> np.ndarray:
    """`image` at the brightness of `like`, which Lucas-Kanade takes for granted."""
    gain = (cv2.mean(like)[0] + 1) / (cv2.mean(image)[0] + 1)
    return image if abs(gain - 1) < 0.02 else cv2.convertScaleAbs(image, alpha=gain)


@lru_cache(maxsize=16)
def grid_points(shape: tuple[int, int], rows: int, columns: int) -> np.ndarray:
    """The centres of a grid's cells, as (n, 2) float32 x, y."""
    y, x = np.mgrid[0.5:rows, 0.5:columns]
    return np.stack([x * shape[1] // columns, y * shape[0] // rows], -1).reshape(-1, 2).astype(np.float32)


def follow(
    first: np.ndarray, second: np.ndarray, points: np.ndarray, leap: Sequence[float] | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Those `points` of `first` that can be followed, where they are in `second`, and their texture."""
    if len(points) == 0 or min(first.shape) < _WINDOW:
        return points[:0], points[:0], points[:0, 0]
    window = _WINDOW if max(first.shape) <= 200 else 19
    moved, found, texture = cv2.calcOpticalFlowPyrLK(
        first,
        second,
        points,
        points + np.array(leap or (0, 0), np.float32),
        winSize=(window, window),
        maxLevel=1 if leap else 4,
        criteria=_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW | cv2.OPTFLOW_LK_GET_MIN_EIGENVALS,
        minEigThreshold=2e-4,
    )
    kept = found.ravel() == 1
    return points[kept], moved[kept], texture.ravel()[kept]


def _corners(picture: np.ndarray) -> np.ndarray:
    corners = cv2.goodFeaturesToTrack(picture, 60, 0.02, max(picture.shape) / 20)
    return np.empty((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)


def _confidence(agreeing: int, followed: int, by_chance: int) -> float:
    """A fit always suits the `by_chance` points that define it, so they do not count."""
    return max(agreeing - by_chance, 0) / (followed - by_chance)


def overlap(picture: np.ndarray, x: int, y: int) -> np.ndarray:
    """The part of a picture that was in view before its content shifted by `x`, `y`."""
    height, width = picture.shape
    return picture[max(y, 0) : height + min(y, 0), max(x, 0) : width + min(x, 0)].copy()


def _grid_shift(previous: np.ndarray, current: np.ndarray) -> Alignment:
    return _common_shift(*follow(previous, match_gain(current, previous), grid_points(previous.shape, 3, 4)))


def _common_shift(points: np.ndarray, moved: np.ndarray, texture: np.ndarray) -> Alignment:
    if len(points) < _LEAST_MATCHES:
        return Alignment()
    shifts = (moved - points).view(np.complex64)
    agree = np.abs(shifts - shifts.T) < _AGREEMENT_PX
    common = agree[agree.sum(axis=1).argmax()]
    weights = texture * common
    shift = complex(weights @ shifts[:, 0]) / float(weights.sum())
    return Alignment(shift.real, shift.imag, confidence=_confidence(int(common.sum()), len(points), 1))


def _refine(reference: np.ndarray, image: np.ndarray, points: np.ndarray, matrix: np.ndarray) -> Alignment:
    """Undo `matrix`, fit what is left, and repeat until the windows are no longer distorted."""
    size = (image.shape[1], image.shape[0])
    for _ in range(4):
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        undone = cv2.warpAffine(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        target = points @ matrix[:, :2].T + matrix[:, 2]
        start, moved, _ = follow(reference, undone, points[((target >= 0) & (target < size)).all(axis=1)])
        if len(start) < _LEAST_MATCHES:
            return Alignment()
        step, agree = cv2.estimateAffinePartial2D(
            start, moved, ransacReprojThreshold=_AGREEMENT_PX, maxIters=100, refineIters=2
        )
        if step is None or not 0.5 < math.hypot(step[0, 0], step[1, 0]) < 2:
            return Alignment()
        matrix = matrix @ np.vstack([step, (0, 0, 1)])
        if math.hypot(step[0, 0] - 1, step[1, 0]) < 0.015:
            break
    centre = (np.array(size) - 1) / 2
    dx, dy = (matrix[:, :2] @ centre + matrix[:, 2] - centre).tolist()
    cos, sin = matrix[:, 0].tolist()
    confidence = _confidence(int(agree.sum()), len(start), 2)
    return Alignment(dx, dy, math.degrees(math.atan2(sin, cos)), math.hypot(cos, sin), confidence)


def _match_keypoints(reference: np.ndarray, image: np.ndarray) -> np.ndarray:
    """A rough map from ORB keypoints, which survive any turn; the identity if they do not match."""
    if min(image.shape) < 3 * _WINDOW:
        return np.eye(2, 3)
    orb = cv2.ORB.create(400, nlevels=4, edgeThreshold=11, patchSize=21, fastThreshold=5)
    (before, known), (after, seen) = orb.detectAndCompute(reference, None), orb.detectAndCompute(image, None)
    if min(len(before), len(after)) < _LEAST_MATCHES:
        return np.eye(2, 3)
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(known, seen)
    if len(matches) < _LEAST_MATCHES:
        return np.eye(2, 3)
    pairs = np.array([(before[m.queryIdx].pt, after[m.trainIdx].pt) for m in matches], np.float32)
    matrix, _ = cv2.estimateAffinePartial2D(pairs[:, 0].copy(), pairs[:, 1].copy())
    return np.eye(2, 3) if matrix is None else matrix
