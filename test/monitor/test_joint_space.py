import numpy as np
import pytest

from dense_armor_ros.monitor.model.joint_space import JointSpace, jumps
from dense_armor_ros.sync.joint_window import AGES

LAG, SPAN = 0.2, 0.2
TIMES = np.arange(2, 120, 0.1)


def fitted(travel, counter=lambda t: 0 * t):
    """A joint that moves the picture by its travel, and reads that plus `counter`."""
    positions = (travel(TIMES[:, None] - AGES) + counter(TIMES[:, None] - AGES))[..., None]
    joint_windows, spans = positions - positions[:, :1], np.full(len(TIMES), SPAN)
    motions = np.abs(travel(TIMES - LAG) - travel(TIMES - LAG - SPAN)) / SPAN * 0.05
    space = JointSpace.fit(
        ("a",), positions[:, 0], joint_windows, spans, motions, np.arange(len(TIMES))[::-1]
    )
    return space, jumps(joint_windows, spans, space.lag)


def test_jumps_of_a_joint_spoil_neither_the_lag_nor_the_scale():
    space, odd = fitted(lambda t: np.sin(t) + np.sin(2.3 * t), lambda t: 300 * (t // 10))
    assert space.lag == pytest.approx(LAG, abs=0.02)
    assert space.metric(np.array([2.0])) == pytest.approx(0.1, rel=0.1)
    assert 0 < odd.mean() < 0.1


def test_the_rare_moves_of_a_robot_that_mostly_rests_are_not_jumps():
    space, odd = fitted(lambda t: np.tanh(3 * (t - 40)) - np.tanh(3 * (t - 90)))
    assert space.lag == pytest.approx(LAG, abs=0.02)
    assert not odd.any()
