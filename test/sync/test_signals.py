import numpy as np
import pytest

from dense_armor_ros.frames.frame import Frame
from dense_armor_ros.learning.mahalanobis import OnlineRobustMahalanobis
from dense_armor_ros.sync.signals import FeatureToSignal, TrackToSignal
from dense_armor_ros.vision.features.frame_features import FrameFeatures
from dense_armor_ros.vision.tracking.track import Track

SMALL, LARGE = Track(1, (0, 0, 4, 4)), Track(2, (10, 20, 8, 30), velocity=(3, 4), angle=80)


def test_rates_use_the_true_interval():
    rng, to_signal = np.random.default_rng(0), FeatureToSignal()
    times, values = np.cumsum(rng.uniform(0.01, 0.3, 20)), rng.random((20, 2))
    signals = [to_signal.update(row, t) for t, row in zip(times, values, strict=True)]
    assert [signal.t for signal in signals] == times.tolist()
    assert [s["x1_rate"] for s in signals[1:]] == pytest.approx(np.diff(values[:, 1]) / np.diff(times))


def test_a_repeated_time_gives_no_rate_and_a_missing_feature_is_counted():
    to_signal = FeatureToSignal("a").learn_one({"a": 1, "b": 0}, t=1.0)
    assert to_signal.transform_one({"a": 5}, 1.0) == {"a": 5, "a_rate": 0}
    assert to_signal.update({"b": 5}, 2.0).missing
    assert to_signal.n_missing_ == 1


def test_a_detector_reads_a_features_signal():
    rng = np.random.default_rng(0)
    chain = FrameFeatures() | FeatureToSignal(["mean", "contrast"]) | OnlineRobustMahalanobis()
    scores = [chain.update(Frame(rng.random((24, 32)), i / 30)) for i in range(200)]
    assert chain.score_one(Frame(rng.random((24, 32)) / 2, 200 / 30)) > 3 * max(scores[100:])


def test_the_followed_object_is_kept_until_it_leaves():
    to_signal = TrackToSignal()
    scenes = ([SMALL], [LARGE, SMALL], [LARGE], [])
    signals = [to_signal.update(tracks) for tracks in scenes]
    assert [(s.t, s["count"], s["x"]) for s in signals] == [(0, 1, 2), (1, 2, 2), (2, 1, 14), (3, 0, 0)]
    assert signals[2].vector.tolist() == [1, 14, 35, 3, 4, 5, 8, 30, 80]


def test_a_named_object_is_followed_and_reading_chooses_nothing():
    assert TrackToSignal(track_id=1).transform_one([LARGE, SMALL])["x"] == 2
    to_signal = TrackToSignal()
    to_signal.transform_one([SMALL])
    assert to_signal.transform_one([SMALL, LARGE])["x"] == 14


@pytest.mark.parametrize("bad", [None, "tracks", [1], [Track(1, (np.nan, 0, 1, 1))]])
def test_what_is_not_tracks_is_counted_once_and_reads_as_missing(bad):
    to_signal = TrackToSignal()
    assert to_signal.update(bad).missing
    assert to_signal.n_missing_ == 1
