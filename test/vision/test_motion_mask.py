import cv2
import numpy as np
import pytest
from support.pictures import exposed, texture, view, with_box

from dense_armor_ros.vision.motion.motion_mask import MotionMask

SIZE = (160, 120)
WORLD = texture((480, 240))
GROUND = view(WORLD, SIZE)


def masks(pictures, noise=2):
    motion = MotionMask()
    return [motion.update(exposed(each, noise, seed)) > 0 for seed, each in enumerate(pictures)]


def overlap(mask, box):
    truth = with_box(np.zeros(mask.shape, np.uint8), box) > 0
    return (mask & truth).sum() / (mask | truth).sum()


@pytest.mark.parametrize("noise", [0, 3, 8, 15])
def test_a_still_noisy_scene_is_empty(noise):
    assert not np.any(masks([GROUND] * 40, noise))


@pytest.mark.parametrize("dx, dy, angle", [(0.1, 0, 0), (1.3, 0.4, 0), (5, 0, 0), (0, 0, 0.8)])
def test_a_pan_or_a_roll_is_empty(dx, dy, angle):
    assert not np.any(masks(view(WORLD, SIZE, dx * i, dy * i, angle * i) for i in range(30)))


@pytest.mark.parametrize("gain", [0.4, 0.8, 1.4])
def test_an_exposure_step_is_empty(gain):
    assert not np.any(masks([GROUND] * 5 + [gain * GROUND] * 5))


@pytest.mark.parametrize("level", [0, 240])
@pytest.mark.parametrize("speed", [0.5, 2, 4])
def test_a_plain_object_is_masked_whole(level, speed):
    boxes = [(5 + speed * i, 40, 24, 30) for i in range(30)]
    found = masks([GROUND] + [with_box(GROUND, box, level) for box in boxes])[1:]
    assert min(map(overlap, found, boxes)) > 0.85


def test_a_plain_object_on_grainy_ground_is_no_ghost():
    gravel = np.random.default_rng(0).uniform(0, 255, SIZE[::-1])
    boxes = [(10 + 3 * i, 40, 24, 30) for i in range(20)]
    found = masks([gravel] + [with_box(gravel, box, 230) for box in boxes])[1:]
    assert min(map(overlap, found, boxes)) > 0.8


def test_an_object_is_masked_during_a_pan():
    boxes = [(130 - 4 * i, 40, 20, 30) for i in range(25)]
    found = masks([GROUND] + [with_box(view(WORLD, SIZE, 2 * i), box) for i, box in enumerate(boxes)])[1:]
    assert np.median(list(map(overlap, found, boxes))) > 0.8


def test_an_object_of_the_first_frame_leaves_no_ghost():
    boxes = [(10 + 3 * i, 40, 20, 30) for i in range(30)]
    found = masks(with_box(GROUND, box) for box in boxes)
    assert min(map(overlap, found[12:], boxes[12:])) > 0.85


def test_an_object_that_stops_leaves_the_mask_and_returns_when_it_moves():
    boxes = [(x, 40, 20, 30) for x in [*range(0, 40, 4), *[40] * 20, 43]]
    found = masks([GROUND] + [with_box(GROUND, box) for box in boxes])
    assert not found[-2].any() and overlap(found[-1], boxes[-1]) > 0.85


def test_a_colour_as_bright_as_the_ground_is_seen_at_the_frames_size():
    ground = np.full((720, 1280, 3), 100, np.uint8)
    mask = MotionMask().learn_one(ground).transform_one(with_box(ground, (400, 200, 160, 80), (200, 49, 100)))
    assert cv2.boundingRect(mask) == (400, 200, 160, 80)


def test_the_mask_recovers_after_a_cut():
    assert not np.any(masks([GROUND] * 5 + [texture(seed=4)] * 15)[-5:])
