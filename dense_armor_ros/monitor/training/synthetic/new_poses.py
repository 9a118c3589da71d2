"""The robot where it has not been, which must raise no alarm. The numbers are ranges to draw from."""

import cv2
import numpy as np

from dense_armor_ros.monitor.training.synthetic.things import Rng, log_uniform
from dense_armor_ros.vision.motion.background import distance

_MOVING_LEVELS = (6, 16)  # from the background: below the first a pixel is left, above the second moved


def in_new_pose(pictures: list[np.ndarray], background: np.ndarray, rng: Rng) -> list[np.ndarray]:
    """A fixed camera's float32 pictures, with all that differs from the `background` turned and shifted."""
    height, width = background.shape[:2]
    reach, (low, high) = log_uniform(rng, 0.1, 1), _MOVING_LEVELS
    matrix = cv2.getRotationMatrix2D(
        (width / 2, height / 2), reach * rng.normal(0, 40), 1 + reach * rng.normal(0, 0.1)
    )
    matrix = matrix + np.c_[np.zeros((2, 2)), reach * rng.normal(0, 0.2 * width, 2)]
    moved = []
    for picture in pictures:
        differs = cv2.morphologyEx(distance(picture, background), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        # Specks of noise must not come along, or small things would pass for normal.
        differs = cv2.morphologyEx(differs, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        opacity = cv2.warpAffine(((differs - low) / (high - low)).clip(0, 1), matrix, (width, height))
        robot = cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
        moved.append(background + (robot - background) * cv2.cvtColor(opacity, cv2.COLOR_GRAY2RGB))
    return moved
