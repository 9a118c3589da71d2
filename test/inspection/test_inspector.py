import math

import cv2
import numpy as np
import pytest

from benchmarks.part_views import DEFECTS, JOINTS, Part
from dense_armor_ros.errors import InputError
from dense_armor_ros.inspection.inspector import Inspector
from dense_armor_ros.inspection.settings import InspectorSettings


def view(part, pose, defect=""):
    picture, joints, _ = part.photograph(pose, defect)
    return picture, dict(zip(JOINTS, joints, strict=True))


@pytest.fixture(scope="module")
def taught():
    part, inspector = Part(7), Inspector()
    for pose in [0, 5] * 10:
        inspector.teach(*view(part, pose))
    return part, inspector


def test_defects_of_half_a_percent_are_told_from_good_parts_at_two_poses(taught):
    part, inspector = taught
    assert len(inspector.model.poses) == 2
    good = np.array([inspector.check(*view(part, n % 2 * 5)).score for n in range(36)])
    bad = np.array([inspector.check(*view(part, n % 2 * 5, DEFECTS[n // 9])).score for n in range(36)])
    assert np.mean(bad[:, None] > good) >= 0.95
    assert np.mean(good <= 1) >= 0.9 and np.mean(bad > 1) >= 0.8


def test_the_view_of_another_pose_fails(taught):
    part, inspector = taught
    assert inspector.check(view(part, 1)[0], view(part, 0)[1]).result == "fail"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda picture, joints: (picture, joints | {"tilt": 0.75}), "not been taught: tilt is 0.2"),
        (lambda picture, joints: (picture, joints | {"pan": math.nan}), "no position is given for pan"),
        (lambda picture, joints: (picture, {}), "no position"),
        (lambda picture, joints: (picture[:180], joints), "320x180, an aspect ratio that was not taught"),
        (lambda picture, joints: (picture[..., 0], joints), "grey"),
        (lambda picture, joints: (picture * np.nan, joints), "unusable"),
    ],
)
def test_what_cannot_be_judged_is_unknown(taught, change, reason):
    part, inspector = taught
    finding = inspector.check(*change(*view(part, 0)))
    assert finding.result == "unknown" and math.isnan(finding.score) and reason in finding.reason


def test_a_pose_is_unknown_until_it_has_enough_parts_and_after_it_is_forgotten():
    inspector, (picture, joints) = Inspector(), view(Part(), 0)
    for _ in range(5):
        assert inspector.check(picture, joints).result == "unknown"
        inspector.teach(picture, joints)
    assert inspector.check(picture, joints).result == "pass"
    inspector.forget(joints)
    assert inspector.check(picture, joints).result == "unknown"


def test_the_same_view_at_another_size_or_depth_scores_alike(taught):
    part, inspector = taught
    picture, joints = view(part, 5)
    score = inspector.check(picture, joints).score
    larger = cv2.resize(picture, (1280, 960), interpolation=cv2.INTER_NEAREST)
    for other in (larger, picture * np.uint16(257), picture / np.float32(255)):
        assert inspector.check(other, joints).score == pytest.approx(score, rel=0.1)


def test_a_saved_model_scores_the_same_and_sensitivity_multiplies(taught, tmp_path):
    part, inspector = taught
    inspector.fit(1)
    inspector.save(tmp_path / "parts.npz")
    picture, joints = view(part, 5, "stain")
    loaded = Inspector.load(tmp_path / "parts.npz", InspectorSettings(sensitivity=2))
    assert loaded.check(picture, joints).score == 2 * inspector.check(picture, joints).score


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
def test_a_model_with_a_wrong_array_is_refused_or_still_answers(tmp_path):
    inspector, (picture, joints) = Inspector(InspectorSettings(least_parts=1)), view(Part(), 0)
    picture = cv2.resize(picture, (64, 48))
    inspector.fit(inspector.teach(picture, joints))
    inspector.save(tmp_path / "parts.npz")
    arrays = dict(np.load(tmp_path / "parts.npz"))
    for name, array in arrays.items():
        if "network_" in name and "network_0" not in name:
            continue
        for wrong in (
            None,
            np.array("x"),
            np.ones((2, 2)),
            np.zeros(array.shape),
            np.full(array.shape, -1e30),
        ):
            changed = {key: value for key, value in (arrays | {name: wrong}).items() if value is not None}
            np.savez(tmp_path / "parts.npz", **changed)
            try:
                loaded = Inspector.load(tmp_path / "parts.npz", inspector.settings)
            except InputError:
                continue
            assert loaded.check(0 * picture, joints).result != "pass"
