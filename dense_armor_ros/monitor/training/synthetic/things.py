"""Made-up intruders: limbs, people and loose things, of any size, colour and texture.

The numbers here are ranges to draw from, in widths of the picture, levels and seconds.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TypeVar

import cv2
import numpy as np

Rng = np.random.Generator
_VISIBLE_LEVELS = 22
_SHIFT = 4  # fractional bits of OpenCV's drawing
_TURNS = np.linspace(0, 2 * math.pi, 10, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
T = TypeVar("T")


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def one_of(rng: Rng, options: Sequence[T]) -> T:
    """As `rng.choice`, in a fifth of the time."""
    return options[int(rng.integers(len(options)))]


def _largest_channel(values: np.ndarray) -> np.ndarray:
    """As `max(axis=-1)`, which is slow on so short an axis."""
    return reduce(np.maximum, (values[..., channel] for channel in range(3)))


def smooth_noise(rng: Rng, size: tuple[int, int], knots: int, channels: int = 1) -> np.ndarray:
    """float32 (height, width, channels) of about unit spread, with `knots` bumps across."""
    coarse = rng.standard_normal((knots, knots, channels), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC).reshape(*size[::-1], channels)


@dataclass(frozen=True)
class Thing:
    """A sprite and its way through the picture. Time 0 is the moment at which it is to be seen."""

    sprite: np.ndarray  # float32 RGBA, colour times opacity
    centre: np.ndarray  # pixels
    velocity: np.ndarray  # pixels a second
    angle: float  # degrees
    spin: float  # degrees a second
    rest_s: float  # the time from which it keeps still
    arrival_s: float  # the time before which it is absent
    in_scene: bool  # whether it moves with a moving camera's scene, or keeps up with the camera

    def layer(self, t: float, size: tuple[int, int], scene_motion: np.ndarray | None = None) -> np.ndarray:
        """float32 RGBA of `size`. `scene_motion` takes the scene's pixels at time 0 to their place at `t`."""
        if t < self.arrival_s:
            return np.zeros((*size[::-1], 4), np.float32)
        moved_s, middle = min(t, self.rest_s) - min(0, self.rest_s), (len(self.sprite) - 1) / 2
        matrix = cv2.getRotationMatrix2D((middle, middle), self.angle + self.spin * moved_s, 1)
        matrix[:, 2] += self.centre + self.velocity * moved_s - middle
        if self.in_scene and scene_motion is not None:
            matrix = scene_motion[:2] @ np.vstack([matrix, (0, 0, 1)])
        return cv2.warpAffine(self.sprite, matrix, size)


def pasted(picture: np.ndarray, layer: np.ndarray) -> np.ndarray:
    """float32 RGB: `layer` over `picture`."""
    clear = cv2.cvtColor(1 - layer[..., 3], cv2.COLOR_GRAY2RGB)
    return picture * clear + cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB)


def shows_no_colour(picture: np.ndarray) -> bool:
    """Whether an RGB picture is a grey camera's."""
    return not np.ptp(picture[::4, ::4], axis=2).any()


def stands_out(thing: Thing, picture: np.ndarray) -> bool:
    """Whether a person would see the thing in this float32 picture."""
    layer = thing.layer(0, picture.shape[1::-1])
    inside = layer[..., 3] > 0.5
    colours = layer[inside]
    contrasts = _largest_channel(np.abs(colours[:, :3] - picture[inside] * colours[:, 3:]))
    return int(np.count_nonzero(contrasts > _VISIBLE_LEVELS)) > max(len(contrasts) / 2, 2)


def random_thing(picture: np.ndarray, least_width: float, rng: Rng) -> Thing:
    """Something that could enter this RGB picture, and is at least `least_width` of it long."""
    height, width = picture.shape[:2]
    size, kind = np.array([width, height]), rng.random()
    centre, heading = rng.random(2) * size, rng.uniform(0, 2 * math.pi)
    angle, speed = rng.uniform(0, 360), log_uniform(rng, 0.03, 0.7) * width
    if kind < 0.35:
        entry = rng.random(2) * size
        axis = rng.integers(2)
        entry[axis] = size[axis] * rng.integers(2)
        reach = (rng.uniform(0.15, 0.85, 2) * size - entry) * rng.uniform(0.25, 1)
        length, heading = 1.15 * math.hypot(*reach) + 0.1 * width, math.atan2(reach[1], reach[0])
        parts = _limb(length, log_uniform(rng, 0.035, 0.2) * width, rng)
        centre, angle = entry + reach * (1 - length / 2 / math.hypot(*reach)), -math.degrees(heading)
        heading += rng.normal(0, 0.5) + math.pi * (rng.random() < 0.2)
    elif kind < 0.55:
        parts = _person(log_uniform(rng, 0.2, 0.9) * width, rng)
        angle = rng.normal(0, 8) if rng.random() < 0.8 else angle
        heading = rng.normal(0, 0.3) + math.pi * rng.integers(2)
    else:
        parts = _loose(least_width * (0.45 / least_width) ** (rng.random() ** 1.5) * width, rng)
    loose, way = kind >= 0.55, rng.random()
    rest_s = (
        -math.inf if way < 0.2 + 0.25 * loose else -rng.random() if way < 0.35 + 0.35 * loose else math.inf
    )
    standing = rest_s == -math.inf
    return Thing(
        _painted(parts, picture, rng),
        centre,
        speed * np.array([math.cos(heading), math.sin(heading)]),
        angle,
        rng.normal(0, 15),
        -1e3 if standing else rest_s,
        -math.inf if standing or rng.random() < 0.3 else -rng.uniform(0, 0.8),
        rng.random() < (0.8 if standing else 0.4),
    )


def _stroke(
    parts: np.ndarray, start: np.ndarray, end: np.ndarray, radii: tuple[float, float], part: int
) -> None:
    """A tapered bar with round ends, in pixels from the sprite's centre."""
    _fill(parts, np.concatenate([start + radii[0] * _CIRCLE, end + radii[1] * _CIRCLE]), part, convex=True)


def _fill(parts: np.ndarray, corners: np.ndarray, part: int, convex: bool) -> None:
    points = ((2 * corners + len(parts) / 2) * 2**_SHIFT).astype(np.int32)
    cv2.fillPoly(parts, [cv2.convexHull(points) if convex else points], (int(part),), shift=_SHIFT)


def _canvas(extent: float) -> np.ndarray:
    """Part numbers at twice the picture's resolution, so that edges come out as a lens gives them."""
    return np.zeros((2 * math.ceil(extent + 4),) * 2, np.uint8)


def _limb(length: float, thickness: float, rng: Rng) -> np.ndarray:
    """Points along +x: a sleeve, a forearm, and a hand, a fist or a tool."""
    parts, radius = _canvas(length + 2 * thickness), thickness / 2
    shoulder, wrist = np.array([-length / 2, 0]), np.array([length / 2 - radius, 0])
    elbow = np.array([rng.uniform(-0.3, 0.2), rng.normal(0, 0.06)]) * length
    taper = rng.uniform(0.6, 1)
    _stroke(parts, shoulder, elbow, (radius * rng.uniform(1, 1.4), radius), 1)
    _stroke(parts, elbow, wrist, (radius, taper * radius), one_of(rng, [1, 1, 2]))
    hand = one_of(rng, [1, 2])
    _stroke(
        parts,
        wrist - (radius * rng.random(), 0),
        wrist,
        (taper * radius, radius * rng.uniform(0.6, 1.5)),
        hand,
    )
    for turn in rng.normal(0, 0.6, one_of(rng, [0, 0, 1, 3, 5])):
        tip = wrist + radius * rng.uniform(1.5, 2.8) * np.array([math.cos(turn), math.sin(turn)])
        _stroke(parts, wrist, tip, (0.3 * radius, 0.2 * radius), hand)
    return parts


def _person(tall: float, rng: Rng) -> np.ndarray:
    parts, girth = _canvas(1.1 * tall), rng.uniform(0.07, 0.14) * tall
    hip, chest, head = (np.array([rng.normal(0, 0.015), y]) * tall for y in (0, -0.24, -0.43))
    for side in (-1, 1):
        foot = np.array([side * rng.uniform(0.02, 0.18), 0.46]) * tall
        _stroke(parts, hip + np.array([side * girth / 3, 0]), foot, (0.6 * girth, 0.3 * girth), 1)
        hand = chest + np.array([side * rng.uniform(0.05, 0.25), rng.uniform(0.05, 0.3)]) * tall
        _stroke(
            parts,
            chest + np.array([side * girth / 2, 0]),
            hand,
            (0.4 * girth, 0.25 * girth),
            one_of(rng, [2, 3]),
        )
    _stroke(parts, hip - (0, girth / 2), chest, (0.9 * girth, girth), 2)
    _stroke(parts, head, head + np.array([0, 0.03 * tall]), (0.055 * tall, 0.05 * tall), 3)
    return parts


def _loose(length: float, rng: Rng) -> np.ndarray:
    """A box, a ball, a rod or a rag, perhaps with parts of other colours."""
    parts = _canvas(1.3 * length)
    for part in range(one_of(rng, [1, 1, 2, 4])):
        corners = one_of(rng, [3, 4, 4, 6, 14])
        turn = (np.arange(corners) + 0.5 + rng.normal(0, 0.1, corners)) * 2 * math.pi / corners
        reach = (
            length
            / 2
            * (1 - one_of(rng, [0, 0.5]) * rng.random(corners))
            * (rng.uniform(0.3, 0.7) if part else 1)
        )
        outline = np.column_stack([np.cos(turn), np.sin(turn) * rng.uniform(0.3, 1)]) * reach[:, None]
        _fill(parts, outline + rng.uniform(-0.3, 0.3, 2) * length * bool(part), part % 3 + 1, convex=False)
    return parts


def _colour(picture: np.ndarray, rng: Rng) -> np.ndarray:
    kind = rng.random()
    if kind < 0.3:  # grey
        level = log_uniform(rng, 8, 250) if rng.random() < 0.4 else rng.uniform(8, 250)
        return level * rng.normal(1, 0.03, 3)
    if kind < 0.5:  # skin, wood or cardboard
        return rng.uniform(50, 240) * np.array(
            [1, green := rng.uniform(0.6, 0.9), green * rng.uniform(0.7, 1)]
        )
    if kind < 0.7:  # the scene's own
        return picture[rng.integers(picture.shape[0]), rng.integers(picture.shape[1])] * rng.normal(1, 0.1)
    vivid = rng.random()
    return rng.uniform(10, 245, 3) * vivid + (1 - vivid) * log_uniform(rng, 20, 220)


def _painted(parts: np.ndarray, picture: np.ndarray, rng: Rng) -> np.ndarray:
    palette = np.zeros((256, 1, 4), np.uint8)
    for part in (1, 2, 3):
        palette[part, 0, :3], palette[part, 0, 3] = np.clip(_colour(picture, rng), 0, 255), 255
    if shows_no_colour(picture):
        palette[..., :3] = palette[..., 1:2]
    side = len(parts) // 2
    coloured = cv2.LUT(cv2.merge([parts] * 4), palette)
    sprite = cv2.resize(coloured, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
    shading = rng.uniform(0, 0.2) * smooth_noise(rng, (side, side), 3)
    shading += log_uniform(rng, 0.02, 0.35) * smooth_noise(
        rng, (side, side), int(side / log_uniform(rng, 1, 8)) + 2
    )
    if rng.random() < 0.15:  # stripes or checks
        wave = np.sin(np.arange(side, dtype=np.float32) * rng.uniform(0.6, 2.5))
        shading += rng.uniform(0.2, 0.7) * (
            wave[:, None, None] * (wave[:, None] if rng.random() < 0.5 else 1)
        )
    gain = np.exp(shading[..., 0])
    sprite *= cv2.merge([gain, gain, gain, np.full_like(gain, 1 / 255)])
    return cv2.GaussianBlur(sprite, (0, 0), rng.uniform(0.4, 1)) if rng.random() < 0.15 else sprite


def known_thing(picture: np.ndarray, rng: Rng) -> Thing:
    """Whatever stands out in a part of this RGB picture, standing in a new place."""
    height, width = picture.shape[:2]
    side = int(log_uniform(rng, 0.2, 0.7) * width)
    scale = log_uniform(rng, 0.7, 1.4)
    zoom = np.c_[scale * np.eye(2), side / 2 - scale * rng.random(2) * (width, height)]
    crop = cv2.warpAffine(picture, zoom, (side, side), borderMode=cv2.BORDER_REFLECT).astype(np.float32)
    ground = np.sort(crop[::3, ::3].reshape(-1, 3), axis=0)
    contrast = cv2.blur(_largest_channel(np.abs(crop - ground[len(ground) // 2])), (3, 3))
    across = np.linspace(-1, 1, side, dtype=np.float32) ** 2
    opacity = (contrast / rng.uniform(10, 40) - 0.5).clip(0, 1) * (2 * (1 - across - across[:, None])).clip(
        0, 1
    )
    sprite = np.dstack([crop * opacity[..., None], opacity])
    return Thing(
        sprite, rng.random(2) * (width, height), np.zeros(2), rng.uniform(0, 360), 0, 0, -math.inf, True
    )


def lying_thing(picture: np.ndarray, centre: np.ndarray, length: float, rng: Rng) -> Thing:
    """A loose thing that lies still in this RGB picture. `length` is in picture widths."""
    sprite = _painted(_loose(length * picture.shape[1], rng), picture, rng)
    return Thing(sprite, centre, np.zeros(2), rng.uniform(0, 360), 0, 0, -math.inf, True)
