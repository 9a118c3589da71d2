"""Made-up light, which must raise no alarm. The numbers are ranges to draw from, in log gains and widths."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from dense_armor_ros.monitor.training.synthetic.things import Rng, log_uniform, one_of, smooth_noise


def soft_region(size: tuple[int, int], radius: float, edge: float, rng: Rng) -> np.ndarray:
    """float32 (height, width), 1 inside a ragged ellipse and fading over `edge`; both in widths."""
    y, x = np.arange(size[1])[:, None], np.arange(size[0])
    dx, dy = (
        (each - rng.random() * n).astype(np.float32) / size[0] for each, n in ((x, size[0]), (y, size[1]))
    )
    turn, stretch = rng.uniform(0, math.pi), log_uniform(rng, 1, 1.8)
    cos, sin = math.cos(turn), math.sin(turn)
    distance = cv2.magnitude((cos * dx + sin * dy) / stretch, (cos * dy - sin * dx) * stretch)
    distance += rng.uniform(0, 0.2) * radius * smooth_noise(rng, size, 4)[..., 0]
    return ((radius - distance) / edge + 0.5).clip(0, 1)


def relit(pictures: list[np.ndarray], ages: Sequence[float], rng: Rng) -> list[np.ndarray]:
    """float32 RGB pictures, `ages` seconds old, under changing exposure, tint, shadows, sun and lamps."""
    height, width = pictures[0].shape[:2]
    gains = [np.zeros((height, width, 3), np.float32) for _ in pictures]

    def add(field: np.ndarray, drift: float = 0.0) -> None:
        """It has been there all along, or is coming or going."""
        change_s, began_s = log_uniform(rng, 0.05, 4), rng.uniform(0, 1.5) if rng.random() < 0.6 else math.inf
        going = rng.random() < 0.25 and began_s < math.inf
        for gain, age in zip(gains, ages, strict=True):
            share = min(max((began_s - age) / change_s, 0), 1)
            moved = field
            if drift and age:
                shift = np.array([[1, 0, drift * age], [0, 1, 0]])
                moved = cv2.warpAffine(field, shift, (width, height), borderMode=cv2.BORDER_REPLICATE)
            gain += np.float32(1 - share if going else share) * moved

    def tint(spread: float) -> np.ndarray:
        return rng.normal(0, spread) * np.array([1, 0, -1]) + rng.normal(0, spread / 4, 3)

    def coloured(field: np.ndarray, colour: np.ndarray) -> np.ndarray:
        return cv2.merge([field * each for each in colour.tolist()])

    if rng.random() < 0.6:
        exposure, balance = rng.uniform(-0.7, 0.7) * (rng.random() < 0.7), tint(0.12) * (rng.random() < 0.5)
        add(coloured(np.ones((height, width), np.float32), exposure + balance))
    if rng.random() < 0.5:
        region = soft_region((width, height), log_uniform(rng, 0.1, 0.45), log_uniform(rng, 0.04, 0.3), rng)
        depth = rng.uniform(0.1, 0.5) * one_of(rng, [-1, 1])
        add(coloured(region, depth * (1 + tint(0.15))), rng.normal(0, 0.4) * width * (rng.random() < 0.5))
    if rng.random() < 0.15:  # daylight from a window
        add(coloured(soft_region((width, height), 0.6, 1.5, rng), rng.uniform(-0.8, 0.8) + tint(0.15)))
    if rng.random() < 0.15:  # the reflection of a lamp or a screen
        radius = log_uniform(rng, 0.04, 0.2)
        add(
            coloured(
                soft_region((width, height), radius, 1.5 * radius, rng),
                rng.uniform(0, 0.5) + rng.normal(0, 0.2, 3),
            )
        )
    if rng.random() < 0.2:
        rows = np.linspace(0, 2 * math.pi * rng.uniform(1, 7), height, dtype=np.float32)[:, None, None]
        depth = rng.uniform(0.02, 0.12)
        for gain in gains:
            gain += depth * np.sin(rows + rng.uniform(0, 2 * math.pi))
    return [picture * np.exp(gain) for picture, gain in zip(pictures, gains, strict=True)]
