"""The cheapest way to a small picture."""

import cv2
import numpy as np

from dense_armor_ros.frames.frame import gray_bytes, to_gray


def half(image: np.ndarray) -> np.ndarray:
    """The means of 2x2 blocks, which OpenCV averages several times as fast as blocks of any other size."""
    height, width = image.shape[:2]
    even = image[: height & ~1, : width & ~1] if (height | width) & 1 else image
    return cv2.resize(even, (width // 2, height // 2), interpolation=cv2.INTER_AREA)


def halved(image: np.ndarray, max_side: int) -> np.ndarray:
    """`image`, halved until no side is longer than `max_side`. May be `image` itself."""
    if image.ndim == 3 and image.shape[2] > 4:
        image = to_gray(image)
    while max(image.shape[:2]) > max_side and min(image.shape[:2]) >= 4:
        image = half(image)
    return image


def small_gray(image: np.ndarray, max_side: int) -> np.ndarray:
    """A new grey uint8 picture with no side longer than `max_side`."""
    small = gray_bytes(halved(to_gray(image), max_side))
    return small.copy() if small is image else small


def shrinkage(image: np.ndarray, small: np.ndarray) -> int:
    """How many pixels of `image` one pixel of its halved version spans."""
    return 1 << ((image.shape[1] // small.shape[1]).bit_length() - 1)
