"""Whole turns are taken off angles, and off nothing else."""

import math

import numpy as np
import pytest

from dense_armor_ros.sync.turns import TurnAligner

NAMES = ("shoulder", "elbow", "wrist")
POSES = np.array([[-1.0, 0.5, 0.2], [1.0, 2.0, 1.2]])


def aligned(aligner, pose, names=NAMES):
    notes = []
    return aligner.aligned(names, np.array(pose, float), notes.append), notes


@pytest.mark.parametrize("unit", [1.0, 180 / math.pi])
@pytest.mark.parametrize("turns", [-3, -1, 1, 2])
@pytest.mark.parametrize("wrist", [-0.5, 0.2, 0.7, 1.9])
def test_turns_are_taken_off_in_radians_and_degrees(unit, turns, wrist):
    pose, notes = aligned(TurnAligner(NAMES, POSES * unit), np.array([0, 1, wrist + turns * math.tau]) * unit)
    assert pose / unit == pytest.approx([0, 1, wrist]) and notes[0].startswith(
        f"wrist reads {abs(turns)} full"
    )


@pytest.mark.parametrize(
    ("names", "poses", "pose"),
    [
        (NAMES, POSES, [0, 1, 0.7 + math.pi]),
        (NAMES, POSES, [0, 1, math.nan]),
        (NAMES, POSES * (1, 1, 7), [0, 1, 8]),
        (NAMES, POSES * (50, 50, 1), [0, 50, 7]),
        (NAMES, POSES * 100 + 2000, [2000, 2100, 2430]),
        (("a", "b", "left_wheel"), POSES, [0, 1, 7]),
        (("a", "b", "odom_forward"), POSES, [0, 1, 7]),
    ],
    ids=["half a turn", "unheard", "learned there", "degrees", "ticks", "wheel", "odometry"],
)
def test_other_positions_stay(names, poses, pose):
    result, notes = aligned(TurnAligner(names, poses), pose, names)
    assert np.array_equal(result, pose, equal_nan=True) and not notes


def test_learning_follows_an_angle_through_its_wrap_and_a_restart():
    aligner, sweep = TurnAligner(grows=True), np.linspace(2, 4.5, 30)
    readings = [*(math.remainder(angle, math.tau) for angle in sweep), *(sweep + math.tau)]
    assert [aligned(aligner, [0, 1, reading])[0][2] for reading in readings] == pytest.approx(
        [*sweep, *sweep]
    )
