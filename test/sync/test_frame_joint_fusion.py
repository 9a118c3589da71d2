import math

import cv2
import numpy as np
import pytest

from dense_armor_ros.sync.frame_joint_fusion import FrameJointFusion
from dense_armor_ros.sync.lag import LagEstimator

SCENE = cv2.GaussianBlur(np.random.default_rng(0).random((240, 320), np.float32), (0, 0), 3) * 5 - 2


def angle(t):
    return 0.6 * math.sin(0.9 * t) + 0.3 * math.sin(2.3 * t + 1) + 0.1 * math.sin(4.1 * t)


def view(q, motion):
    turn, zoom = 30 * q * (motion == "turn"), 1 + 0.3 * q * (motion == "zoom")
    matrix = cv2.getRotationMatrix2D((160, 120), turn, zoom)
    matrix[:, 2] += np.array({"x": (40, 0), "y": (0, 40), "diagonal": (-30, 30)}.get(motion, (0, 0))) * q
    matrix[:, 2] -= (80, 60)
    picture = cv2.warpAffine(SCENE, matrix, (160, 120))
    if motion == "object":
        cv2.circle(picture, (round(16 * (80 + 50 * q)), 16 * 60), 16 * 12, 1.5, -1, cv2.LINE_AA, 4)
    return picture


def fused(lag, motion="x", fps=15, joint_rate=50, seconds=12, fusion=None):
    fusion, rng, sent = fusion or FrameJointFusion(), np.random.default_rng(1), 0
    for t in np.arange(0, seconds, 1 / fps):
        while sent / joint_rate <= t:
            fusion.add_joints({"q": angle(sent / joint_rate), "still": 2.0}, sent / joint_rate)
            sent += 1
        noise = 0.01 * rng.standard_normal((120, 160), np.float32)
        reading = fusion.update(view(angle(t - lag), motion) + noise, t)
    return fusion, reading, t


@pytest.mark.parametrize("motion", ["x", "y", "diagonal", "turn", "zoom", "object"])
def test_the_lag_is_found_for_motion_in_any_direction(motion):
    fusion, reading, t = fused(0.137, motion, fps=30)
    assert fusion.lag_ == pytest.approx(0.137, abs=1 / 90)
    assert reading["q"] == pytest.approx(angle(t - 0.137), abs=0.01)


@pytest.mark.parametrize("lag", [-1.45, -0.4, 0.0, 0.83, 1.45])
@pytest.mark.parametrize(("fps", "joint_rate"), [(15, 200), (10, 10)])
def test_the_lag_is_found_to_a_third_of_a_frame(lag, fps, joint_rate):
    assert fused(lag, fps=fps, joint_rate=joint_rate)[0].lag_ == pytest.approx(lag, abs=1 / (3 * fps))


def test_the_lag_is_unknown_where_the_picture_ignores_the_joints():
    assert math.isnan(fused(0.1, motion="none")[0].lag_)


def test_a_second_recording_adds_to_the_first():
    fusion, reading, t = fused(0.3, fusion=fused(0.3)[0], seconds=5)
    assert fusion.lag_ == pytest.approx(0.3, abs=0.02)
    assert reading["q"] == pytest.approx(angle(t - 0.3), abs=0.02)


def test_readings_are_blank_without_joints_and_after_they_stop():
    fusion, _, t = fused(0.0, seconds=2)
    assert FrameJointFusion().transform_one(SCENE, 0.0).missing
    assert not fusion.transform_one(SCENE, t + 0.1).missing
    assert fusion.transform_one(SCENE, t + 2).missing


def test_a_vector_of_joints_is_numbered():
    reading = FrameJointFusion().add_joints(np.array([1.0, 2.0]), 0.0).transform_one(SCENE, 0.0)
    assert reading == {"q0": 1, "q1": 2, "picture_motion": 0, "joint_motion": 0}


@pytest.mark.parametrize("seed", range(5))
def test_correlation_agrees_with_numpy(seed):
    rng, estimator = np.random.default_rng(seed), LagEstimator(0.1)
    joints = rng.random((200, len(estimator.lags))) + 1e3
    picture = joints[:, 3] + rng.random(200)
    for motion, row in zip(picture, joints, strict=True):
        estimator.add(motion, row, 0.1)
        estimator.add(math.nan, row, 0.1)
    assert estimator.correlation == pytest.approx(np.corrcoef(picture, joints.T)[0, 1:])


def follow(estimator, lag, start, speed=lambda t: np.abs(np.sin(t) + np.sin(2.3 * t))):
    for t in start + np.arange(0, 30, 0.1):
        estimator.add(speed(t - lag), speed(t - estimator.lags), 0.1)
    return estimator.lag


def test_a_fading_memory_follows_a_new_lag():
    estimator = LagEstimator(memory_s=5)
    assert [follow(estimator, 0.11, 0), follow(estimator, 0.53, 30)] == pytest.approx([0.11, 0.53], abs=0.01)


def test_of_a_repeating_motions_lags_the_nearest_is_taken():
    lag = follow(LagEstimator(), 0.1, 0, lambda t: np.abs(np.sin(math.pi * t)))
    assert lag == pytest.approx(0.1, abs=0.005)


def test_a_steady_speed_tells_no_lag():
    assert math.isnan(follow(LagEstimator(), 0.1, 0, lambda t: 0.7 + 0 * t))
