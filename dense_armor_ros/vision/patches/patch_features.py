"""What each small patch of a picture looks like, whatever the light's strength and tint."""

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import full_scale, resize, to_gray, to_rgb
from dense_armor_ros.vision.base import FrameTransformer

NAMES = (
    *(f"{scale}_{angle}" for scale in ("fine", "coarse") for angle in (0, 45, 90, 135)),
    *("intensity", "red_green", "yellow_blue"),
    *("picture_intensity", "picture_red_green", "picture_yellow_blue"),
)
_DARK = 0.1  # of the mean: added before a logarithm, so that noise in shadows stays small
_FLAT = 0.005  # likewise for gradients, per pixel
# Log R, G, B to intensity and two opponent colours.
_OPPONENTS = np.array([[1 / 3, 1, 0.5], [1 / 3, -1, 0.5], [1 / 3, 0, -1]], np.float32)
_PATCH_COLOUR = _OPPONENTS * np.array([2, 4, 4], np.float32)
# Lamps change the whole picture a little, so only a large change of it counts.
_PICTURE_COLOUR = _OPPONENTS * np.array([0.2, 0.6, 0.6], np.float32)


class PatchFeatures(FrameTransformer):
    """A (rows, columns, 14) float32 array: for each patch, the values in `names`.

    They are logarithms of the gradient energy in four directions at two scales, and of intensity and
    colour against the picture's mean; that mean comes last. A picture is stretched to whole strides.

    >>> stripes = np.tile(np.repeat(np.uint8([50, 200]), 4), (48, 8))
    >>> patches = PatchFeatures().transform_one(stripes)
    >>> patches.shape, PatchFeatures.names[patches[2, 3, :4].argmax()]
    ((5, 7, 14), 'fine_0')
    """

    names = NAMES

    def __init__(self, patch: int = 16, stride: int = 8) -> None:
        if stride < 2 or patch < stride or patch % stride:
            raise InputError(
                f"patch is {patch}: make it a multiple of the stride, {stride}, itself 2 or more"
            )
        self.patch, self.stride = patch, stride

    def whole_strides(self, width: float, height: float) -> tuple[int, int]:
        """The nearest size that patches tile."""
        columns, rows = (max(round(side / self.stride) * self.stride, self.patch) for side in (width, height))
        return columns, rows

    def describe(self, image: np.ndarray) -> np.ndarray:
        """`transform_one` of an image that is known to be sound."""
        image = resize(to_rgb(image) if image.ndim == 3 else image, self.whole_strides(*image.shape[1::-1]))
        cells = (image.shape[1] // self.stride, image.shape[0] // self.stride)
        colour = np.maximum(to_rgb(_shrunk(image.astype(np.float32), cells)), 0)
        tint = np.array(cv2.mean(colour)[:3], np.float32) + np.float32(1e-3 * full_scale(image))
        gray = cv2.log(cv2.max(to_gray(image).astype(np.float32), 0) + np.float32(_DARK * tint.mean()))

        values = np.empty((cells[1], cells[0], len(NAMES)), np.float32)
        values[..., 0:4] = _energies(gray, cells)
        values[..., 4:8] = _energies(cv2.pyrDown(gray), cells)
        values[..., 8:11] = np.log(colour / tint + np.float32(_DARK)) @ _PATCH_COLOUR
        values[..., 11:] = np.log(tint / np.float32(full_scale(image))) @ _PICTURE_COLOUR
        span = self.patch // self.stride
        patches = cv2.blur(values, (span, span), anchor=(0, 0))[: cells[1] - span + 1, : cells[0] - span + 1]
        patches[..., :8] = np.log(np.maximum(patches[..., :8], 0) + np.float32(_FLAT))
        return np.ascontiguousarray(patches)

    def _compute(self, image: np.ndarray, t: float | None) -> np.ndarray:
        return self.describe(image)

    def _blank(self) -> np.ndarray:
        columns, rows = self.whole_strides(*(self.shape_ or (0, 0))[1::-1])
        grid = ((side - self.patch) // self.stride + 1 for side in (rows, columns))
        return np.zeros((*grid, len(NAMES)), np.float32)


def _energies(gray: np.ndarray, cells: tuple[int, int]) -> np.ndarray:
    dx, dy = cv2.Sobel(gray, -1, 1, 0, scale=1 / 8), cv2.Sobel(gray, -1, 0, 1, scale=1 / 8)
    half = 0.5**0.5
    slopes = (dx, cv2.addWeighted(dx, half, dy, half, 0), dy, cv2.addWeighted(dx, -half, dy, half, 0))
    return cv2.merge([_shrunk(np.abs(slope, out=slope), cells) for slope in slopes])


def _shrunk(values: np.ndarray, cells: tuple[int, int]) -> np.ndarray:
    # Halving is the one case of averaging for which OpenCV has a fast path.
    while values.shape[1] % (2 * cells[0]) == 0:
        values = cv2.resize(values, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return resize(values, cells)
