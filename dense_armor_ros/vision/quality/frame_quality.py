"""How usable a picture is. The plain measures take a grey uint8 picture of any size.

They sample rows instead of shrinking, because shrinking hides blur and noise.
"""

import math

import cv2
import numpy as np

from dense_armor_ros.frames.frame import gray_bytes, resize
from dense_armor_ros.learning.named import Named
from dense_armor_ros.vision.base import FrameTransformer
from dense_armor_ros.vision.shrink import halved

_NAMES = ("sharpness", "exposure", "clipped_dark", "clipped_bright", "noise", "flat", "covered", "repeated")
_REACH = 4  # pixels across which an edge counts as whole
_MOST_NOISE = 10.0  # grey levels; grain beyond this is texture
_COVERED_SHARE = 0.85
_LEVELS = np.arange(256, dtype=np.float32)


def _row_step(gray: np.ndarray, pixels: int) -> int:
    """Every how many rows to read for about so many pixels: a prime, so as not to beat with a pattern."""
    most = min(gray.size // pixels, gray.shape[0] // 24)
    return next((step for step in (43, 23, 13, 7, 3) if step <= most), 1)


def exposure(gray: np.ndarray) -> tuple[float, float, float]:
    """The mean in 0..1, and the shares of pixels clipped to black and to white."""
    rows = gray[:: _row_step(gray, 10_000)]
    shares = cv2.calcHist([rows], [0], None, [256], [0, 256]).ravel() / rows.size
    return float(shares @ _LEVELS) / 255, float(shares[:4].sum()), float(shares[252:].sum())


def noise_level(gray: np.ndarray) -> float:
    """The deviation of pixel noise in grey levels: Immerkaer's mask, with a median to ignore edges."""
    if min(gray.shape) < 3:
        return 0.0
    step = _row_step(gray, 5_000)
    middle = gray[1:-1:step]
    down = cv2.add(gray[:-2:step], gray[2::step], dtype=cv2.CV_16S) - 2 * middle.astype(np.int16)
    response = cv2.convertScaleAbs(cv2.Sobel(down, cv2.CV_16S, 2, 0, ksize=1))
    unclipped = cv2.inRange(middle, 1, 254)  # type: ignore[call-overload]
    counts = cv2.calcHist([response], [0], unclipped, [256], [0, 256]).ravel().cumsum()
    half = counts[-1] / 2
    level = int(counts.searchsorted(half))
    if level == 0:
        return 0.0
    median = level + 0.5 - (counts[level] - half) / (counts[level] - counts[level - 1])
    return float(median) / (6 * 0.6745)


def _grain(gray: np.ndarray, noise: float | None) -> float:
    return min(noise_level(gray) if noise is None else noise, _MOST_NOISE)


def sharpness(gray: np.ndarray, noise: float | None = None) -> float:
    """0 where all edges are ramps, about 0.33 for perfect steps, up to 1 for grain.

    It compares differences across one pixel and across four, less the `noise` in each (measured if not
    given), so gain cancels. Compare values on one scene.
    """
    if min(gray.shape) <= _REACH:
        return 0.0
    step = _row_step(gray, 20_000)
    here = gray[:-_REACH:step, :-_REACH]
    floor = 4 * _grain(gray, noise) ** 2

    def energy(gap: int) -> float:
        right = gray[:-_REACH:step, gap:][:, : here.shape[1]]
        below = gray[gap::step, :-_REACH][: here.shape[0]]
        total = cv2.norm(here, right, cv2.NORM_L2SQR) + cv2.norm(here, below, cv2.NORM_L2SQR)
        return max(total / here.size - floor, 0.0)

    whole = energy(_REACH)
    if whole <= floor / 2:  # nothing but noise
        return 0.0
    ratio = math.sqrt(energy(1) / whole)
    return min(max((_REACH * ratio - 1) / (_REACH - 1), 0.0), 1.0)


def flat_cells(gray: np.ndarray, noise: float | None = None) -> np.ndarray:
    """(6, 8) bool: the parts of the view with no detail but noise and smooth shading."""
    small = resize(halved(gray, 100), (80, 60)).astype(np.float32)
    detail = cv2.absdiff(cv2.blur(small, (3, 3)), cv2.blur(small, (7, 7)))
    grain = 0.3 * _grain(gray, noise) * min(80 / gray.shape[1], 1)  # what the two blurs leave of it
    return resize(detail - 0.003 * small, (8, 6)) < 0.35 + grain


def is_covered(cells: np.ndarray) -> bool:
    """Whether nearly all of these `flat_cells` are flat."""
    return bool(np.count_nonzero(cells) > _COVERED_SHARE * cells.size)


class FrameQuality(FrameTransformer):
    """`sharpness`, `exposure`, `clipped_dark`, `clipped_bright`, `noise`, `flat`, `covered`, `repeated`.

    All lie in 0..1. `flat` is the share of the view without detail, and `covered` is 1 when that is nearly
    all: a bare wall reads the same. `repeated` is 1 when the grey picture equals the last one learned.

    >>> board = np.kron(np.indices((6, 8)).sum(axis=0) % 2, np.full((20, 20), 200)).astype(np.uint8)
    >>> quality = FrameQuality()
    >>> dim, blurred = board // 4, cv2.blur(board, (7, 7))
    >>> [round(quality.transform_one(x)["sharpness"], 2) for x in (board, dim, blurred)]
    [0.33, 0.33, 0.03]
    >>> quality.transform_one(board * 0)["covered"], quality.learn_one(board).transform_one(board)["repeated"]
    (1.0, 1.0)
    """

    _previous: bytearray | None

    def __init__(self) -> None:
        self._restart()

    def _compute(self, image: np.ndarray, t: float | None) -> tuple:
        return self._previous, gray_bytes(image)

    def _output(self, work: tuple) -> Named:
        previous, gray = work
        noise = noise_level(gray)
        cells = flat_cells(gray, noise)
        flat = np.count_nonzero(cells) / cells.size
        repeated = previous is not None and previous == gray.data
        values = (sharpness(gray, noise), *exposure(gray), noise / 255, flat, is_covered(cells), repeated)
        return Named(_NAMES, values)

    def _learn(self, image: np.ndarray, t: float | None, work: tuple) -> None:
        self._previous = bytearray(work[1].data)

    def _restart(self) -> None:
        self._previous = None

    def _blank(self) -> Named:
        return Named.blank(_NAMES)
