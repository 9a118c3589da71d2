"""Flow by cell, and the mount that is found from it."""

import cv2
import numpy as np
import pytest
from support import scenes

from dense_armor_ros.monitor.inputs.cell_motion import CELLS, CellMotion
from dense_armor_ros.monitor.inputs.preprocessor import LEAST_SIZE, FramePreprocessor
from dense_armor_ros.monitor.training.mount import stands_still

EVERYWHERE = np.ones(CELLS[::-1], np.float32)
FLOOR = scenes.wrist().image(0)


def measured(pictures):
    preprocessor = FramePreprocessor()
    return [preprocessor.measure(picture, 0.1, False) for picture in pictures]


def shifted(x, y):
    return cv2.warpAffine(
        FLOOR, np.array([[1.0, 0, x], [0, 1, y]]), LEAST_SIZE, borderMode=cv2.BORDER_REFLECT
    )


@pytest.mark.parametrize("gain", [1, 1.3])
@pytest.mark.parametrize("step", [(1, 0), (-3, 2), (0, 6)])
def test_the_flow_is_that_of_a_known_shift_in_any_light(step, gain):
    pictures = [cv2.convertScaleAbs(shifted(*np.multiply(step, n)), alpha=gain ** (n % 2)) for n in range(4)]
    cells = CellMotion.of(measured(pictures)[-1]._asdict(), EVERYWHERE)
    found = np.average(cells.flow, weights=cells.moving)
    assert found == pytest.approx(complex(*step) / LEAST_SIZE[0] / 0.1, rel=0.1)


def test_a_standing_picture_is_still_and_a_blank_one_is_neither_still_nor_moving():
    blank = np.random.default_rng(0).normal(100, 2, (3, *FLOOR.shape)).astype(np.uint8)
    standing, nothing = (
        CellMotion.of(measured(each)[-1]._asdict(), EVERYWHERE) for each in ([FLOOR] * 3, blank)
    )
    assert standing.still.mean() > 0.5 and not standing.moving.any()
    assert max(nothing.still.mean(), nothing.moving.mean()) < 0.02


@pytest.mark.parametrize(("still_rows", "fixed"), [(0, False), (40, False), (80, True), (120, True)])
def test_a_bold_gripper_in_a_third_of_the_view_makes_no_fixed_camera(still_rows, fixed):
    """The rest of the view is a faint table that goes by."""
    clock, bold = np.arange(0, 8, 0.1), cv2.addWeighted(FLOOR, 3, FLOOR, 0, -240)
    pictures = [cv2.addWeighted(shifted(30 * np.sin(t), 0), 0.4, FLOOR, 0, 80) for t in clock]
    frames = measured([np.vstack([each[still_rows:], bold[:still_rows]]) for each in pictures])
    keyframes = {"picture": np.array([each.picture for each in frames]), "segment": np.zeros(len(clock))}
    amounts = np.concatenate([CellMotion.of(each._asdict(), EVERYWHERE).amount for each in frames])
    assert stands_still(keyframes, clock, amounts, np.ones((60, 80), bool)) == fixed
