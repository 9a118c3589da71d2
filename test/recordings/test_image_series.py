"""Folders that hold more than one camera's images."""

import cv2
import numpy as np
import pytest
from support.heard import hear

from dense_armor_ros.errors import InputError

COLOUR, OTHER = np.full((24, 32, 3), 90, np.uint8), np.full((24, 32, 3), 30, np.uint8)
DEPTH = np.full((24, 32), 1500, np.uint16)


def fill(folder, *series, numbers=range(4)):
    for pattern, image in series:
        for number in numbers:
            cv2.imwrite(str(folder / pattern.format(number)), image)
    return folder


@pytest.mark.parametrize(
    ("colour", "other", "image"),
    [
        ("frame-{:06d}.color.png", "frame-{:06d}.depth.png", DEPTH),
        ("rgb_{}.png", "d_{}.png", DEPTH),
        ("{}.jpg", "{}.png", DEPTH),
        ("{}.png", "{}_depth.png", OTHER),
        ("170000000{}.25_rgb.png", "170000000{}.26_ir.png", OTHER[..., 0]),
    ],
)
def test_colour_is_read_without_the_depth_beside_it(colour, other, image, tmp_path):
    heard = hear(fill(tmp_path, (colour, COLOUR), (other, image)))
    assert heard.levels == [90] * 4 and "and not" in heard.notes


@pytest.mark.parametrize(
    ("first", "second", "word"),
    [
        ("left_{}.png", "right_{}.png", "right"),
        ("{}_a.png", "{}_b.png", "_b"),
        ("cam0_{}.png", "cam1_{}.png", "cam1"),
    ],
)
def test_two_cameras_need_a_choice(first, second, word, tmp_path):
    fill(tmp_path, (first, COLOUR), (second, OTHER))
    with pytest.raises(InputError, match="Choose with --camera"):
        hear(tmp_path)
    assert hear(tmp_path, image=word).levels == [30] * 4


@pytest.mark.parametrize(
    "names", [("monday_{}.png", "tuesday_{}.png"), ("run1_{}.png", "run2_{}.png"), ("1{}.png", "2{}.jpg")]
)
def test_one_cameras_sessions_are_read_one_after_the_other(names, tmp_path):
    heard = hear(fill(tmp_path, *zip(names, (COLOUR, OTHER), strict=True)))
    assert heard.levels == [90] * 4 + [30] * 4 and not heard.notes


def test_colour_and_depth_under_like_names_are_refused(tmp_path):
    with pytest.raises(InputError, match="colour and depth"):
        hear(fill(tmp_path, ("170000000{}.25.png", COLOUR), ("170000000{}.26.png", DEPTH)))
