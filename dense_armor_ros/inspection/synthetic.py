"""Made-up defects, and made-up changes that leave a part good."""

import math

import cv2
import numpy as np

from dense_armor_ros.frames.frame import to_dtype

_GAIN = 1.3  # the most by which light is made stronger or weaker
_SHADING = 0.08  # deviation of log light across the picture
_TINT = 0.025  # deviation of a colour's log gain
_SHIFT = (0.5, 2.5)  # pixels of deviation: alignment cannot bring all faces of a solid part into place
_CONTRAST = (0.12, 1.2)  # change of log intensity in a defect


def harmless_change(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The uint8 picture in other light, and perhaps moved by a few pixels."""
    size = (picture.shape[1], picture.shape[0])
    changed: np.ndarray = picture.astype(np.float32)
    if rng.random() < 0.5:
        move: np.ndarray = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), rng.normal(0, 0.2), 1)
        move[:, 2] += rng.normal(0, _log_uniform(*_SHIFT, rng), 2)
        changed = cv2.warpAffine(changed, move, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    light = rng.normal(0, _SHADING * rng.random(), (3, 3, 1)) + rng.uniform(-1, 1) * math.log(_GAIN)
    if picture.ndim == 3:
        light = light + rng.normal(0, _TINT, 3)
    changed *= cv2.resize(np.exp(light).astype(np.float32), size, interpolation=cv2.INTER_CUBIC)
    return to_dtype(changed / 255, np.uint8)


def with_defects(
    picture: np.ndarray, count: int, places: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The uint8 picture with defects centred on some of `places`, (x, y), and the mask of each."""
    damaged = np.atleast_3d(picture).astype(np.float32)
    masks = []
    for _ in range(count):
        draw = (_spot, _line, _area)[rng.integers(3)]
        mask = np.zeros(picture.shape[:2], np.uint8)
        draw(mask, places[rng.integers(len(places))], rng)
        x, y, width, height = cv2.boundingRect(mask)
        box = np.s_[max(y - 6, 0) : y + height + 6, max(x - 6, 0) : x + width + 6]
        cover = cv2.GaussianBlur(mask[box] / np.float32(255), (0, 0), _log_uniform(0.25, 1.5, rng))[..., None]
        fill = _fill(damaged, box, draw is _area, rng)
        damaged[box] += cover * (fill - damaged[box])
        masks.append(mask)
    return to_dtype(damaged.reshape(picture.shape) / 255, np.uint8), masks


def _spot(mask: np.ndarray, centre: np.ndarray, rng: np.random.Generator) -> None:
    _blob(mask, centre, _log_uniform(2, max(0.05 * math.sqrt(mask.size), 4), rng), rng)


def _area(mask: np.ndarray, centre: np.ndarray, rng: np.random.Generator) -> None:
    _blob(mask, centre, _log_uniform(0.05, 0.4, rng) * math.sqrt(mask.size), rng)


def _blob(mask: np.ndarray, centre: np.ndarray, radius: float, rng: np.random.Generator) -> None:
    corners = rng.integers(4, 14)
    angles = (np.arange(corners) + rng.uniform(-0.4, 0.4, corners)) * 2 * np.pi / corners
    stretch = _log_uniform(1, 2, rng)
    outline = (
        radius * rng.uniform(0.7, 1.3, corners) * (np.cos(angles) * stretch + 1j * np.sin(angles) / stretch)
    )
    cv2.fillPoly(mask, [_points(outline, centre, rng)], (255,), cv2.LINE_AA)


def _line(mask: np.ndarray, centre: np.ndarray, rng: np.random.Generator) -> None:
    length, pieces = _log_uniform(0.05, 0.5, rng) * math.sqrt(mask.size), 8
    headings = (np.cumsum(rng.normal(0, 0.2, pieces)) + rng.normal(0, 0.4, pieces)) * rng.random()
    path = np.cumsum(np.exp(1j * headings)) * length / pieces
    width = int(_log_uniform(1, 3.5, rng))
    style = (cv2.LINE_8, cv2.LINE_AA)[rng.integers(2)]  # smoothing widens a line, and a crack may be a hair
    cv2.polylines(mask, [_points(path - path.mean(), centre, rng)], False, (255,), width, style)


def _points(shape: np.ndarray, centre: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    # Parts are usually laid square to the camera, and a defect along their grain or edges is the hardest.
    quarters = rng.uniform(0, 4) if rng.random() < 0.7 else rng.integers(4)
    turned = shape * 1j**quarters
    return np.rint(np.c_[turned.real, turned.imag] + centre).astype(np.int32)


def _fill(picture: np.ndarray, box: tuple[slice, slice], wide: bool, rng: np.random.Generator) -> np.ndarray:
    """What a defect shows in `box`: the surface darker, lighter, of another colour, finish or place."""
    own = picture[box]
    height, width, colours = own.shape
    kind = rng.choice(
        ("tone", "flat", "elsewhere", "finish"), p=(0.4, 0.1, 0.2, 0.3) if wide else (0.7, 0.15, 0.15, 0)
    )
    gain = np.exp(_log_uniform(*_CONTRAST, rng) * rng.choice((-1, -1, 0.7)))
    if colours == 3 and rng.random() < 0.4:
        gain = gain ** rng.random() * np.exp(rng.normal(0, 0.25, 3))
    if kind == "tone":
        return own * np.float32(gain)
    if kind == "flat":
        return own.mean(axis=(0, 1)) * np.float32(gain ** rng.integers(2))
    if kind == "elsewhere":
        y, x = rng.integers(np.array(picture.shape[:2]) - (height, width) + 1)
        return picture[y : y + height, x : x + width][:: rng.choice((-1, 1)), :: rng.choice((-1, 1))]
    smooth = np.atleast_3d(cv2.blur(own, (9, 9)))
    grain = rng.uniform(0, 0.4) if rng.random() < 0.6 else rng.uniform(2, 3.5)
    return (smooth + np.float32(grain) * (own - smooth)) * np.float32(np.exp(rng.normal(0, 0.15)))


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return low * (high / low) ** rng.random()
