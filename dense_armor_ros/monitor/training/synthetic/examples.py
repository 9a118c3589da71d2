"""Labelled examples: keyframes with made-up faults and nuisances. Constants here are shares of examples."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.frames.frame import to_gray, to_rgb
from dense_armor_ros.monitor.model.appearance.history import FrameTriple
from dense_armor_ros.monitor.model.appearance.log_colour import PICTURE_SIZE
from dense_armor_ros.monitor.training.synthetic.lens import LensFault, random_lens_fault
from dense_armor_ros.monitor.training.synthetic.light import relit
from dense_armor_ros.monitor.training.synthetic.new_poses import in_new_pose
from dense_armor_ros.monitor.training.synthetic.things import (
    Rng,
    Thing,
    known_thing,
    pasted,
    random_thing,
    shows_no_colour,
    stands_out,
)

_INTRUDERS, _LENS_FAULTS = 0.5, 0.18
_JUST_LEFT = 0.12  # of faults: only the older pictures show it
_AT_REST, _NEW_VIEW, _REARRANGED, _RELIT, _SHAKEN, _GREY = 0.06, 0.4, 0.2, 0.45, 0.2, 0.06
_NEW_POSE = 0.08
LEAST_WIDTH = {True: 0.035, False: 0.09}  # of a thing, in picture widths, by whether the camera is fixed
_TRIES = 4
_NOISE = np.random.default_rng(0).standard_normal((2 * PICTURE_SIZE[1], PICTURE_SIZE[0], 3), np.float32)
_MIRROR = np.array([[-1, 0, PICTURE_SIZE[0] - 1], [0, 1, 0], [0, 0, 1]])


class Example(NamedTuple):
    frames: FrameTriple
    intruder: np.ndarray  # float32 opacity per pixel
    lens: LensFault | None


def make_example(
    frames: FrameTriple, motion: np.ndarray | None, other: np.ndarray, background: np.ndarray, rng: Rng
) -> Example:
    """`motion` is the camera's 3x3 since `frames.previous`, None if it is fixed. `other` is any keyframe.

    `background` is the float32 median picture of the pass.
    """
    fixed, ages = motion is None, frames.ages
    pictures = list(frames[:3])
    views = [np.eye(3)] * 3 if motion is None else [np.eye(3), motion, frames.shift @ motion]
    if rng.random() < _AT_REST:
        pictures, views = pictures[:1] * 3, views[:1] * 3
    if not fixed and rng.random() < _NEW_VIEW:
        change = _new_view(rng)
        pictures = [_resampled(each, change) for each in pictures]
        views = [change @ each @ np.linalg.inv(change) for each in views]
    pictures = [each.astype(np.float32) for each in pictures]
    if fixed and rng.random() < _NEW_POSE:
        pictures = in_new_pose(pictures, background, rng)
    if rng.random() < _REARRANGED:
        pictures = _with(known_thing(other, rng), pictures, ages, views)

    intruder, lens, kind = np.zeros(PICTURE_SIZE[::-1], np.float32), None, rng.random()
    for _ in range(1 + (rng.random() < 0.3) if kind < _INTRUDERS else 0):
        tried = (random_thing(pictures[0], LEAST_WIDTH[fixed], rng) for _ in range(_TRIES))
        if thing := next((each for each in tried if stands_out(each, pictures[0])), None):
            layer = thing.layer(0, PICTURE_SIZE)
            if rng.random() < _JUST_LEFT:
                pictures[2] = pasted(pictures[2], layer)
            else:
                pictures, intruder = _with(thing, pictures, ages, views), np.maximum(intruder, layer[..., 3])
    if rng.random() < _RELIT:
        pictures = relit(pictures, ages, rng)
    if kind > 1 - _LENS_FAULTS:
        lens, since_s = random_lens_fault(PICTURE_SIZE, rng.random() < 0.45, rng), rng.uniform(0, 1)
        ended = rng.random() < _JUST_LEFT
        pictures = [
            lens(each) if (age <= since_s) != ended else each
            for each, age in zip(pictures, ages, strict=True)
        ]
        lens = None if ended else lens
    present, previous, earlier = _recorded(pictures, ages, rng)
    if shows_no_colour(frames.present):  # or tinted light and covers would give the made-up ones away
        present, previous, earlier = (to_rgb(to_gray(each)) for each in (present, previous, earlier))
    return Example(
        FrameTriple(present, previous, earlier, ages, views[2] @ np.linalg.inv(views[1])), intruder, lens
    )


def _with(
    thing: Thing, pictures: list[np.ndarray], ages: Sequence[float], views: list[np.ndarray]
) -> list[np.ndarray]:
    return [
        pasted(picture, thing.layer(-age, PICTURE_SIZE, view))
        for picture, age, view in zip(pictures, ages, views, strict=True)
    ]


def _new_view(rng: Rng) -> np.ndarray:
    """3x3: a closer look, turned and perhaps mirrored, which no keyframe explains."""
    centre, zoom = (np.array(PICTURE_SIZE) - 1) / 2, rng.uniform(1, 1.4)
    change = np.eye(3)
    change[:2] = cv2.getRotationMatrix2D(
        centre.tolist(), rng.normal(0, 8) + 180 * (rng.random() < 0.25), zoom
    )
    change[:2, 2] += rng.uniform(-1, 1, 2) * (zoom - 1) * centre
    return change @ _MIRROR if rng.random() < 0.5 else change


def _resampled(picture: np.ndarray, change: np.ndarray) -> np.ndarray:
    return cv2.warpAffine(
        picture, change[:2], PICTURE_SIZE, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )


def _recorded(pictures: list[np.ndarray], ages: Sequence[float], rng: Rng) -> list[np.ndarray]:
    """uint8, as from a camera that may shake, be noisy or switch to grey."""
    if rng.random() < _SHAKEN:
        shifts = rng.normal(0, 0.4, 2) + rng.normal(0, rng.uniform(0.1, 0.5), (len(pictures), 2))
        pictures = [_resampled(each, np.c_[np.eye(2), by]) for each, by in zip(pictures, shifts, strict=True)]
    noise, height = rng.random() ** 2, PICTURE_SIZE[1]
    pictures = [cv2.scaleAdd(_NOISE[rng.integers(height) :][:height], noise, each) for each in pictures]
    if rng.random() < _GREY:
        mix, since_s = np.tile(rng.dirichlet([3, 4, 2]), (3, 1)), rng.uniform(0, 2)
        pictures = [
            cv2.transform(each, mix) if age <= since_s else each
            for each, age in zip(pictures, ages, strict=True)
        ]
    return [cv2.convertScaleAbs(np.maximum(each, 0)) for each in pictures]
