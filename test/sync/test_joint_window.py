import numpy as np
import pytest

from dense_armor_ros.sync.joint_window import AGES, LAGS, lag_estimator, position_at, velocities, velocity_at


def test_a_position_is_interpolated_and_held_beyond_the_ends():
    rng = np.random.default_rng(0)
    joint_window = rng.normal(size=(len(AGES), 3))
    for age in [*rng.uniform(-0.5, 2.5, 200), *AGES]:
        assert position_at(joint_window, age) == pytest.approx(
            [np.interp(age, AGES, j) for j in joint_window.T], abs=1e-4
        )


@pytest.mark.parametrize("span", [0.04, 0.12, 0.2, 0.28])
def test_velocities_are_those_of_a_steady_acceleration(span):
    joint_window = (2 * -AGES + 1.5 * AGES**2)[:, None]
    wanted = 2 + 3 * -(LAGS + span / 2)
    assert velocities(joint_window, span)[:, 0] == pytest.approx(wanted)
    assert [velocity_at(joint_window, lag, span)[0] for lag in LAGS] == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("span", [0.0, 0.001, 1.4])
def test_any_span_gives_a_steady_speed(span):
    joint_window = (-2 * AGES)[:, None]
    assert velocities(joint_window, span) == pytest.approx(np.full((len(LAGS), 1), 2))
    assert velocity_at(joint_window, 0.1, span) == pytest.approx([2])


def test_the_estimator_tries_the_lags_of_the_window():
    assert lag_estimator().lags == pytest.approx(LAGS)
