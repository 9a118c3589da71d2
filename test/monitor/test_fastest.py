import cv2
import numpy as np
import pytest

from dense_armor_ros.monitor.inputs.fastest import COUNT, fastest_points


def texture(rng, height, width):
    noise = cv2.GaussianBlur(rng.normal(size=(height, width)), (0, 0), 1.5)
    return (128 + 40 * noise / noise.std()).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("seed", range(8))
def test_a_small_moving_thing_is_found_with_its_speed(seed):
    rng = np.random.default_rng(seed)
    ground, thing = texture(rng, 120, 160), texture(rng, 24, 24)
    x, y, dx, dy = rng.integers((10, 10, 1, -2), (120, 80, 4, 3))
    before, after = ground.copy(), ground.copy()
    before[y : y + 24, x : x + 24] = after[y + dy : y + dy + 24, x + dx : x + dx + 24] = thing
    points = fastest_points(after, before, before, 0.2)
    assert (np.diff(points[:, 2]) <= 0).all()
    assert points[2, 2] == pytest.approx(np.hypot(dx, dy) / 160 / 0.2, rel=0.15)
    assert (np.abs(points[:3, :2] * (160, 120) - (x + dx + 12, y + dy + 12)) <= 16).all()


def test_noise_on_a_still_scene_gives_no_point():
    rng = np.random.default_rng(0)
    before = texture(rng, 120, 160)
    after = cv2.add(before, rng.integers(0, 4, before.shape, np.uint8))
    assert np.array_equal(fastest_points(after, before, before, 0.2), np.zeros((COUNT, 3)))


def test_a_flash_on_a_blank_wall_gives_finite_points_within_the_picture():
    black = np.zeros((120, 160), np.uint8)
    points = fastest_points(black + 255, black, black, 0.2)
    assert ((points >= 0) & (points < 1)).all()
