"""A coarse look at whole pictures, which tells a dark frame, an empty fixture or a wrong part."""

import cv2
import numpy as np

from dense_armor_ros.frames.frame import resize, to_gray, to_rgb

BLOCKS = 8  # each way
_DARK = 0.1  # of the mean, added before a logarithm
_FLAT = 0.005  # likewise for gradients, per pixel
_OPPONENTS = np.array([[1 / 3, 1, 0.5], [1 / 3, -1, 0.5], [1 / 3, 0, -1]], np.float32)
_BLOCK_COLOUR = _OPPONENTS * np.array([1.5, 3, 3], np.float32)
# Lamps change the whole picture a little, so only a large change of it counts.
_PICTURE_COLOUR = _OPPONENTS * np.array([0.5, 1.5, 1.5], np.float32)
_UNLIKE = 3.0  # times the usual distance between pictures
_LEAST_DISTANCE = 1.0  # that is ever unlike, however alike the taught pictures are
_BLANK = 0.4  # of the lower quartile of detail in taught pictures
_COMPANY = (2, 10)  # pictures that must resemble one: a quarter of all, within these bounds


def coarse_features(picture: np.ndarray) -> np.ndarray:
    """(blocks, values) of a uint8 picture: each block's colour and detail, and the picture's colour."""
    grid = (BLOCKS, BLOCKS)
    colours = to_rgb(resize(picture.astype(np.float32), grid))
    tint = colours.mean(axis=(0, 1)) + 1
    level = cv2.log(to_gray(picture).astype(np.float32) + np.float32(_DARK * tint.mean()))
    values = [
        np.log(colours / tint + _DARK) @ _BLOCK_COLOUR,
        np.tile(np.log(tint) @ _PICTURE_COLOUR, (*grid, 1)),
    ]
    for _ in range(2):
        level = cv2.pyrDown(level)
        slopes = (np.abs(cv2.Sobel(level, -1, *order, scale=1 / 8)) for order in ((1, 0), (0, 1)))
        values += [np.log(resize(slope, grid) + _FLAT) / 2 for slope in slopes]
    return np.dstack(values).reshape(BLOCKS**2, -1).astype(np.float32)


def detail(picture: np.ndarray) -> float:
    """How much pattern a uint8 picture has for its brightness. Shading and a camera's noise add little."""
    small = cv2.pyrDown(to_gray(picture).astype(np.float32))
    return float(np.abs(cv2.Laplacian(small, -1)).mean() / (small.mean() + 1)) + 1e-4


def least_detail(details: list[float]) -> float:
    """Below this a picture is blank. Blocks alone cannot tell where good parts vary much."""
    return _BLANK * float(np.quantile(details, 0.25))


def block_distances(known: np.ndarray, features: np.ndarray) -> np.ndarray:
    """(pictures, blocks): how far one picture's blocks are from those of each known picture."""
    return np.linalg.norm(known - features, axis=2)


def unlike_the_rest(known: np.ndarray) -> tuple[np.ndarray, float]:
    """Which pictures have too few others near them, and the distance at which a picture is unlike."""
    company = min(int(np.clip(len(known) // 4, *_COMPANY)), (len(known) - 1) // 2)
    distances = np.array([np.sort(block_distances(known, each).max(axis=1))[company] for each in known])
    limit = max(_UNLIKE * float(np.median(distances)), _LEAST_DISTANCE)
    return distances > limit, limit
