"""Pictures in log opponent colour, where exposure and white balance are offsets.

A packed picture is one uint8 plane, so that each OpenCV call treats all three colours: the luma at
PICTURE_SIZE, and under it red-green and blue-yellow side by side, each at GRID_SIZE.
"""

import cv2
import numpy as np

from dense_armor_ros.vision.shrink import half

PICTURE_SIZE, GRID_SIZE = (80, 60), (40, 30)
PACKED_SHAPE = (90, 80)
NEUTRAL = 128
LUMA, CHROMA = np.s_[..., :60, :], np.s_[..., 60:, :]
RED_GREEN, BLUE_YELLOW = np.s_[..., 60:, :40], np.s_[..., 60:, 40:]
_BLACK_LEVELS = 12  # added before the log, so that noise in the dark stays small
_LOG = np.rint(255 * np.log1p(np.arange(256) / _BLACK_LEVELS) / np.log1p(255 / _BLACK_LEVELS)).astype(
    np.uint8
)
_OPPONENT = np.array([[1, -1, 0, NEUTRAL], [0.5, 0.5, -1, NEUTRAL]], np.float32)


def packed(picture: np.ndarray) -> np.ndarray:
    """From RGB uint8 of PICTURE_SIZE."""
    result = np.empty(PACKED_SHAPE, np.uint8)
    cv2.LUT(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), _LOG, result[LUMA])
    chroma = cv2.transform(cv2.LUT(half(picture), _LOG), _OPPONENT)
    result[RED_GREEN], result[BLUE_YELLOW] = chroma[..., 0], chroma[..., 1]
    return result


def is_grey(picture: np.ndarray) -> bool:
    """Whether a packed picture has no colour beyond a codec's rounding."""
    low, high = cv2.minMaxLoc(picture[CHROMA])[:2]
    return NEUTRAL - 2 <= low <= high <= NEUTRAL + 2
