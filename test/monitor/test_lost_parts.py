"""The made-up loss of a part."""

import numpy as np
import pytest

from dense_armor_ros.monitor.training.synthetic.parts import carried_part, without_part

WATCHED = np.ones((60, 80), bool)


def view(part_x=None, scene_x=0):
    """Grey stripes with a red mug on them, and perhaps a green part."""
    picture = np.full((60, 80, 3), 120, np.uint8)
    picture[:, np.arange(80) % 20 < 4] = 160
    picture[8:16, 10:18] = 220, 10, 10
    picture = np.roll(picture, scene_x, axis=1)
    if part_x is not None:
        picture[40:48, part_x : part_x + 8] = 30, 170, 30
    return picture


@pytest.mark.parametrize("fixed", [True, False])
def test_the_thing_that_goes_with_the_robot_is_painted_out_and_the_scene_stays(fixed):
    pictures = [view(28 + 4 * step * fixed, 3 * step * (not fixed)) for step in range(5)]
    part = carried_part(pictures, np.array([view(), view(28)]), WATCHED, fixed)
    for before, after in zip(pictures, without_part(pictures, part), strict=True):
        assert np.ptp(after[30:], axis=2).max() < 10 and np.array_equal(after[:30], before[:30])


def test_what_is_always_before_a_moving_camera_is_no_part():
    pictures = [view(28, 3 * step) for step in range(5)]
    assert carried_part(pictures, np.array([view(28), view(28, 30)]), WATCHED, fixed=False) is None
