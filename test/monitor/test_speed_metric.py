import numpy as np
import pytest

from dense_armor_ros.monitor.model.speed_metric import SpeedMetric

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def speeds(rng, joints):
    return rng.normal(size=(600, joints)) * rng.uniform(0, 1, (600, 1)) ** 2


@pytest.mark.parametrize("seed", range(8))
def test_it_finds_each_joints_share_of_the_motion_in_any_unit(seed):
    rng = np.random.default_rng(seed)
    gains, units, (seen, fresh) = (
        rng.uniform(0.02, 0.2, 4),
        10.0 ** rng.integers(-4, 5, 4),
        (speeds(rng, 4) for _ in range(2)),
    )
    motions = np.hypot(np.linalg.norm(seen * gains, axis=1), 0.01) * rng.lognormal(0, 0.1, len(seen))
    metric = SpeedMetric.fit(seen * units, motions)
    errors = np.log(metric(fresh * units) / np.linalg.norm(fresh * gains, axis=1))
    assert np.quantile(np.abs(errors), 0.9) < 0.15
    assert metric.rest == pytest.approx(0.01, rel=0.15)


def test_two_wheels_move_the_view_more_by_their_difference():
    forward, turn = (speeds(np.random.default_rng(0), 2) * (1, 0.3)).T
    metric = SpeedMetric.fit(np.c_[forward - turn, forward + turn], np.hypot(0.02 * forward, 0.2 * turn))
    assert metric(np.array([[1, 1], [-1, 1]])) == pytest.approx([0.02, 0.2], rel=0.2)


@pytest.mark.parametrize(("moving", "motion"), [(0, 0), (0, 0.05), (1, 0)])
def test_still_joints_or_a_still_picture_give_no_expected_motion(moving, motion):
    metric = SpeedMetric.fit(moving * speeds(np.random.default_rng(0), 3), np.full(600, motion))
    assert metric(np.ones(3)) < 1e-4
    assert metric.rest == pytest.approx(motion, abs=1e-4)
