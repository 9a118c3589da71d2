"""Light, as a log gain for each cell and colour of the picture."""

import cv2
import numpy as np

CELLS = (20, 15)
UNIT = 64.0  # a gain of 1 in a uint8 field
_LOG = np.log(np.arange(256, dtype=np.float32) + 2)
_Y, _X = np.mgrid[-1 : 1 : CELLS[1] * 1j, -1 : 1 : CELLS[0] * 1j]
_RAMPS = np.stack([_X.ravel(), _Y.ravel(), np.ones(_X.size)], axis=1).astype(np.float32)
_MOST = 1.1  # beyond a factor of three, it is no longer the light that has changed
_MOST_TINT = 0.12
_CLIPPING = _LOG[235]
_DRIFT_PER_S = 0.003


def log_thumbnail(picture: np.ndarray) -> np.ndarray:
    half = cv2.resize(picture, (2 * CELLS[0], 2 * CELLS[1]), interpolation=cv2.INTER_AREA)
    return cv2.LUT(cv2.resize(half, CELLS, interpolation=cv2.INTER_AREA), _LOG)


def no_light() -> np.ndarray:
    return np.zeros((*CELLS[::-1], 3), np.float32)


def unclipped(thumbnail: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Those of the cells that are dark enough to show a change of light; all of them if too few are."""
    red, green, blue = thumbnail.reshape(-1, 3)[cells].T
    dark = cells[np.maximum(np.maximum(red, green), blue) < _CLIPPING]
    return dark if len(dark) > len(cells) // 16 else cells


def tint_between(ratio: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The small change of colour that most `cells` of a log ratio of thumbnails agree on."""
    values = ratio.reshape(-1, 3)[cells]
    low, middle, high = np.sort(values - values[:, 1:2], axis=0)[np.arange(1, 4) * len(values) // 4]
    # Two views of different things disagree from cell to cell, and then say little of the light.
    return (middle / (1 + ((high - low) / 0.15) ** 2)).clip(-_MOST_TINT, _MOST_TINT)


def light_between(ratio: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The tint and the ramp of brightness that most `cells` of a log ratio of thumbnails agree on."""
    values, ramps = ratio.reshape(-1, 3)[cells], _RAMPS[cells]
    tint = np.partition(values, len(values) // 2, axis=0)[len(values) // 2]
    rest = values[:, 1] - tint[1]
    slopes = np.zeros(3, np.float32)
    for width in (0.1, 0.03):
        weighted = ramps.T / (1 + ((rest - ramps @ slopes) / width) ** 2) ** 2
        slopes = cv2.solve(weighted @ ramps + np.eye(3, dtype=np.float32), weighted @ rest[:, None])[
            1
        ].ravel()
    return ((_RAMPS @ slopes)[:, None] + tint).clip(-_MOST, _MOST).reshape(ratio.shape)


def drifted(daylight: np.ndarray, error: np.ndarray, interval: float, fixed: bool) -> np.ndarray:
    """`daylight`, moved towards what is seen, far more slowly than anything enters a picture."""
    pull = np.sign(error)
    if not fixed:  # only the overall colour and brightness stay put in a moving view
        pull = pull.mean(axis=(0, 1))
    return (daylight + np.float32(_DRIFT_PER_S * interval) * pull).clip(-_MOST, _MOST)
