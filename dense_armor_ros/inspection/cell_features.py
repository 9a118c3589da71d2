"""What each cell of a picture looks like: its lines, spots, edges, grain and colour, at four scales."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from dense_armor_ros.frames.frame import to_gray
from dense_armor_ros.vision.shrink import half

CELL = 8  # pixels
_LEVELS = 4  # of the pyramid, whose last has a pixel for each cell
_DARK = 0.1  # of the mean: added before a logarithm, so that noise in shadows stays small
_FAINT = 0.004  # log intensity per pixel: filter responses below this are all alike
_RUN = 7  # pixels along which an edge is averaged, so that a faint straight one stands out from grain
_LONG_RUN = 21  # likewise for long lines
_SEAM_RUN = 21  # pixels at quarter size, along which a step in tone or grain is averaged
_GRAIN_WEIGHT = 0.3  # log intensity that counts as much as an e-fold of grain
_FURROW = np.ones((5, 5), np.uint8)  # pixels: what is narrower than this is a furrow or a ridge
_LIGHT_SPAN = 31  # pixels at half size, over which light is taken to be even
_OPPONENTS = np.array([[1, -1, 0], [0.5, 0.5, -1]], np.float32)  # log R, G, B to two opponent colours


def cell_features(picture: np.ndarray) -> np.ndarray:
    """(rows, columns, values) of a grey or RGB uint8 picture of whole cells, in any strength of light."""
    gray = to_gray(picture).astype(np.float32)
    level = cv2.log(gray * np.float32(1 / (gray.mean() + 1)) + np.float32(_DARK))
    peaks, grains, tones = [], [], []
    for depth in range(_LEVELS):
        cell = CELL >> depth
        dx, dy = cv2.Sobel(level, -1, 1, 0, scale=1 / 8), cv2.Sobel(level, -1, 0, 1, scale=1 / 8)
        xx, yy = cv2.Sobel(level, -1, 2, 0, scale=1 / 4), cv2.Sobel(level, -1, 0, 2, scale=1 / 4)
        xy = cv2.Sobel(level, -1, 1, 1, scale=1 / 4)
        peaks += _cell_peaks(_responses(level, (dx, dy), (xx, yy, xy), depth), cell)
        slopes = [np.abs(slope) for slope in (dx, dy, xy)]
        grains += [cell_means(slope, cell) for slope in slopes]
        if depth == 0:
            fine = [np.log(cell_means(slope, 4) + np.float32(_FAINT)) for slope in slopes[:2]]
        elif depth == 1:
            tones += [cell_maxima(level, cell), -cell_maxima(-level, cell)]
        elif depth == 2:
            peaks += _cell_peaks(_seams(level, *(np.float32(_GRAIN_WEIGHT) * each for each in fine)), cell)
        if depth < _LEVELS - 1:
            level = half(cv2.GaussianBlur(level, (3, 3), 0))
    tones.append(level)
    if picture.ndim == 3:
        colour: np.ndarray = half(picture).astype(np.float32)
        colour = cv2.log(colour / (np.array(cv2.mean(colour)[:3], np.float32) + 1) + np.float32(_DARK))
        for opponent in cv2.split(cv2.transform(cv2.GaussianBlur(colour, (3, 3), 0), _OPPONENTS)):
            tones += [cell_maxima(opponent, CELL // 2), -cell_maxima(-opponent, CELL // 2)]
    sharp = np.log(np.maximum(np.array(peaks + grains), 0) + np.float32(_FAINT)).transpose(1, 2, 0)
    tone = cv2.merge(tones) * np.float32(3)
    surface = np.dstack([sharp[..., len(peaks) :], tone])
    near, far = cv2.blur(surface, (3, 3)), cv2.blur(surface, (9, 9))
    # Where one finish meets another, fine grain and tone differ on the two sides.
    finish = np.ascontiguousarray(surface[..., [0, 1, 3, 4, len(grains) + 2]])
    steps = []
    for order, along in (((1, 0), (1, 7)), ((0, 1), (7, 1))):
        step = cv2.Sobel(finish, -1, *order, scale=1 / 4)
        steps += [np.abs(step), np.abs(cv2.blur(step, along))]
    return np.dstack([sharp, tone, near - far, far, *steps])


def _responses(
    level: np.ndarray, slopes: tuple[np.ndarray, ...], curves: tuple[np.ndarray, ...], depth: int
) -> Iterator[tuple[np.ndarray, bool]]:
    """Filtered pictures, and for each whether its lows count as well as its highs."""
    (dx, dy), (xx, yy, xy) = slopes, curves
    mean = (xx + yy) / 2
    # cv2.magnitude rounds by where its arrays lie in memory, which would make two fits differ.
    spread = np.sqrt((xx - mean) ** 2 + xy**2)
    for line in (xx, yy, mean + xy, mean - xy):
        yield line, True
    yield mean - spread, False  # dark spots
    yield -mean - spread, False  # bright spots
    for edge in (cv2.blur(dx, (1, _RUN)), cv2.blur(dy, (_RUN, 1))):
        yield np.abs(edge), False
    if depth < 2:
        for along, across, edge in (((1, _LONG_RUN), xx, dx), ((_LONG_RUN, 1), yy, dy)):
            yield cv2.blur(across, along), True
            if depth:
                yield np.abs(cv2.blur(edge, along)), False
    if depth < _LEVELS - 1:
        # Curvature alone takes the foot of an edge for a dark line.
        for hat in (cv2.MORPH_BLACKHAT, cv2.MORPH_TOPHAT):
            yield cv2.morphologyEx(level, hat, _FURROW), False


def _seams(*surfaces: np.ndarray) -> Iterator[tuple[np.ndarray, bool]]:
    """Steps that are too faint to see but for their length."""
    for surface in surfaces:
        for order, along in (((1, 0), (1, _SEAM_RUN)), ((0, 1), (_SEAM_RUN, 1))):
            yield np.abs(cv2.blur(cv2.Sobel(surface, -1, *order, ksize=5, scale=1 / 32), along)), False


def _cell_peaks(responses: Iterable[tuple[np.ndarray, bool]], cell: int) -> list[np.ndarray]:
    """The `cell_maxima` of each, and where asked of its negative. Together they take half the time."""
    strips = []
    for values, signed in responses:
        rows = values.reshape(-1, cell, values.shape[1])
        strips += [rows.max(axis=1), -rows.min(axis=1)] if signed else [rows.max(axis=1)]
    peaks = np.array(strips)
    while cell > 1:
        peaks, cell = np.maximum(peaks[..., ::2], peaks[..., 1::2]), cell // 2
    return list(peaks)


def fine_pattern(picture: np.ndarray) -> np.ndarray:
    """The log picture at half size, less the slow changes that light makes. It keeps its colours."""
    small = half(picture).astype(np.float32)
    logs = cv2.log(cv2.GaussianBlur(small, (3, 3), 0) + np.float32(_DARK * small.mean() + 1))
    return logs - cv2.blur(logs, (_LIGHT_SPAN, _LIGHT_SPAN))


def cell_maxima(values: np.ndarray, cell: int) -> np.ndarray:
    """The highest value in each square of `cell` pixels."""
    if cell == 1:
        return values
    return cv2.dilate(values, np.ones((cell, cell), np.uint8), anchor=(0, 0))[::cell, ::cell]


def cell_means(values: np.ndarray, cell: int) -> np.ndarray:
    """The mean of each square of `cell` pixels, a power of two."""
    while cell > 1:
        values, cell = half(values), cell // 2
    return values
