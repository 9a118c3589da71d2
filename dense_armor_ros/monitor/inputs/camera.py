"""Brings any size and encoding of a camera's view to one form."""

from dataclasses import dataclass

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import resize, to_dtype, to_gray, to_rgb
from dense_armor_ros.monitor.inputs.preprocessor import LEAST_SIZE
from dense_armor_ros.vision.shrink import half

_ASPECT_TOLERANCE = 0.03
_FARTHEST = 1e9  # some drivers mark a missing depth with the largest float
_MOST_LEVEL = 1e30  # within float32
_LINEAR_FROM = 1.4  # shrinking by this factor or more, linear interpolation is as sharp as halving


@dataclass(frozen=True)
class Camera:
    """What the first frames of learning fixed."""

    width: int
    height: int
    colour: bool
    depth: bool
    black: float  # the levels that span the grey scale: shares of full scale, or log metres
    white: float

    def __post_init__(self) -> None:
        if min(self.width, self.height) <= 0 or not -_MOST_LEVEL < self.black < self.white < _MOST_LEVEL:
            raise ValueError("the camera has no size or no range of levels")

    @classmethod
    def of(cls, image: np.ndarray, depth: bool) -> "Camera | None":
        """None for a blank image of more than 8 bits: a camera that is starting up shows no range yet."""
        black, white = 0.0, 1.0
        if image.dtype != np.uint8:
            levels = _levels(image, depth)
            levels = levels[np.isfinite(levels)]
            if not levels.size or (not depth and levels.min() == levels.max()):
                return None
            low, high = np.quantile(levels, [0.01, 0.99])
            # Thermal cameras and 12-bit sensors use a sliver of their range.
            if depth or high - low < 0.125 or high > 1 or low < 0:
                room = max(high - low, 0.2 if depth else 0.001) / 2
                black, white = low - room, high + room
        return cls(image.shape[1], image.shape[0], image.ndim == 3, depth, float(black), float(white))

    def picture(self, image: np.ndarray, depth: bool) -> np.ndarray:
        """RGB uint8 of LEAST_SIZE. Raises InputError for an image that cannot be this view."""
        height, width = image.shape[:2]
        if abs(width * self.height / (height * self.width) - 1) > _ASPECT_TOLERANCE:
            raise InputError(
                f"the images' aspect ratio is {width / height:.2f} ({width}x{height}), and the model's is "
                f"{self.width / self.height:.2f}: use the camera mode of learning, or learn anew"
            )
        if depth != self.depth:
            kinds = ("ordinary", "depth")
            raise InputError(
                f"these are {kinds[depth]} images, and the model learned from {kinds[self.depth]} images: "
                "choose the other topic, or learn anew"
            )
        if image.dtype == np.uint8 and (self.black, self.white) == (0, 1):
            small = _shrunk(image)
        else:
            small = to_dtype((_levels(image, depth) - self.black) / (self.white - self.black), np.uint8)
        return to_rgb(small if self.colour else to_gray(small))

    def clipped_share(self, image: np.ndarray, depth: bool) -> float:
        """The share of the pixels that lie outside a range which was measured, and may so be too narrow."""
        if (self.black, self.white) == (0, 1) or depth != self.depth:
            return 0.0
        levels = _levels(image, depth)
        return float(np.mean((levels < self.black) | (levels > self.white)))

    def resolves(self, image: np.ndarray) -> bool:
        """Whether the image is large enough to be as sharp as those of learning."""
        return image.shape[1] >= min(self.width, LEAST_SIZE[0])


def _shrunk(image: np.ndarray, sharp: bool = True) -> np.ndarray:
    while image.shape[1] >= 2 * LEAST_SIZE[0] and image.shape[0] >= 2 * LEAST_SIZE[1]:
        image = half(image)
    factors = image.shape[1] / LEAST_SIZE[0], image.shape[0] / LEAST_SIZE[1]
    if not (sharp and min(factors) >= 1 and 1 < max(factors) <= 2):
        return resize(image, LEAST_SIZE)
    # Averaging areas of under two pixels blurs, so that sharpness would depend on the camera's resolution.
    method = cv2.INTER_CUBIC if sum(factors) / 2 < _LINEAR_FROM else cv2.INTER_LINEAR
    return cv2.resize(image, LEAST_SIZE, interpolation=method)


def _levels(image: np.ndarray, depth: bool) -> np.ndarray:
    """float32 of LEAST_SIZE; NaN where a depth image has no valid pixel nearby."""
    if not depth:
        return to_dtype(_shrunk(image), np.float32)
    valid = (image > 0) & (image < _FARTHEST)
    parts = np.where(valid, image, np.float32(0)), valid.astype(np.float32)
    total, share = (_shrunk(part, sharp=False) for part in parts)
    # Holes flicker from frame to frame, so they take the depth of their surroundings.
    total, share = (part + 1e-3 * cv2.blur(part, (15, 15)) for part in (total, share))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(share > 1e-6, np.log(total / share), np.float32("nan"))
