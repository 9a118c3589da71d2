import numpy as np
import pytest

from dense_armor_ros.inspection.threshold import Peaks, good_threshold


@pytest.mark.parametrize("count", [10, 50, 300])
def test_about_95_percent_of_new_good_parts_pass(count):
    rng = np.random.default_rng(0)
    limits = np.array([good_threshold(rng.gumbel(4, 2, count)) for _ in range(200)])
    assert 0.94 < np.mean(np.exp(-np.exp(-(limits - 4) / 2))) < 0.99


@pytest.mark.parametrize("count", [4, 5, 11, 200])
def test_no_single_picture_sets_it(count):
    peaks = np.sort(np.random.default_rng(count).gumbel(4, 2, count))
    assert good_threshold(np.r_[peaks[:-1], 1000]) == good_threshold(peaks)


def test_bad_parts_move_it_into_the_gap_but_never_among_most_good_ones():
    good, made_up = np.random.default_rng(1).gumbel(4, 2, 200), np.linspace(0, 30, 60)
    own = good_threshold(good)
    assert Peaks(good, made_up, np.full(5, own - 0.3)).counts()[2] == 5
    assert own < Peaks(good, made_up, np.full(20, 25.0)).threshold() < 18
    assert Peaks(good, made_up, np.full(20, 3.0)).counts()[0] >= 0.9 * 200
