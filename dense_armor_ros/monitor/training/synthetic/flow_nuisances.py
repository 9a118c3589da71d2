"""What misleads optical flow while the joints are healthy. The numbers are ranges to draw from."""

import cv2
import numpy as np

from dense_armor_ros.monitor.training.synthetic.things import Rng


def disturbed(pair: list[np.ndarray], other: np.ndarray, rng: Rng) -> list[np.ndarray]:
    """Two small grey pictures with noise, another exposure and perhaps a nuisance, cut from `other`."""
    common = (_nothing, _bands, _patch_of_light, _vibration, _passing_thing, _veil)
    nuisance = _cut if rng.random() < 0.04 else common[rng.integers(len(common))]
    pictures = nuisance([each.astype(np.float32) for each in pair], other, rng)
    exposure, noise = np.exp(rng.normal(0, 0.25)), np.float32(rng.uniform(0, 1))
    return [
        cv2.convertScaleAbs(
            np.maximum(each + noise * rng.standard_normal(each.shape, np.float32), 0),
            alpha=exposure * np.exp(rng.normal(0, 0.03)),
        )
        for each in pictures
    ]


def _nothing(pair: list[np.ndarray], other: np.ndarray, rng: Rng) -> list[np.ndarray]:
    return pair


def _bands(pair: list[np.ndarray], other: np.ndarray, rng: Rng) -> list[np.ndarray]:
    rows = np.linspace(0, 2 * np.pi * rng.uniform(1, 9), len(other), dtype=np.float32)[:, None]
    depth = rng.uniform(0.02, 0.15)
    return [each * (1 + depth * np.sin(rows + rng.uniform(0, 2 * np.pi))) for each in pair]


def _patch_of_light(pair: list[np.ndarray], other: np.ndarray, rng: Rng) -> list[np.ndarray]:
    patch, depth = _spot(other.shape, rng.uniform(6, 35), rng.uniform(2, 15), rng), rng.uniform(-0.5, 0.6)
    later = _shifted(patch, rng.normal(0, 4, 2) * rng.integers(2)) * rng.normal(1, 0.1)
    return [each * (1 + depth * light) for each, light in zip(pair, (patch, later), strict=True)]


def _vibration(pair: list[np.ndarray], other: np.ndarray, rng: Rng) -> list[np.ndarray]:
    pixels = rng.uniform(0.1, 0.6)
    return [_shifted(each, rng.normal(0, pixels, 2)) for each in pair]


def _passing_thing(pair: list[np.ndarray], other: np.ndarray, rng: Rng) -> list[np.ndarray]:
    shape = _spot(other.shape, rng.uniform(4, 20), 1, rng)
    look = other[::-1] * np.float32(rng.uniform(0, 0.8)) + np.float32(rng.uniform(0, 150))
    step = rng.normal(0, rng.uniform(0, 4), 2)
    layers = (shape, look), (_shifted(shape, step), _shifted(look, step))
    return [each + alpha * (thing - each) for each, (alpha, thing) in zip(pair, layers, strict=True)]


def _veil(pair: list[np.ndarray], other: np.ndarray, rng: Rng) -> list[np.ndarray]:
    """A cover or a smudge, over a part of the lens or all of it."""
    alpha, box = _spot(other.shape, rng.uniform(15, 80), 8, rng), (int(rng.integers(3, 12)),) * 2
    passed, level = rng.uniform(0, 1), rng.uniform(0, 150)
    return [each + alpha * (passed * cv2.blur(each, box) + (1 - passed) * level - each) for each in pair]


def _cut(pair: list[np.ndarray], other: np.ndarray, rng: Rng) -> list[np.ndarray]:
    """A splice in a recording, or a camera that goes blank or comes back."""
    blank = np.full_like(pair[0], rng.uniform(0, 255))
    return [[other.astype(np.float32), pair[1]], [blank, pair[1]], [pair[0], blank], [blank, blank]][
        rng.integers(4)
    ]


def _spot(shape: tuple[int, ...], radius: float, edge: float, rng: Rng) -> np.ndarray:
    """1 inside an ellipse, fading over `edge`; in pixels."""
    y, x = (np.arange(side, dtype=np.float32) - rng.uniform(0, side) for side in shape)
    stretch = 1.5 ** rng.uniform(-1, 1)
    distance = np.sqrt(np.square(y * stretch)[:, None] + np.square(x / stretch))
    return ((radius - distance) / edge + 0.5).clip(0, 1)


def _shifted(picture: np.ndarray, shift: np.ndarray) -> np.ndarray:
    matrix = np.array([[1, 0, shift[0]], [0, 1, shift[1]]])
    return cv2.warpAffine(picture, matrix, picture.shape[::-1], borderMode=cv2.BORDER_REFLECT)
