"""Finds the keyframes that look most like a picture, as a whole and in each quarter."""

import cv2
import numpy as np

from dense_armor_ros.vision.shrink import half

_QUARTERS = 4
_DIMENSIONS = 16  # of each quarter
_WHOLE = 2  # references that are chosen by the whole picture
_PASS_S = 1.0  # keyframes this close in time show the same, so one of them is enough
_MOST_DETAIL = 24  # log levels: a thing that was never there must not outweigh all that was
_TAKEN = np.float32(1e3)  # added to a distance; less than any exclusion
COUNT = _WHOLE + _QUARTERS
_ORDER = np.arange(14 * 20).reshape(2, 7, 2, 10).swapaxes(1, 2).reshape(_QUARTERS, -1)


class ReferenceIndex:
    """Nearest neighbours of packed pictures by their local contrast, which light and colour leave alone."""

    def __init__(self, pictures: np.ndarray, clock: np.ndarray, watched: np.ndarray) -> None:
        self._watched = cv2.resize(watched.astype(np.float32), (20, 14), interpolation=cv2.INTER_AREA)
        described = np.stack([self._describe(picture) for picture in pictures], axis=1)
        self._mean = described.mean(axis=1, keepdims=True)
        described -= self._mean
        self._axes = np.linalg.eigh(described.swapaxes(1, 2) @ described)[1][..., -_DIMENSIONS:].copy()
        self._places = np.ascontiguousarray(-2 * (described @ self._axes).swapaxes(1, 2))
        self._squares = (self._places**2).sum(axis=1) / 4
        self._passes = np.searchsorted(clock, np.column_stack([clock - _PASS_S, clock + _PASS_S])).tolist()

    def nearest(self, picture: np.ndarray, exclusion: np.ndarray | float = 0.0) -> list[int]:
        """COUNT rows, the most similar first. `exclusion` is added to each row's distance."""
        place = (self._describe(picture)[:, None] - self._mean) @ self._axes
        quarters = (place @ self._places)[:, 0] + self._squares + (place * place).sum(axis=2)
        quarters = np.sqrt(np.abs(quarters)) + exclusion
        whole, rows = quarters.sum(axis=0), []
        for _ in range(_WHOLE):
            rows.append(row := int(whole.argmin()))
            whole[slice(*self._passes[row])] += _TAKEN
        quarters[:, rows] += _TAKEN
        return rows + quarters.argmin(axis=1).tolist()

    def _describe(self, picture: np.ndarray) -> np.ndarray:
        small = half(half(picture[2:58])).astype(np.float32)
        detail = np.tanh((small - cv2.blur(small, (7, 7))) / _MOST_DETAIL)
        return (detail * self._watched).ravel()[_ORDER]
