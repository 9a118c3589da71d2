"""The fastest small things in view, which the coarse flow blurs into their surroundings."""

import cv2
import numpy as np

COUNT = 12
_BLOCK = 8  # one point is followed in each of the blocks that changed most
_FOLLOWED = 64
_LEAST_CHANGE = 4
_ROUND_TRIP_PX = 0.3
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)


def fastest_points(grey: np.ndarray, last: np.ndarray, earlier: np.ndarray, seconds: float) -> np.ndarray:
    """(COUNT, 3): x and y as shares of the picture, and widths a second since `earlier`; 0 where unused."""
    height, width = grey.shape
    change = cv2.blur(cv2.absdiff(grey, last), (3, 3))
    blocks = change.reshape(-1, _BLOCK, width // _BLOCK, _BLOCK).swapaxes(1, 2).reshape(-1, _BLOCK**2)
    amounts = blocks.max(axis=1)
    chosen = amounts.argsort()[::-1][: min(_FOLLOWED, np.count_nonzero(amounts > _LEAST_CHANGE))]
    fastest = np.zeros((COUNT, 3), np.float32)
    if len(chosen):
        corner, within = np.divmod(chosen, width // _BLOCK), np.divmod(blocks[chosen].argmax(axis=1), _BLOCK)
        points = (np.array(corner) * _BLOCK + within)[::-1].T.astype(np.float32, order="C")
        before = _followed(grey, earlier, points)
        sure = np.linalg.norm(_followed(earlier, grey, before) - points, axis=1) < _ROUND_TRIP_PX
        speeds = np.linalg.norm(points - before, axis=1) * sure / (seconds * width)
        top = speeds.argsort()[::-1][:COUNT]
        fastest[: len(top)] = np.column_stack([points[top] / (width, height), speeds[top]])
    return fastest


def _followed(first: np.ndarray, second: np.ndarray, points: np.ndarray) -> np.ndarray:
    moved = points.copy()
    return cv2.calcOpticalFlowPyrLK(
        first, second, points, moved, winSize=(11, 11), maxLevel=2, criteria=_STOP
    )[0]
