"""Made-up covers and smudges. The numbers are ranges to draw from, in widths of the picture and levels."""

from dataclasses import dataclass

import cv2
import numpy as np

from dense_armor_ros.monitor.training.synthetic.light import soft_region
from dense_armor_ros.monitor.training.synthetic.things import Rng, log_uniform, one_of, smooth_noise


@dataclass(frozen=True)
class LensFault:
    """Something on the lens, too near to be sharp. It scatters the scene's light, and adds its own."""

    covers: bool  # else it only blurs
    opacity: np.ndarray  # float32 (height, width)
    sigma: float  # pixels
    transmission: float
    glow: np.ndarray  # float32 RGB

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        behind = cv2.GaussianBlur(picture, (0, 0), self.sigma) * self.transmission + self.glow
        return picture + (behind - picture) * cv2.cvtColor(self.opacity, cv2.COLOR_GRAY2RGB)


def random_lens_fault(size: tuple[int, int], covers: bool, rng: Rng) -> LensFault:
    whole = rng.random() < 0.25
    radius = 9.0 if whole else log_uniform(rng, 0.25, 0.7) if covers else log_uniform(rng, 0.2, 0.5)
    opacity = soft_region(size, radius, log_uniform(rng, 0.04, 0.2), rng)
    if covers:  # a finger, cloth, tape or paper, dark or lit from behind
        colour = log_uniform(rng, 5, 220) * np.exp(rng.normal(0, one_of(rng, [0.02, 0.25]), 3))
        glow = colour.astype(np.float32) * np.exp(rng.uniform(0, 0.2) * smooth_noise(rng, size, 3))
        return LensFault(True, opacity, rng.uniform(0.02, 0.06) * size[0], rng.uniform(0, 0.2), glow)
    haze = rng.uniform(0, 0.3) * (rng.random() < 0.4)
    sigma = (log_uniform(rng, 0.007, 0.03) if whole else log_uniform(rng, 0.012, 0.04)) * size[0]
    return LensFault(False, opacity, sigma, 1 - haze, np.full(3, haze * rng.uniform(60, 200), np.float32))
