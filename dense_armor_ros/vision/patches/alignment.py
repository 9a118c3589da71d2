"""Lays a picture over a reference, undoing the jitter of the camera and of the part."""

import cv2
import numpy as np

from dense_armor_ros.frames.frame import to_dtype, to_gray
from dense_armor_ros.vision.motion.dense_flow import DenseFlow

# Anything more than jitter is left in the picture, so that a part that lies wrongly fails.
_MAX_JITTER = 0.15  # of the picture's longer side
_INERTIA = 0.01  # a picture with nothing to match stays where it is


def leveled(image: np.ndarray) -> np.ndarray:
    """uint8 at a standard brightness, as a reference must be."""
    return cv2.convertScaleAbs(image, alpha=110 / (image.mean() + 1e-6))


def jitter(reference: np.ndarray, picture: np.ndarray) -> np.ndarray:
    """The 2x3 map that best fits the flow, wherever the flow does bring the two pictures together.

    A part and the table under it move apart. Least squares settles between them, the same way each
    time, where a vote would jump from one to the other. A freer warp would straighten bent parts.
    """
    first, second = cv2.pyrDown(to_gray(reference)), cv2.pyrDown(leveled(to_gray(picture)))
    flow = DenseFlow(accurate=True).between(first, second)
    places = np.dstack(np.meshgrid(*map(np.arange, first.shape[::-1]))).astype(np.float32)
    undone = cv2.remap(second, places + flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    a, b = (each - cv2.GaussianBlur(each.astype(np.float32), (0, 0), 3) for each in (first, undone))
    likeness = 2 * cv2.GaussianBlur(a * b, (0, 0), 6) / (cv2.GaussianBlur(a * a + b * b, (0, 0), 6) + 2)
    weights = np.clip((likeness.reshape(-1, 1) - 0.5) / 0.4, 0, 1) ** 2
    terms = np.c_[2 * places.reshape(-1, 2), np.ones(first.size)]
    normal = terms.T @ (terms * (weights + _INERTIA))
    change = np.linalg.solve(normal, (terms * weights).T @ (2 * flow.reshape(-1, 2))).T
    return np.eye(2, 3) + change * (np.abs(change @ terms.T).max() < _MAX_JITTER * max(reference.shape[:2]))


def laid_over(reference: np.ndarray, picture: np.ndarray, move: np.ndarray) -> np.ndarray:
    """The picture with its `jitter` undone, as float32 with white at 1."""
    size = (reference.shape[1], reference.shape[0])
    flags, border = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    moved = cv2.warpAffine(to_dtype(picture, np.float32), move, size, flags=flags, borderMode=border)
    in_view = cv2.warpAffine(np.ones(size[::-1], np.float32), move, size, flags=cv2.WARP_INVERSE_MAP)
    # What has slid out of view is taken from the reference, in the present light and without a seam.
    seen = cv2.merge([cv2.blur(in_view, (5, 5)) ** 2] * (moved.size // in_view.size))
    known = reference.astype(np.float32)
    light = (cv2.blur(moved * seen, (61, 61)) + 1e-4) / (cv2.blur(known * seen, (61, 61)) + 1e-2)
    return seen * moved + (1 - seen) * light * known


def moved_back(heat: np.ndarray, move: np.ndarray) -> np.ndarray:
    """A map of the picture that was `laid_over`, where things lay in the picture itself."""
    return cv2.warpAffine(heat, move, (heat.shape[1], heat.shape[0]), borderMode=cv2.BORDER_REPLICATE)
