import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from dense_armor_ros.errors import InputError
from dense_armor_ros.vision.landmarks.cleaner import LandmarkCleaner
from dense_armor_ros.vision.landmarks.kinematics import Kinematics
from dense_armor_ros.vision.landmarks.stream import LandmarkStream

TIMES = np.arange(200) / 30


def swinging_arm(dims=2):
    """Shoulder, elbow and wrist; the elbow's angle in degrees."""
    elbow = 90 + 60 * np.sin(2 * TIMES)
    points = np.zeros((len(TIMES), 3, dims))
    points[:, 0, 0] = 100
    points[:, 2, 0], points[:, 2, 1] = 80 * np.cos(np.radians(elbow)), 80 * np.sin(np.radians(elbow))
    return points, elbow


def clean(points, confidences=None, times=None):
    cleaner = LandmarkCleaner()
    return np.array(
        [cleaner.update(each).points for each in LandmarkStream(points, confidences, times=times)]
    )


@pytest.mark.parametrize("dims", [2, 3])
def test_smooth_motion_passes_unchanged(dims):
    points, _ = swinging_arm(dims)
    assert np.array_equal(clean(points), points)


def test_spikes_go_and_noise_stays():
    truth, _ = swinging_arm()
    noisy = truth + np.random.default_rng(0).normal(0, 0.5, truth.shape)
    spiked = noisy.copy()
    spiked[20::15, 2] += 60
    spiked[21::30, 2] += 60
    cleaned = clean(spiked)
    assert np.abs(cleaned - truth).max() < 10 and np.mean(cleaned == noisy) > 0.95


def test_a_short_gap_is_bridged_along_the_motion_and_a_long_one_is_unknown():
    times = np.cumsum(np.random.default_rng(0).uniform(0.02, 0.05, 60)) + 1.7e9
    truth = (times - times[0])[:, None, None] * np.array([[[30.0, 10.0]]])
    confidences = np.ones((60, 1))
    confidences[15:19] = confidences[30:45] = 0.1
    cleaned = clean(np.where(confidences[..., None] < 1, 999, truth), confidences, times)
    known = np.r_[:35, 45:60]
    assert np.allclose(cleaned[known], truth[known], atol=1e-3) and np.isnan(cleaned[35:45]).all()


def test_a_true_jump_passes_after_half_a_window():
    points = np.repeat([0.0, 50.0], 15)[:, None, None] * np.ones((1, 1, 2))
    assert clean(points)[19:, 0, 0].tolist() == [50] * 11


def test_reading_changes_nothing_and_another_skeleton_restarts():
    cleaner = LandmarkCleaner()
    for x in range(10):
        cleaner.transform_one([[999, 999]])
        cleaner.learn_one([[x, 0]])
    assert cleaner.transform_one([[np.nan, 0]]).points.tolist() == [[10, 0]]
    assert cleaner.update(np.full((4, 3), 70.0)).points.min() == 70


@pytest.mark.parametrize("dims", [2, 3])
def test_kinematics_of_a_known_arm_seen_from_anywhere(dims):
    points, elbow = swinging_arm(dims)
    if dims == 3:
        points = points @ Rotation.from_rotvec([0.3, -1, 2]).as_matrix() + 5
    chain = LandmarkCleaner() | Kinematics(angles=[(0, 1, 2)], distances=[(1, 2)])
    values = [chain.update(each) for each in LandmarkStream(points)]
    assert [each["angle_0_1_2"] for each in values] == pytest.approx(elbow)
    assert [each["distance_1_2"] for each in values] == pytest.approx([80] * 200)
    speed = 80 * np.radians(120) * np.abs(np.cos(2 * (TIMES[1:] - 1 / 60)))
    assert [each["speed_2"] for each in values[1:]] == pytest.approx(speed, rel=0.002)


def test_an_unknown_point_gives_no_angle():
    values = Kinematics([(0, 1, 2)], [(0, 1)]).update({"points": np.eye(3), "confidence": [1, 1, 0]})
    assert np.isnan(values["angle_0_1_2"]) and values["distance_0_1"] == pytest.approx(2**0.5)


@pytest.mark.parametrize(
    "bad", [None, [], [1, 2], np.zeros((3, 4)), [[1, 2], [3]], {"points": np.eye(3), "confidence": [1]}]
)
def test_misshapen_landmarks_are_counted_once(bad):
    for component in (LandmarkCleaner(), Kinematics()):
        component.update(bad)
        assert component.n_missing_ == 1


def test_bad_options_are_named():
    with pytest.raises(InputError, match="shape"):
        LandmarkStream(np.zeros((5, 4)))
    with pytest.raises(InputError, match="indices"):
        Kinematics(angles=(0, 1, 2))
