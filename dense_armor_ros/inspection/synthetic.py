"""Made-up defects, and made-up changes that leave a part good."""

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import cv2
import numpy as np

from dense_armor_ros.frames.frame import to_dtype
from dense_armor_ros.vision.shrink import half

LIGHT_GAIN = 1.3  # the most by which light is made stronger or weaker
_SHADING = 0.08  # deviation of log light across the picture
_TINT = 0.025  # deviation of a colour's log gain
_SHIFT = (0.5, 2.5)  # pixels of deviation: alignment cannot bring all faces of a solid part into place
_CONTRAST = (0.12, 1.2)  # change of log intensity in a defect
_SQUARE_SHARE = 0.5  # of cracks and seams, which run nearly along the picture's rows or columns
_CRACK_LENGTH = (0.08, 0.6)  # of the picture's side
_CRACK_WIDTH = (1, 4)  # half pixels
_CRACK_BLUR = (0.3, 1.0)  # pixels of deviation
_CRACK_CONTRAST = (0.25, 1.2)  # change of log intensity where it is deepest
_CRACK_PIECES = 16
_CRACK_DRIFT, _CRACK_KINK = 0.15, 0.5  # radians of deviation at a piece, which last and which do not
_CRACK_MARKED = 40  # of 255: where it is drawn fainter, it is not marked
_RIM_SHARE = 0.4  # of cracks, which begin at the border of what is judged
_SEAM_REACH = (0.25, 0.5)  # of the picture's side, from the seam's middle to where it has faded
_SEAM_WIDTH = (1, 6)  # pixels
_SEAM_GRAIN = (1.3, 3)  # times as much grain on one side
_SEAM_TONE = 0.12  # deviation of the step in log intensity
_SEAM_SLIP = 20  # pixels by which the grain may be out of line
_SLIP_SHARE = 0.6  # of seams
_SEAM_BEND = 0.3  # deviation, in sides of the picture, at one side from the middle
_SEAM_MARKED = 4  # pixels to each side


def harmless_change(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The uint8 picture in other light, and perhaps moved by a few pixels."""
    size = (picture.shape[1], picture.shape[0])
    changed: np.ndarray = picture.astype(np.float32)
    if rng.random() < 0.5:
        move: np.ndarray = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), rng.normal(0, 0.2), 1)
        move[:, 2] += rng.normal(0, _log_uniform(*_SHIFT, rng), 2)
        changed = cv2.warpAffine(changed, move, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    light = rng.normal(0, _SHADING * rng.random(), (3, 3, 1)) + rng.uniform(-1, 1) * math.log(LIGHT_GAIN)
    if picture.ndim == 3:
        light = light + rng.normal(0, _TINT, 3)
    changed *= cv2.resize(np.exp(light).astype(np.float32), size, interpolation=cv2.INTER_CUBIC)
    return to_dtype(changed / 255, np.uint8)


def with_defects(
    picture: np.ndarray, count: int, places: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The uint8 picture with defects centred on some of `places`, (x, y) row by row, and the mask of each."""
    damaged = np.atleast_3d(picture).astype(np.float32)
    kinds, shares = zip(*_KINDS, strict=True)
    # Wide ones first, so that they cover no others.
    masks = [kinds[kind](damaged, places, rng) for kind in np.sort(rng.choice(len(kinds), count, p=shares))]
    return to_dtype(damaged.reshape(picture.shape) / 255, np.uint8), masks


def _patch(draw: Callable, picture: np.ndarray, places: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Fill a shape with another surface. Like each kind of defect, it changes `picture` and gives a mask."""
    mask = np.zeros(picture.shape[:2], np.uint8)
    draw(mask, places[rng.integers(len(places))], rng)
    box = _box(mask)
    cover = cv2.GaussianBlur(mask[box] / np.float32(255), (0, 0), _log_uniform(0.25, 1.5, rng))[..., None]
    picture[box] += cover * (_fill(picture, box, draw is _area, rng) - picture[box])
    return mask


def _crack(picture: np.ndarray, places: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A line that may be finer than a pixel, and fades towards its ends."""
    (height, width), centre = picture.shape[:2], places[rng.integers(len(places))]
    if rng.random() < _RIM_SHARE:
        axis = rng.integers(2)
        in_line = places[places[:, axis] == centre[axis]]
        centre = in_line[rng.choice((0, -1))]
    bends = np.cumsum(rng.normal(0, _CRACK_DRIFT, _CRACK_PIECES)) + rng.normal(0, _CRACK_KINK, _CRACK_PIECES)
    path = np.cumsum(np.exp(1j * bends * rng.random() ** 2)) * _heading(rng) / _CRACK_PIECES
    path = (path - path.mean()) * _log_uniform(*_CRACK_LENGTH, rng) * math.sqrt(height * width)
    points = np.rint(2 * (np.c_[path.real, path.imag] + centre)).astype(int).tolist()
    depths = np.sin(np.linspace(0.4, np.pi - 0.4, _CRACK_PIECES - 1)) * rng.uniform(0.6, 1, _CRACK_PIECES - 1)
    doubled, thickness = np.zeros((2 * height, 2 * width), np.uint8), int(_log_uniform(*_CRACK_WIDTH, rng))
    for (start, end), depth in zip(pairwise(points), depths, strict=True):
        cv2.line(doubled, start, end, (255 * depth,), thickness)
    drawn = half(doubled)
    box = _box(drawn)
    cover = cv2.GaussianBlur(drawn[box].astype(np.float32), (0, 0), _log_uniform(*_CRACK_BLUR, rng))
    contrast = _log_uniform(*_CRACK_CONTRAST, rng) * rng.choice((-1, -1, -1, 0.7))
    picture[box] *= np.exp(cover * np.float32(contrast / max(cover.max(), 1)))[..., None]
    return cv2.threshold(drawn, _CRACK_MARKED, 255, cv2.THRESH_BINARY)[1]


def _seam(picture: np.ndarray, places: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A long step to another finish, which fades with distance. Only the step is marked."""
    mask = np.zeros(picture.shape[:2], np.uint8)
    side, (x, y) = math.sqrt(mask.size), places[rng.integers(len(places))]
    reach = round(rng.uniform(*_SEAM_REACH) * side)
    box = np.s_[max(y - reach, 0) : y + reach, max(x - reach, 0) : x + reach]
    down, right = (np.arange(mask.shape[k], dtype=np.float32)[box[k]] - int((y, x)[k]) for k in range(2))
    heading, down = _heading(rng), down[:, None]
    along, across = right * heading.real + down * heading.imag, down * heading.real - right * heading.imag
    across += along**2 * (rng.normal(0, _SEAM_BEND) / side)
    fade = np.clip(2 - 2 * (right**2 + down**2) / reach**2, 0, 1)
    cover = np.clip(across / _log_uniform(*_SEAM_WIDTH, rng) + 0.5, 0, 1) * fade
    own = picture[box]
    smooth = np.atleast_3d(cv2.blur(own, (9, 9)))
    grain = (own - smooth) / (smooth + 1)
    if rng.random() < _SLIP_SHARE:
        grain = np.roll(grain, rng.integers(-_SEAM_SLIP, _SEAM_SLIP + 1, 2), (0, 1))
    grain *= _log_uniform(*_SEAM_GRAIN, rng) ** rng.choice((-1, 1))
    own += cover[..., None] * (smooth * (1 + grain) * math.exp(rng.normal(0, _SEAM_TONE)) - own)
    mask[box][(np.abs(across) < _SEAM_MARKED) & (fade == 1)] = 255
    return mask


def _heading(rng: np.random.Generator) -> complex:
    square = rng.random() < _SQUARE_SHARE
    return 1j ** float(rng.integers(4) + rng.normal(0, 0.05) if square else rng.uniform(0, 4))


def _box(mask: np.ndarray) -> tuple[slice, slice]:
    """Around what is drawn, with room to blur it."""
    x, y, width, height = cv2.boundingRect(mask)
    return np.s_[max(y - 6, 0) : y + height + 6, max(x - 6, 0) : x + width + 6]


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


_KINDS: tuple[tuple[Callable[..., np.ndarray], float], ...] = (  # each with its share
    (_seam, 0.13),
    (partial(_patch, _area), 0.21),
    (partial(_patch, _spot), 0.24),
    (partial(_patch, _line), 0.2),
    (_crack, 0.22),
)
