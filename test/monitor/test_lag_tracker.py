import numpy as np
import pytest

from dense_armor_ros.monitor.model.lag_tracker import LagTracker
from dense_armor_ros.sync.joint_window import AGES, LAGS, STEP_S

NO_POSE, LEARNED = np.full(len(AGES), np.nan), 0.07


def speed(t):
    return 0.1 * np.maximum(np.sin(2.1 * t) + np.sin(3.4 * t + 1), 0)


def run(tracker, seconds, seen, expected=speed, start=0.0):
    for t in start + np.arange(0, seconds, 0.1):
        tracker.add(seen(t), expected(t - LAGS), NO_POSE, 0.1)
    return tracker


@pytest.mark.parametrize("seed", range(8))
def test_it_finds_another_lag(seed):
    rng = np.random.default_rng(seed)
    lag = rng.uniform(0.3, 1.4)
    tracker = run(LagTracker(LEARNED, 0.005), 20, lambda t: speed(t - lag) * rng.lognormal(0, 0.15))
    assert tracker.lag == pytest.approx(lag, abs=STEP_S)
    assert not tracker.on_trial


def test_the_learned_lag_is_kept_exactly_while_it_fits_and_is_on_trial_again_after_a_restart():
    tracker = run(LagTracker(LEARNED, 0.005), 10, lambda t: speed(t - LEARNED))
    assert (tracker.lag, tracker.on_trial) == (LEARNED, False)
    tracker.restart()
    assert tracker.on_trial
    assert run(tracker, 10, lambda t: speed(t - 0.6)).lag == pytest.approx(0.6)


def test_a_standstill_teaches_nothing():
    tracker = run(LagTracker(LEARNED, 0.005), 30, lambda t: 0.001, np.zeros_like)
    assert (tracker.lag, tracker.on_trial) == (LEARNED, True)


@pytest.mark.parametrize("start", np.arange(10, 14, 0.5))
def test_a_jam_is_not_explained_away_as_a_lag(start):
    tracker = run(LagTracker(LEARNED, 0.005), start, lambda t: speed(t - LEARNED))
    assert run(tracker, 2, lambda t: 0.0, start=start).lag == LEARNED
